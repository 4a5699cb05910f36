package workflow

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sort"
	"strings"

	"github.com/tameez/tameez/internal/catalog"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/model/dataset"
	"github.com/tameez/tameez/internal/model/metric"
	"github.com/tameez/tameez/internal/workflow/audit"
)

const (
	// maxGroups is the most values that figures are given by.
	maxGroups = 1000
	// Below fewRows, resampling understates how much the figures could differ.
	fewRows = 30
	// An AUC that is surely below reversedAUC suggests labels that are read the wrong way round.
	reversedAUC = 0.4
)

// EvalRequest is labelled rows to measure a model on.
type EvalRequest struct {
	Data dataset.Table
	Map  dataset.Map
	// By asks for figures for each value of the rows' By.
	By bool
	// Prevalence, if not zero, restates scores and figures for that share of positives.
	Prevalence float64
	// Threshold, if not zero, replaces the model's own, on the scale of the restated scores.
	Threshold float64
	Threads   int
	Voice
}

// Evaluation is a report, with the rows and scores behind it.
type Evaluation struct {
	Scored
	Report Report
}

// Evaluate measures a model, and audits it.
func Evaluate(ctx context.Context, m *catalog.Model, r EvalRequest) (e Evaluation, err error) {
	if e.Scored, err = r.score(ctx, m); err == nil {
		e.Report, err = e.report(ctx, r)
	}
	if err == nil {
		e.Report.Audit, err = audit.Run(ctx, model.Job{Threads: r.Threads, Progress: r.Progress}, e.Model, e.Set.Examples, e.Scores)
	}
	return e, err
}

func (r EvalRequest) score(ctx context.Context, m *catalog.Model) (Scored, error) {
	set, remarks, err := dataset.Bind(r.Data, m.Task, m.LabelMap, r.Map)
	if err != nil {
		return Scored{}, err
	}
	r.tell(remarks)
	if r.Prevalence != 0 {
		if m, err = m.AtPrevalence(r.Prevalence); err != nil {
			return Scored{}, err
		}
	}
	if r.Threshold != 0 {
		if m, err = m.WithThreshold(r.Threshold); err != nil {
			return Scored{}, err
		}
	}
	if r.Prevalence != 0 && m.Pretrained() {
		r.warn("a checkpoint does not say how common its labels were in training, so its scores are restated as if they were even; " +
			"labels, precision and recall do not depend on that")
	}
	return r.Score(ctx, m, set, r.Threads)
}

func figures(ctx context.Context, sheet *metric.Sheet, threads int) (Figures, map[string]metric.Label, error) {
	intervals, labels, err := sheet.Bootstrap(ctx, threads)
	return Figures{catalog.Measured{Rows: sheet.Rows(), Summary: sheet.Summary()}, intervals}, labels, err
}

func (s Scored) report(ctx context.Context, r EvalRequest) (report Report, err error) {
	sheet := s.sheet(r.Prevalence)
	sheet.Progress = r.progress("measuring")
	report = Report{Prevalence: r.Prevalence, Baseline: s.baseline(r.Prevalence), Confusion: sheet.Confusion(),
		By: map[string]Figures{}, Thresholds: s.thresholds(r.Prevalence)}
	if s.Model.Kind == model.TwoClasses {
		report.Positive = s.Model.Labels[0]
	}
	if report.Figures, report.Labels, err = figures(ctx, sheet, r.Threads); err != nil {
		return Report{}, err
	}
	unseen := s.unseen(r.Threads)
	if report.TrainedOn = s.Set.Len() - unseen.Set.Len(); report.TrainedOn > 0 && unseen.Set.Len() > 0 {
		report.Unseen, sheet = &Figures{}, unseen.sheet(r.Prevalence)
		sheet.Progress = r.progress("measuring new rows")
		if *report.Unseen, _, err = figures(ctx, sheet, r.Threads); err != nil {
			return Report{}, err
		}
	}
	groups := map[string][]int{}
	for i := 0; r.By && i < s.Set.Len(); i++ {
		value := strings.TrimSpace(s.Set.Rows[i].By)
		if groups[value] = append(groups[value], i); len(groups) > maxGroups {
			return Report{}, fmt.Errorf("--by takes a column of at most %s different values", dataset.Thousands(maxGroups))
		}
	}
	for value, rows := range groups {
		r.progress("measuring groups")(len(report.By), len(groups))
		if report.By[value], _, err = figures(ctx, s.subset(rows).sheet(r.Prevalence), r.Threads); err != nil {
			return Report{}, err
		}
	}
	report.Warnings = s.warnings(report)
	return report, nil
}

