package dataset

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tameez/tameez/internal/model"
)

// Named is the task of a classifier that is known only by the names of its outputs.
type Named struct {
	model.Task
	// Harms lists the labels that hold for a whole text as soon as they hold for a part of it.
	Harms []string
	// Notes tells what the names left to a guess.
	Notes []string
}

// FromNames works out a task from the names of outputs, which are rival classes unless several
// may hold at once. One output alone is a class, and gets an opposite.
func FromNames(names []string, several bool, choices Choices) (n Named, err error) {
	switch {
	case len(names) == 1:
		classes := []string{names[0], opposite(names[0])}
		if NamesHarmless(names[0]) {
			slices.Reverse(classes)
		}
		if n.Task = (model.Task{Kind: model.TwoClasses, Labels: classes}); choices.Positive != "" {
			n.Task, _, err = twoClasses(classes, choices.Positive)
		}
	case several:
		n.Task = model.Task{Kind: model.SeveralLabels, Labels: names}
	case len(names) == 2:
		n.Task, _, err = twoClasses(slices.Clone(names), choices.Positive)
		if err == nil && choices.Positive == "" && senseOf(n.Labels[0]).topic <= anyTopic {
			n.Notes = []string{fmt.Sprintf("the positive class is %s (change it with --positive)", Quoted(n.Labels[0]))}
		}
	default:
		n.Task, _, err = manyClasses(names, choices.Harmless)
		n.Labels = names
	}
	switch {
	case err != nil:
		return n, err
	case choices.Positive != "" && n.Kind != model.TwoClasses:
		return n, fmt.Errorf("--positive is for two classes, and the model has the labels %s", Quoted(names...))
	case choices.Harmless != "" && n.Kind != model.ManyClasses:
		return n, errHarmlessOfFew
	}
	n.Harms = harmsOf(n.Task, choices.Positive+choices.Harmless != "")
	if n.Kind == model.ManyClasses && len(n.Harms) == 0 && !slices.ContainsFunc(names, func(name string) bool { return senseOf(name).topic >= harm }) {
		n.Notes = append(n.Notes, "no class is known to be a harm, so a long text gets the mean of its parts; "+
			"to find abuse in any part, name the harmless class with --harmless")
	}
	return n, n.Validate()
}

var errHarmlessOfFew = errors.New("--harmless is for three or more classes; of two, name the other with --positive")

// Harms lists the labels of a trained task that hold for a whole text as soon as they hold for a
// part of it. What a user trains a model to flag is one, whatever its name, unless it is a mood.
func Harms(t model.Task) []string { return harmsOf(t, !aboutMood(t)) }

// aboutMood reports whether a label names sarcasm or a sentiment, which are of a text as a whole.
func aboutMood(t model.Task) bool {
	return slices.ContainsFunc(t.Labels, func(label string) bool { return senseOf(label).topic > harm })
}

// harmsOf goes by the labels' names and, where those do not say, by what the task flags.
func harmsOf(t model.Task, chosen bool) []string {
	where := func(holds func(label string) bool) []string {
		return slices.DeleteFunc(slices.Clone(t.Labels), func(label string) bool { return !holds(label) })
	}
	named := where(func(label string) bool { return senseOf(label) == sense{harm, true} })
	switch t.Kind {
	case model.TwoClasses:
		positive, other := t.Labels[0], t.Labels[1]
		if len(named) != 1 && (chosen || !aboutMood(t) && (len(named) == 2 || SoundsHarmless(other) || denies(other, positive))) {
			return []string{positive}
		}
	case model.ManyClasses:
		if t.Harmless != "" && (chosen || len(named) > 0 || senseOf(t.Harmless).topic == harm) {
			return where(func(label string) bool { return label != t.Harmless })
		} else if len(named) == len(t.Labels) { // they are kinds of harm, and none says that there is more of it
			return nil
		}
	case model.SeveralLabels:
		if len(named) > 0 || strings.HasPrefix(t.Labels[0], "LABEL_") {
			return where(func(label string) bool { return !NamesHarmless(label) })
		}
	}
	return named
}
