package model

import (
	"errors"
	"fmt"
	"math"
	"slices"
)

// Kind is the shape of a task's labels.
type Kind string

// The kinds of task.
const (
	TwoClasses    Kind = "two_classes"
	ManyClasses   Kind = "many_classes"
	SeveralLabels Kind = "several_labels"
)

// Activate turns a row of logits into probabilities.
func (k Kind) Activate(row []float64) {
	if k != ManyClasses {
		for i, logit := range row {
			row[i] = Sigmoid(logit)
		}
		return
	}
	top, sum := slices.Max(row), 0.0
	for i, logit := range row {
		row[i] = math.Exp(logit - top)
		sum += row[i]
	}
	for i := range row {
		row[i] /= sum
	}
}

// NoLabel is the label of a comment that passes no threshold of a SeveralLabels task.
const NoLabel = "none"

// Task says what a model's outputs mean.
type Task struct {
	Kind Kind `json:"kind"`
	// Labels lists the classes or labels. Of two classes the positive one is first.
	Labels []string `json:"labels"`
	// Harmless is the one of many classes that raises no alarm, if there is one.
	Harmless string `json:"harmless,omitempty"`
	// Attributes are finer scores beside two classes. They never decide the label.
	Attributes []string `json:"attributes,omitempty"`
}

// Outputs names the columns of targets, logits and scores. Two classes need only one.
func (t Task) Outputs() []string {
	if t.Kind == TwoClasses {
		return append(t.Labels[:1:1], t.Attributes...)
	}
	return t.Labels
}

// ScoreNames names the scores that users see: every label, then every attribute.
func (t Task) ScoreNames() []string { return slices.Concat(t.Labels, t.Attributes) }

// Score reads the score for ScoreNames()[i] from a row of outputs.
func (t Task) Score(outputs []float64, i int) float64 {
	switch {
	case t.Kind != TwoClasses || i == 0:
		return outputs[i]
	case i == 1:
		return 1 - outputs[0]
	}
	return outputs[i-1]
}

// Class is the index in Labels that a row of targets stands for. An even vote is positive.
func (t Task) Class(targets []float64) int {
	best := 0
	for i := range t.Labels {
		if t.Score(targets, i) > t.Score(targets, best) {
			best = i
		}
	}
	return best
}

// Holds reports whether Labels[i] is true of a row of targets.
func (t Task) Holds(targets []float64, i int) bool {
	if t.Kind == SeveralLabels {
		return targets[i] >= 0.5
	}
	return t.Class(targets) == i
}

// Validate checks a task that was read from a file.
func (t Task) Validate() error {
	switch {
	case t.Kind != TwoClasses && t.Kind != ManyClasses && t.Kind != SeveralLabels:
		return fmt.Errorf("unknown kind of task %q", t.Kind)
	case len(t.Labels) < 2 || t.Kind == TwoClasses && len(t.Labels) != 2:
		return fmt.Errorf("a task of kind %s cannot have %d labels", t.Kind, len(t.Labels))
	case len(slices.Compact(slices.Sorted(slices.Values(t.ScoreNames())))) < len(t.ScoreNames()):
		return errors.New("a label is listed twice")
	case t.Kind != TwoClasses && len(t.Attributes) > 0:
		return errors.New("only a task of two classes has attributes")
	case t.Harmless != "" && !slices.Contains(t.Labels, t.Harmless):
		return fmt.Errorf("the harmless class %q is not a label", t.Harmless)
	}
	return nil
}

// Alarm is a yes-or-no question that a threshold answers.
type Alarm struct {
	Name   string
	Output int
	// Inverse marks the alarm of many classes, which is "not the harmless class".
	Inverse bool
}

// Alarms lists what can be flagged: the positive class, each of several labels,
// or any class but the harmless one.
func (t Task) Alarms() []Alarm {
	switch t.Kind {
	case TwoClasses:
		return []Alarm{{Name: t.Labels[0]}}
	case ManyClasses:
		if t.Harmless == "" {
			return nil
		}
		return []Alarm{{"any but " + t.Harmless, slices.Index(t.Labels, t.Harmless), true}}
	}
	alarms := make([]Alarm, len(t.Labels))
	for i, label := range t.Labels {
		alarms[i] = Alarm{Name: label, Output: i}
	}
	return alarms
}

// Of reads the alarm's probability from a row of scores or targets.
func (a Alarm) Of(outputs []float64) float64 {
	if a.Inverse {
		return 1 - outputs[a.Output]
	}
	return outputs[a.Output]
}
