package workflow

import (
	"github.com/tameez/tameez/internal/catalog"
	"github.com/tameez/tameez/internal/model/metric"
	"github.com/tameez/tameez/internal/workflow/audit"
)

// Report is an account of how a model does on labelled rows.
type Report struct {
	Figures
	// Positive is the class that precision and recall are about, if there are two.
	Positive string `json:"positive,omitempty"`
	// Prevalence is the share of positives that the figures are restated for, if any.
	Prevalence float64  `json:"prevalence,omitempty"`
	Baseline   Baseline `json:"baseline"`
	// Confusion counts rows by true class and then by answer. Of several labels it
	// holds each label's "tp", "fp", "fn" and "tn".
	Confusion  map[string]map[string]int `json:"confusion"`
	Labels     map[string]metric.Label   `json:"labels"`
	By         map[string]Figures        `json:"by"`
	Thresholds []Threshold               `json:"thresholds"`
	// TrainedOn counts the rows that the model was trained on. If there are some, Unseen
	// has the figures for the others.
	TrainedOn int      `json:"trained_on"`
	Unseen    *Figures `json:"unseen,omitempty"`
	// Audit is made only by Evaluate, and only of a model that flags a harm.
	Audit    *audit.Report `json:"audit,omitempty"`
	Warnings []string      `json:"warnings"`
	// Notes tells what was chosen for a caller of the Go package, such as how labels were paired.
	Notes []string `json:"notes,omitempty"`
}

// Figures is the overall figures for some rows, each with its 95% interval.
type Figures struct {
	catalog.Measured
	Intervals map[string]metric.Interval `json:"intervals"`
}

// Baseline is how well it does to give the commonest answer every time.
type Baseline struct {
	Answer string `json:"answer"`
	metric.Summary
}

// Threshold is what flagging from one score upward would do.
type Threshold struct {
	Label       string        `json:"label"`
	Threshold   float64       `json:"threshold"`
	Precision   metric.Figure `json:"precision"`
	Recall      metric.Figure `json:"recall"`
	FalseAlarms metric.Figure `json:"false_alarms"`
	// Flagged is the share of all rows that is flagged.
	Flagged metric.Figure `json:"flagged"`
	// InUse marks the model's own threshold.
	InUse bool `json:"in_use,omitempty"`
}

func newThreshold(label string, threshold float64, c metric.Counts) Threshold {
	defined := func(f metric.Figure, rows float64) metric.Figure {
		if rows == 0 {
			return metric.Undefined
		}
		return f
	}
	return Threshold{
		Label: label, Threshold: threshold,
		Precision:   defined(c.Precision(), min(c.Flagged(), c.Positives())),
		Recall:      defined(c.Recall(), c.Positives()),
		FalseAlarms: defined(c.FalseAlarms(), c.Negatives()),
		Flagged:     metric.Figure(c.Flagged() / (c.Positives() + c.Negatives())),
	}
}
