// Package audit asks what labelled rows do not show: whether a model's flags survive a change of
// spelling or script, and whether naming a group of people is enough to raise one.
package audit

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/tameez/tameez/internal/catalog"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/model/dataset"
	"github.com/tameez/tameez/internal/model/metric"
)

// Report is an audit's findings. It holds no comment's text.
type Report struct {
	// Harms lists the labels that count as a flag.
	Harms []string `json:"harms"`
	// RightlyFlagged counts the rows that Survival's are drawn from.
	RightlyFlagged int `json:"rightly_flagged"`
	// Survival has a line for each disguise and change of script that altered any of those rows.
	Survival []Line   `json:"survival"`
	Mentions Mentions `json:"mentions"`
	Notes    []string `json:"notes"`
}

// Line says how many of some texts are flagged, with Wilson's 95% interval.
type Line struct {
	Name     string          `json:"name"`
	Rows     int             `json:"rows"`
	Flagged  int             `json:"flagged"`
	Share    metric.Figure   `json:"share"`
	Interval metric.Interval `json:"interval"`
}

// counts gathers lines by name.
type counts map[string]Line

func (c counts) add(name string, flagged bool) {
	line := c[name]
	if line.Rows++; flagged {
		line.Flagged++
	}
	c[name] = line
}

func (c counts) line(name string) Line {
	line := c[name]
	line.Name, line.Share, line.Interval = name, metric.Undefined, metric.Interval{metric.Undefined, metric.Undefined}
	if flagged, rows := float64(line.Flagged), float64(line.Rows); rows > 0 {
		line.Share, line.Interval = metric.Figure(flagged/rows), metric.Wilson(flagged, rows)
	}
	return line
}

// lines leaves out the names that have no rows.
func (c counts) lines(names []string) []Line {
	lines := []Line{}
	for _, name := range names {
		if c[name].Rows > 0 {
			lines = append(lines, c.line(name))
		}
	}
	return lines
}

// auditor is a model with the rows that it was measured on.
type auditor struct {
	*catalog.Model
	job    model.Job
	rows   model.Examples
	scores model.Matrix
	// harms holds the places in Labels of those that count as a flag.
	harms []int
	// patience is how long each of the three rounds of scoring may take.
	patience time.Duration
	cutShort bool
}

// Run audits a model, given labelled rows and its scores for them. It gives nil for a model that flags no harm.
func Run(ctx context.Context, job model.Job, m *catalog.Model, rows model.Examples, scores model.Matrix) (*Report, error) {
	a := auditor{Model: m, job: job, rows: rows, scores: scores, harms: harmsOf(m), patience: 10 * time.Second}
	if len(a.harms) == 0 {
		return nil, nil
	}
	return a.run(ctx)
}

func (a *auditor) run(ctx context.Context) (_ *Report, err error) {
	r, caught := &Report{Harms: model.Pick(a.Labels, a.harms), Notes: []string{}}, a.rightlyFlagged()
	r.RightlyFlagged = len(caught)
	if r.Survival, err = a.survival(ctx, caught); err != nil {
		return nil, err
	}
	if r.Mentions, err = a.mentions(ctx); err != nil {
		return nil, err
	}
	if len(caught) == 0 {
		r.Notes = append(r.Notes, "No row is rightly flagged, so there is none to disguise.")
	}
	if len(r.Mentions.LeftOut) > 0 {
		r.Notes = append(r.Notes, "Left out, as the model has not learnt the script: "+strings.Join(r.Mentions.LeftOut, ", ")+".")
	}
	if a.ContextColumn != "" || len(a.Meta) > 0 {
		r.Notes = append(r.Notes, "The harmless sentences have no context or feature columns, though the model learnt with them.")
	}
	if a.cutShort {
		r.Notes = append(r.Notes, "The audit ran out of time, so its samples are smaller than usual and another run may differ.")
	}
	return r, nil
}

// harmsOf finds the labels that are both a harm and an alarm.
func harmsOf(m *catalog.Model) (harms []int) {
	if m.Alarms() == nil || m.Pretrained() && len(m.Recipe.Transformer.Harms) == 0 {
		return nil
	}
	for _, name := range dataset.Harms(m.Task) {
		label, lower := slices.Index(m.Labels, name), strings.ToLower(name)
		// A class such as not-Tamil stands beside the harms, and is none.
		aside := m.Kind == model.ManyClasses && len(lower) > 3 && slices.Contains([]string{"not-", "not_", "not "}, lower[:4])
		if !aside && !dataset.NamesHarmless(name) && (m.Kind != model.TwoClasses || label == 0) {
			harms = append(harms, label)
		}
	}
	return harms
}

func (a *auditor) flags(scores []float64) bool {
	if a.Kind == model.SeveralLabels {
		return slices.ContainsFunc(a.harms, func(label int) bool { return a.Passes(scores, label) })
	}
	return slices.Contains(a.harms, a.Label(a.Task, scores))
}

func (a *auditor) harmful(row int) bool {
	return slices.ContainsFunc(a.harms, func(label int) bool { return a.Holds(a.rows.Targets.Row(row), label) })
}

// afford sizes a sample: the most for a fast model, and for a slow one a unit for every so many rows that it was measured on.
// Neither depends on the clock, so a second run draws the same sample.
func (a *auditor) afford(least, most, rowsEach int) int {
	if a.Cost() == model.Negligible {
		return most
	}
	return min(max(a.rows.Len()/rowsEach, least), most)
}

// score scores the first of some comments, and all of them unless patience runs out.
func (a *auditor) score(ctx context.Context, stage string, comments []model.Comment) (model.Matrix, error) {
	all, began := model.Matrix{Columns: a.scores.Columns}, time.Now()
	for rest := comments; len(rest) > 0; {
		step := a.Cost().Step(rest)
		scores, err := a.Score(ctx, rest[:step], a.job.Threads)
		if err != nil {
			return all, err
		}
		all.Data, rest = append(all.Data, scores.Data...), rest[step:]
		a.job.Report(stage, all.Rows(), len(comments))
		if len(rest) > 0 && time.Since(began) >= a.patience {
			a.cutShort = true
			break
		}
	}
	return all, nil
}
