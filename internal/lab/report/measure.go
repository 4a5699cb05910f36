package report

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/model/metric"
	"github.com/tameez/tameez/internal/parallel"
)

// mostDrawn is how many entries one plot can show and still be read.
const mostDrawn = 5

// measured is an entry with all that the plots need of its scores.
type measured struct {
	Entry
	sheet   *metric.Sheet
	summary metric.Summary
	// curves has one for each label that is ranked: of two classes, only the positive one.
	curves []curve
}

func (b *builder) measure(ctx context.Context) error {
	if b.Rows.Len() == 0 {
		b.Entries = nil
	}
	for _, e := range b.Entries {
		if err := e.Decision.Validate(b.Task); err != nil {
			return fmt.Errorf("%s: %w", e.Name, err)
		}
		if e.Scores.Rows() != b.Rows.Len() || e.Scores.Columns != len(b.Task.Outputs()) {
			return fmt.Errorf("%s has %d rows of %d scores, for %d rows of %d", e.Name, e.Scores.Rows(), e.Scores.Columns, b.Rows.Len(), len(b.Task.Outputs()))
		}
		if slices.ContainsFunc(e.Scores.Data, func(score float64) bool { return !(score >= 0 && score <= 1) }) {
			return fmt.Errorf("%s has a score that is not between 0 and 1", e.Name)
		}
	}
	b.drawn = make([]measured, min(len(b.Entries), mostDrawn))
	for i := 0; i < len(b.drawn) && ctx.Err() == nil; i++ {
		b.progress("measuring for the report", i, len(b.drawn))
		m := &b.drawn[i]
		m.Entry, m.curves = b.Entries[i], make([]curve, choose(b.Task.Kind == model.TwoClasses, 1, len(b.Task.Labels)))
		parallel.For(b.Threads, 1+len(m.curves), 1, func(job, _ int) {
			if job > 0 {
				m.curves[job-1] = newCurve(b.cuts(m.Entry, model.Alarm{Output: job - 1}), choose(b.Task.Kind == model.ManyClasses, 0, b.prevalence()))
				return
			}
			m.sheet = b.sheet(m.Decision, m.Scores, b.Rows.Targets)
			m.summary = m.sheet.Summary()
		})
	}
	return ctx.Err()
}

func (b *builder) progress(stage string, done, total int) {
	model.Job{Progress: b.Progress}.Report(stage, done, total)
}

func (b *builder) prevalence() float64 {
	if b.Evaluation == nil {
		return 0
	}
	return b.Evaluation.Prevalence
}

func (b *builder) sheet(d model.Decision, scores, targets model.Matrix) *metric.Sheet {
	return metric.NewSheet(b.Task, d, scores, targets, b.prevalence())
}

// cuts gives what each threshold would do for an alarm, on the rows that say something about it.
func (b *builder) cuts(e Entry, alarm model.Alarm) []metric.Cut {
	cases := make([]metric.Case, 0, b.Rows.Len())
	for r := range b.Rows.Len() {
		if targets := b.Rows.Targets.Row(r); model.Known(targets[alarm.Output]) {
			cases = append(cases, metric.Case{Score: alarm.Of(e.Scores.Row(r)), Row: int32(r), Truth: b.Task.Holds(targets, alarm.Output) != alarm.Inverse})
		}
	}
	return metric.NewQuestion(cases).Cuts()
}

// commonest lists labels by falling number of rows, as indexes.
func (b *builder) commonest() []int {
	if b.labelOrder == nil {
		counts := b.Rows.Counts(b.Task)
		b.labelOrder = indexes(len(counts))
		slices.SortStableFunc(b.labelOrder, func(i, j int) int { return cmp.Compare(counts[j], counts[i]) })
	}
	return slices.Clone(b.labelOrder)
}

func indexes(n int) []int {
	all := make([]int, n)
	for i := range all {
		all[i] = i
	}
	return all
}

func first[T any](items []T, most int) []T { return items[:min(len(items), most)] }
