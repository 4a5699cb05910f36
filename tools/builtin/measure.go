package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/tameez/tameez/internal/catalog"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/model/metric"
	"github.com/tameez/tameez/internal/parallel"
)

// An attribute ships only if, in some language, it has this many public positive rows to
// learn from and this AUC on held-out public rows.
const leastPositives, leastAUC = 200, 0.80

// result is how one output did on some rows.
type result struct {
	Rows, Positives int
	metric.Summary
}

// FalseAlarms is the share of the negative rows that reach the threshold.
func (r result) FalseAlarms() metric.Figure { return 1 - r.Specificity }

// benchmark is a labelled file that the model never learnt from.
type benchmark struct {
	Set, Language string
	label         labeller
	result
}

var abusiveOrClean = byLabel{"abusive": offensive, "clean": harmless}.read

var benchmarks = []benchmark{
	{Set: "sharechat", Language: "Hindi, mostly Latin script", label: abusiveOrClean},
	{Set: "macd-hi", Language: "Hindi, Devanagari", label: abusiveOrClean},
	{Set: "macd-ta", Language: "Tamil, Tamil script", label: abusiveOrClean},
	{Set: "dravidian-ta", Language: "Tamil, mostly Latin script", label: dravidian},
	{Set: "dravidian-ml", Language: "Malayalam, both scripts", label: dravidian},
}

// heldOut is how one output did on the held-out public rows of one language.
type heldOut struct {
	Output, Language string
	// Learnt counts the public positive rows in training.
	Learnt int
	result
}

// Passes reports whether the output may be offered for the language.
func (h heldOut) Passes() bool { return h.Learnt >= leastPositives && h.AUC >= leastAUC }

// figures is everything that the card reports.
type figures struct {
	*catalog.Model
	Draft       bool
	Sources     []source
	SourceRows  []int
	WrittenRows int
	Benchmarks  []benchmark
	HeldOut     []heldOut
	HateChecks  []hateCheck
}

func measure(ctx context.Context, m *catalog.Model, c *corpus, data string, draft bool) (*figures, error) {
	f := &figures{Model: m, Draft: draft, Sources: sources, SourceRows: c.sourceRows, WrittenRows: c.writtenRows}
	if err := f.measureHeldOut(ctx, c); err != nil {
		return nil, err
	}
	if err := checkAttributes(f.HeldOut); err != nil {
		return nil, err
	}
	if err := f.measureBenchmarks(ctx, data); err != nil {
		return nil, err
	}
	return f, f.measureHateChecks(ctx, data)
}

func (f *figures) measureHeldOut(ctx context.Context, c *corpus) error {
	for output, name := range outputNames {
		for _, language := range languages {
			labelled := func(r row) bool { return r.language == language && model.Known(r.targets[output]) }
			learnt := positives(where(c.public, labelled), output)
			if learnt == 0 {
				continue
			}
			r, err := evaluate(ctx, f.Model, where(f.unseen(c.held), labelled), output)
			if err != nil {
				return err
			}
			f.HeldOut = append(f.HeldOut, heldOut{name, language, learnt, r})
		}
	}
	return nil
}

func checkAttributes(held []heldOut) error {
	for _, attribute := range task.Attributes {
		if !slices.ContainsFunc(held, func(h heldOut) bool { return h.Output == attribute && h.Passes() }) {
			return fmt.Errorf("%s has no language with %d public positive rows and a held-out AUC of %.2f: improve it or remove it",
				attribute, leastPositives, leastAUC)
		}
	}
	return nil
}

func (f *figures) measureBenchmarks(ctx context.Context, data string) error {
	part := "test"
	if f.Draft {
		part = "val"
	}
	for _, b := range benchmarks {
		file := "bench/" + b.Set + "/" + part
		if slices.ContainsFunc(sources, func(s source) bool { return slices.Contains(s.files, file) }) {
			continue
		}
		rows, err := source{files: []string{file}, label: b.label}.read(data)
		if err != nil {
			return err
		}
		if b.result, err = evaluate(ctx, f.Model, f.unseen(rows), abusive); err != nil {
			return err
		}
		f.Benchmarks = append(f.Benchmarks, b)
	}
	return nil
}

// unseen leaves out the rows that also stand in the training data.
func (f *figures) unseen(rows []row) (kept []row) {
	for i, fingerprint := range fingerprints(rows) {
		if !f.Seen.Has(fingerprint) {
			kept = append(kept, rows[i])
		}
	}
	return kept
}

func score(ctx context.Context, m *catalog.Model, rows []row) (model.Matrix, error) {
	return m.Score(ctx, examples(rows).Comments, parallel.Threads(0))
}

// evaluate measures one output, at its threshold, against the rows' targets for it.
func evaluate(ctx context.Context, m *catalog.Model, rows []row, output int) (result, error) {
	view, err := m.Only(outputNames[output])
	if err != nil {
		return result{}, err
	}
	scores, err := score(ctx, view, rows)
	if err != nil {
		return result{}, err
	}
	sheet := metric.NewSheet(view.Task, view.Decision, scores, examples(rows).Targets.Column(output), 0)
	return result{len(rows), positives(rows, output), sheet.Summary()}, nil
}

func positives(rows []row, output int) int {
	return len(where(rows, func(r row) bool { return r.targets[output] >= 0.5 }))
}
