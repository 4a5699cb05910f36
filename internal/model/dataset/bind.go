package dataset

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tameez/tameez/internal/model"
)

// Remarks are what a reading of labels has to say: what it chose, and what it set aside.
type Remarks struct{ Notes, Warnings []string }

// Bind reads a table's labels as targets for a task. It applies the map that a model was
// trained with and then the user's, which wins. No row is set aside in silence.
func Bind(t Table, task model.Task, saved, asked Map) (Set, Remarks, error) {
	if len(t.Rows) == 0 {
		return Set{}, Remarks{}, fmt.Errorf("%s has no rows", t.Name)
	}
	if !slices.ContainsFunc(t.Rows, func(row Row) bool { return strings.TrimSpace(row.Text) != "" }) {
		return Set{}, Remarks{}, fmt.Errorf("%s: no row has any text: name the right column with --text-column", t.Name)
	}
	b := &binder{Table: t, task: task, renamer: newRenamer(saved, asked), set: newSet(t, len(task.Outputs())), aside: leftOut{}}
	var err error
	if task.Kind == model.SeveralLabels || len(t.LabelColumns) > 1 {
		err = b.bindColumns()
	} else {
		err = b.bindClasses()
	}
	if err == nil && b.set.Len() == 0 {
		err = fmt.Errorf("%s: no row has a label in %s", t.Name, Quoted(t.LabelColumns...))
	}
	return b.set, Remarks{append(b.recalled(saved, asked), b.notes...), append(b.unused(asked), b.aside.notes()...)}, err
}

type binder struct {
	Table
	*renamer
	task  model.Task
	set   Set
	aside leftOut
	notes []string
}

const (
	noLabel      = "no label"
	droppedByMap = "dropped by --map"
)

func (b *binder) unknownTargets() []float64 {
	return slices.Repeat([]float64{model.Unknown}, b.set.Targets.Columns)
}

func (b *binder) bindClasses() error {
	c := b.count(b.Rows, 0)
	targets, err := b.meanings(c)
	if err != nil {
		return err
	}
	for i := range b.Rows {
		row := &b.Rows[i]
		switch l := b.read(row.Labels[0]); {
		case l.dropped:
			b.aside.add(droppedByMap, row)
		case blank(l.key):
			b.aside.add(noLabel, row)
		case targets[l.key] == nil && c.strays > mostLabels:
			b.aside.add(Count(c.strays, "stray label"), row)
		case targets[l.key] == nil:
			b.aside.add(fmt.Sprintf("the stray label %s, which --map can rename", Quoted(c.names[l.key])), row)
		default:
			b.set.add(row, targets[l.key])
		}
	}
	return nil
}

// meanings gives the targets for each label that is not a stray one.
func (b *binder) meanings(c census) (map[string][]float64, error) {
	targets := map[string][]float64{}
	two := b.task.Kind == model.TwoClasses
	votes := two && c.votes()
	keys, column := Commonest(c.counts), b.LabelColumns[0]
	reversed := votes && pair("1", column, b.task.Labels) == 1
	if reversed {
		b.notes = append(b.notes, fmt.Sprintf("reading column %q as shares of votes for %q", column, b.task.Labels[1]))
	}
	// Beside a 0, a -1 is a class of its own, or marks a row that has no label.
	hasZero := c.counts["0"] > 0 && !c.stray("0")
	freeText := c.freeText()
	var paired, unknown []string
	for _, key := range keys {
		if vote, ok := share(key); votes && ok {
			if reversed {
				vote = 1 - vote
			}
			targets[key] = b.unknownTargets()
			targets[key][0] = vote
			continue
		}
		class := IndexOf(b.task.Labels, key)
		if class < 0 && c.stray(key) && (b.holdsEveryClass(targets) || !two) {
			continue
		}
		if class < 0 && two && !freeText && (key != "-1" || !hasZero) {
			if class = pair(key, column, b.task.Labels); class >= 0 {
				paired = append(paired, fmt.Sprintf("%s as %q", Quoted(c.names[key]), b.task.Labels[class]))
			}
		}
		if class >= 0 {
			targets[key] = b.classTargets(class)
		} else if !c.stray(key) {
			unknown = append(unknown, c.names[key])
		}
	}
	if len(unknown) > 0 || len(targets) == 0 && len(keys) > 0 {
		return nil, b.mismatch(c)
	}
	if len(paired) > 0 {
		b.notes = append(b.notes, "reading "+strings.Join(paired, ", ")+" (change it with --map)")
	}
	return targets, nil
}

