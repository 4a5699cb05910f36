package dataset

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tameez/tameez/internal/model"
)

// MaxClasses is the most classes that a task may have.
const MaxClasses = 200

// Choices are what a user says about the labels.
type Choices struct {
	Map                Map
	Positive, Harmless string
}

// Infer works out the task that a table's labels pose, with notes on what it chose.
func Infer(t Table, choices Choices) (task model.Task, notes []string, err error) {
	if len(t.Rows) == 0 {
		return task, nil, fmt.Errorf("%s has no rows", t.Name)
	}
	if len(t.LabelColumns) > 1 {
		task = model.Task{Kind: model.SeveralLabels, Labels: t.LabelColumns}
	} else if task, notes, err = inferClasses(t, choices); err != nil {
		return task, nil, err
	}
	switch {
	case choices.Positive != "" && task.Kind != model.TwoClasses:
		err = fmt.Errorf("--positive is for two classes, and %s has %d labels", t.Name, len(task.Labels))
	case choices.Harmless != "" && task.Kind != model.ManyClasses:
		err = errHarmlessOfFew
	}
	return task, notes, err
}

func inferClasses(t Table, choices Choices) (task model.Task, notes []string, err error) {
	renamer := newRenamer(choices.Map)
	c, column := renamer.count(t.Rows, 0), t.LabelColumns[0]
	if c.votes() || t.Shares {
		name := cmp.Or(choices.Positive, column)
		if task = (model.Task{Kind: model.TwoClasses, Labels: []string{name, opposite(name)}}); choices.Positive == "" && asksIfHarmless(column) {
			slices.Reverse(task.Labels)
		}
		return task, []string{fmt.Sprintf("column %q holds shares of votes, and the positive class is %q (rename it with --positive)", column, task.Labels[0])}, nil
	}
	all := Commonest(c.counts)
	classes := c.namesOf(slices.DeleteFunc(slices.Clone(all), c.stray))
	if merged := mergeYesAndNo(classes); len(merged) == 2 {
		classes = merged
	}
	switch {
	case len(all) == 0:
		return task, nil, fmt.Errorf("%s: no row has a label in column %q", t.Name, column)
	case c.measures():
		return task, nil, fmt.Errorf("%s: column %q holds amounts, not classes: scale them to shares from 0 to 1, "+
			"or name another column with --label-column", t.Name, column)
	case len(classes) > MaxClasses || len(all) > 10 && len(all) > c.total/2 || len(all) > 1 && c.freeText():
		return task, nil, fmt.Errorf("%s: column %q has %s different values in %s, too many for classes (the limit is %d): "+
			"name another with --label-column", t.Name, column, Thousands(len(all)), Count(c.total, "row"), MaxClasses)
	case len(all) == 1:
		return task, nil, fmt.Errorf("%s has only one class, %s: add rows of another%s", t.Name, c.quoted(classes...), c.emptyAdvice())
	case len(classes) < 2:
		return task, nil, fmt.Errorf("%s has only one class with enough rows to learn from: add rows of %s",
			t.Name, Quoted(c.namesOf(all[len(classes):])...))
	case len(classes) == 2:
		// Classes called 1 and 0 would be read the wrong way round wherever the column's name is not at hand.
		if asksIfHarmless(column) && isAnswer(fold(classes[0])) && isAnswer(fold(classes[1])) && IndexOf(classes, choices.Positive) < 0 {
			classes = []string{column, opposite(column)}
		}
		return twoClasses(classes, choices.Positive)
	}
	if err := checkPool(t, renamer); err != nil {
		return task, nil, err
	}
	return manyClasses(classes, choices.Harmless)
}

// checkPool refuses files that each name the classes in their own way, as the model would
// learn to tell the files apart. A file of one class is no sign of that.
func checkPool(t Table, r *renamer) error {
	var firstFile string
	var pooled []string
	for rows := t.Rows; len(rows) > 0; {
		file, end := rows[0].File, 1
		for end < len(rows) && rows[end].File == file {
			end++
		}
		c := r.count(rows[:end], 0)
		classes := c.namesOf(slices.DeleteFunc(Commonest(c.counts), c.stray))
		switch rows = rows[end:]; {
		case len(classes) < 2:
		case pooled == nil:
			firstFile, pooled = file, classes
		case slices.ContainsFunc(classes, func(class string) bool { return IndexOf(pooled, class) >= 0 }):
			pooled = append(pooled, classes...)
		default:
			return fmt.Errorf("%s shares none of its labels, %s, with %s: give them the same names with --map FROM=TO",
				file, c.quoted(classes...), firstFile)
		}
	}
	return nil
}

func twoClasses(classes []string, chosen string) (model.Task, []string, error) {
	positive, reason := positiveOf(classes[0], classes[1])
	reason += "; change it with --positive"
	if chosen != "" {
		var err error
		if positive, err = classNamed("--positive", chosen, classes); err != nil {
			return model.Task{}, nil, err
		}
		reason = "as asked"
	}
	if classes[0] != positive {
		slices.Reverse(classes)
	}
	return model.Task{Kind: model.TwoClasses, Labels: classes},
		[]string{fmt.Sprintf("the positive class is %q (%s)", positive, reason)}, nil
}

func manyClasses(classes []string, chosen string) (task model.Task, notes []string, err error) {
	task = model.Task{Kind: model.ManyClasses, Labels: slices.Sorted(slices.Values(classes)), Harmless: harmlessOf(classes)}
	if chosen != "" {
		task.Harmless, err = classNamed("--harmless", chosen, classes)
	} else if task.Harmless != "" {
		notes = append(notes, fmt.Sprintf("the harmless class is %q (by its name; change it with --harmless)", task.Harmless))
	}
	return task, notes, err
}

func classNamed(flag, name string, classes []string) (string, error) {
	if at := IndexOf(classes, name); at >= 0 {
		return classes[at], nil
	}
	return "", fmt.Errorf("%s %q is not among the classes %s", flag, name, Quoted(classes...))
}

// IndexOf finds a label however it is written, or returns -1.
func IndexOf(labels []string, name string) int {
	key := fold(name)
	return slices.IndexFunc(labels, func(label string) bool { return fold(label) == key })
}