// baseline measures a model that scores every row with the labels' shares.
func (s Scored) baseline(prevalence float64) Baseline {
	task := s.Model.Task
	shares := s.shares(prevalence)
	decision := model.Decision{Thresholds: slices.Repeat([]float64{0.5}, len(shares))}
	constant := model.Matrix{Columns: len(shares), Data: slices.Repeat(shares, s.Set.Len())}
	baseline := Baseline{model.NoLabel, metric.NewSheet(task, decision, constant, s.Set.Targets, prevalence).Summary()}
	if label := decision.Label(task, shares); label >= 0 {
		baseline.Answer = task.Labels[label]
	}
	return baseline
}

// shares gives each output's share of the rows that say something about it, restated for a prevalence.
func (s Scored) shares(prevalence float64) []float64 {
	task, shares := s.Model.Task, make([]float64, s.Scores.Columns)
	for output, count := range s.Set.Counts(task)[:len(shares)-len(task.Attributes)] {
		known := 0
		for r := range s.Set.Len() {
			if model.Known(s.Set.Targets.At(r, output)) {
				known++
			}
		}
		shares[output] = float64(count) / float64(max(known, 1))
	}
	for _, alarm := range task.Alarms() {
		switch alarming := alarm.Of(shares); {
		case prevalence == 0:
		case !alarm.Inverse:
			shares[alarm.Output] = prevalence
		case alarming > 0:
			for i := range shares {
				shares[i] *= prevalence / alarming
			}
			shares[alarm.Output] = 1 - prevalence
		}
	}
	return shares
}

// cuts gives what each threshold would do for an alarm, by falling threshold.
func (s Scored) cuts(alarm model.Alarm) []metric.Cut {
	var cases []metric.Case
	for r := range s.Set.Len() {
		if targets := s.Set.Targets.Row(r); model.Known(alarm.Of(targets)) {
			cases = append(cases, metric.Case{Score: alarm.Of(s.Scores.Row(r)), Row: int32(r), Truth: s.Model.Holds(targets, alarm.Output) != alarm.Inverse})
		}
	}
	return metric.NewQuestion(cases).Cuts()
}

// cutAt finds the outcome of one threshold.
func cutAt(cuts []metric.Cut, threshold float64) metric.Counts {
	return cuts[sort.Search(len(cuts), func(i int) bool { return cuts[i].Threshold < threshold })-1].Counts
}

func (s Scored) thresholds(prevalence float64) []Threshold {
	table := []Threshold{}
	for _, alarm := range s.Model.Alarms() {
		cuts, own := s.cuts(alarm), s.Model.Threshold(alarm)
		if len(cuts) == 1 { // no row says anything about this label
			continue
		}
		steps := []float64{0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95}
		if own > 0 && !slices.Contains(steps, own) {
			steps = slices.Sorted(slices.Values(append(steps, own)))
		}
		for _, threshold := range steps {
			row := newThreshold(alarm.Name, threshold, cutAt(cuts, threshold).At(prevalence))
			row.InUse = threshold == own
			table = append(table, row)
		}
	}
	return table
}

func (s Scored) warnings(report Report) []string {
	warnings := []string{}
	warn := func(format string, values ...any) { warnings = append(warnings, fmt.Sprintf(format, values...)) }
	answers, doubts := map[string]bool{}, catalog.Warnings{}
	for r := range s.Set.Len() {
		answers[s.Model.LabelOf(s.Scores.Row(r))] = true
		doubts[s.Model.Warn(&s.Set.Comments[r])]++
	}
	if report.Rows < fewRows {
		warn("with only %s to measure on, the figures and their intervals say little", dataset.Count(report.Rows, "row"))
	} else if s.Model.Kind == model.TwoClasses && report.Intervals["auc"][1] < reversedAUC {
		warn("the model ranks these rows far worse than chance: if their labels mean the reverse, say so with --map")
	}
	if len(answers) == 1 && report.Rows > 1 {
		warn("the model answers only one class, %q, for every row", slices.Collect(maps.Keys(answers))[0])
	}
	for _, name := range s.Model.Labels {
		switch label, measured := report.Labels[name]; {
		case !measured:
		case label.Support == 0:
			warn("no row is labelled %q, so its figures mean little", name)
		case label.Predicted == 0 && len(answers) > 1:
			warn("the model never answers %q", name)
		}
	}
	if report.TrainedOn > 0 {
		without := "no row is left to measure it on"
		if report.Unseen != nil {
			without = fmt.Sprintf("without them accuracy is %v and macro F1 %v", report.Unseen.Accuracy, report.Unseen.MacroF1)
		}
		warn("the model was trained on %s of these %s; %s", dataset.Thousands(report.TrainedOn), dataset.Count(report.Rows, "row"), without)
	}
	return append(append(warnings, s.blankFeatures()...), doubts.Explain()...)
}