func (b *binder) holdsEveryClass(targets map[string][]float64) bool {
	classes := map[int]bool{}
	for _, t := range targets {
		classes[b.task.Class(t)] = true
	}
	return len(classes) == len(b.task.Labels)
}

func (b *binder) classTargets(class int) []float64 {
	if b.task.Kind == model.TwoClasses {
		targets := b.unknownTargets()
		targets[0] = float64(1 - class)
		return targets
	}
	targets := make([]float64, len(b.task.Labels))
	targets[class] = 1
	return targets
}

// mismatch explains labels that the model lacks. Its --map leaves the classes open, as a guess would be pasted unread.
func (b *binder) mismatch(c census) error {
	unknown := slices.DeleteFunc(c.namesOf(Commonest(c.counts)), func(name string) bool { return IndexOf(b.task.Labels, name) >= 0 })
	if c.freeText() || len(unknown) > mostLabels || strings.Contains(Quoted(unknown...), longText) {
		return fmt.Errorf("%s: column %q has %s besides the model's %s: name the right column with --label-column, or pair them with --map FROM=TO",
			b.Name, b.LabelColumns[0], Count(len(unknown), "value"), Quoted(b.task.Labels...))
	}
	var flags []string
	for _, name := range unknown {
		flags = append(flags, "--map "+shellWord(name+"=CLASS"))
	}
	return fmt.Errorf("%s has the labels %s, but the model has %s: put one of those for each CLASS in %s%s",
		b.Name, Quoted(unknown...), Quoted(b.task.Labels...), strings.Join(flags, " "), c.emptyAdvice())
}

func shellWord(s string) string {
	if strings.Trim(s, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-=.") == "" {
		return s
	}
	return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
}

// bindColumns reads one column for each label. A label that has no column stays unknown.
func (b *binder) bindColumns() error {
	outputs := make([]int, len(b.LabelColumns))
	for i, column := range b.LabelColumns {
		if outputs[i] = IndexOf(b.task.Outputs(), column); b.task.Kind != model.SeveralLabels {
			return fmt.Errorf("%s has several label columns, %s, but the model gives one class: pick one with --label-column",
				b.Name, Quoted(b.LabelColumns...))
		} else if outputs[i] < 0 {
			b.notes = append(b.notes, fmt.Sprintf("column %q is not used: the model has no such label", column))
		}
	}
	if slices.Max(outputs) < 0 {
		return fmt.Errorf("%s has no column named as one of the model's labels, %s", b.Name, Quoted(b.task.Labels...))
	}
	shares := map[string]float64{}
	for i := range b.Rows {
		row, targets, dropped := &b.Rows[i], b.unknownTargets(), false
		for column, output := range outputs {
			l := b.read(row.Labels[column])
			if dropped = dropped || l.dropped; output < 0 || blank(l.key) {
				continue
			}
			vote, ok := shares[l.key]
			if !ok {
				if vote, ok = share(l.key); !ok {
					return fmt.Errorf("%s: column %q holds %s, but each of several labels takes yes, no, a share from 0 to 1 or a blank: "+
						"rename it with --map, or pick one column with --label-column", row.Place(), b.LabelColumns[column], b.count(b.Rows, column).quoted(l.name))
				}
				shares[l.key] = vote
			}
			targets[output] = vote
		}
		switch {
		case dropped:
			b.aside.add(droppedByMap, row)
		case !slices.ContainsFunc(targets, model.Known):
			b.aside.add(noLabel, row)
		default:
			b.set.add(row, targets)
		}
	}
	return nil
}
