package model

import (
	"errors"
	"fmt"
	"slices"
)

// Decision turns scores into labels.
type Decision struct {
	// Thresholds has one entry for each output. A score at or above its threshold is a yes.
	// Of many classes, the one with the highest ratio of score to threshold wins.
	Thresholds []float64 `json:"thresholds"`
	// AnyHarm, when above zero, overrules that race for the harmless class of many,
	// which then wins exactly when the other classes together score below AnyHarm.
	AnyHarm float64 `json:"any_harm_threshold,omitempty"`
}

// ErrNoAlarm says that a task has nothing that a threshold could flag.
var ErrNoAlarm = errors.New("none of this model's classes is known to be harmless, " +
	"so there is nothing to flag: train it with --harmless CLASS")

// Label is the index in t.Labels of a row's label, or -1 for NoLabel.
func (d Decision) Label(t Task, scores []float64) int {
	switch t.Kind {
	case TwoClasses:
		if d.Passes(scores, 0) {
			return 0
		}
		return 1
	case ManyClasses:
		return d.winner(t, scores)
	}
	strongest := -1
	for i, score := range scores {
		if d.Passes(scores, i) && (strongest < 0 || score > scores[strongest]) {
			strongest = i
		}
	}
	return strongest
}

func (d Decision) winner(t Task, scores []float64) int {
	harmless := -1
	if d.AnyHarm > 0 {
		if harmless = slices.Index(t.Labels, t.Harmless); 1-scores[harmless] < d.AnyHarm {
			return harmless
		}
	}
	best := -1
	for i, score := range scores {
		if i != harmless && (best < 0 || score/d.Thresholds[i] > scores[best]/d.Thresholds[best]) {
			best = i
		}
	}
	return best
}

// Passes reports whether an output reaches its threshold.
func (d Decision) Passes(scores []float64, output int) bool {
	return scores[output] >= d.Thresholds[output]
}

// Threshold is the score at which an alarm is raised, or zero if classes race instead.
func (d Decision) Threshold(a Alarm) float64 {
	if a.Inverse {
		return d.AnyHarm
	}
	return d.Thresholds[a.Output]
}

// With returns a copy that raises an alarm at the given threshold.
func (d Decision) With(a Alarm, threshold float64) Decision {
	if a.Inverse {
		d.AnyHarm = threshold
		return d
	}
	d.Thresholds = slices.Clone(d.Thresholds)
	d.Thresholds[a.Output] = threshold
	return d
}

// Validate checks a decision that was read from a file.
func (d Decision) Validate(t Task) error {
	if len(d.Thresholds) != len(t.Outputs()) {
		return fmt.Errorf("%d thresholds for %d outputs", len(d.Thresholds), len(t.Outputs()))
	}
	if slices.Min(d.Thresholds) < 0 || slices.Max(d.Thresholds) > 1 || d.AnyHarm < 0 || d.AnyHarm > 1 {
		return errors.New("a threshold is not between 0 and 1")
	}
	if d.AnyHarm > 0 && t.Harmless == "" {
		return ErrNoAlarm
	}
	return nil
}
