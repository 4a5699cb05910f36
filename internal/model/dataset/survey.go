package dataset

import (
	"slices"
	"strings"

	"github.com/tameez/tameez/internal/model"
)

// Survey is a table's labels as training would read them, with the rows that it would leave out.
type Survey struct {
	// Task lists the labels even if they are unfit, unless they are too many or may be comments.
	Task model.Task
	Set  Set
	// Unfit says why no model can be trained on the label column, if that is so.
	Unfit error
	// Blank holds the rows without a label, and Strays those of each stray label.
	Blank  []*Row
	Strays map[string][]*Row
	// Dropped counts the rows that the map drops, and UnusedMap tells of its entries that match nothing.
	Dropped   int
	UnusedMap []string
}

// NewSurvey reads a table's labels. Unlike Infer, it accepts those that no model could learn.
func NewSurvey(t Table, m Map) (s Survey, err error) {
	if len(t.LabelColumns) == 0 {
		return s, nil
	}
	r := newRenamer(m)
	c := r.count(t.Rows, 0)
	if s.Task, _, s.Unfit = Infer(t, Choices{Map: m}); s.Unfit != nil {
		classes := slices.DeleteFunc(Commonest(c.counts), c.stray)
		if len(classes) == 0 || len(c.counts) > MaxClasses || c.freeText() {
			return s, nil
		}
		s.Task = model.Task{Kind: model.ManyClasses, Labels: c.namesOf(classes)}
	}
	if s.Set, _, err = Bind(t, s.Task, nil, m); err != nil {
		return s, err
	}
	s.Strays = map[string][]*Row{}
	bound := s.Set.Rows
	for i := range t.Rows {
		row, dropped := &t.Rows[i], false
		for _, cell := range row.Labels {
			dropped = r.read(cell).dropped || dropped
		}
		switch key := r.read(row.Labels[0]).key; {
		case len(bound) > 0 && bound[0] == row:
			bound = bound[1:]
		case dropped:
			s.Dropped++
		case blank(key):
			s.Blank = append(s.Blank, row)
		default:
			s.Strays[c.names[key]] = append(s.Strays[c.names[key]], row)
		}
	}
	s.UnusedMap = r.unused(m)
	return s, nil
}

// Blank reports whether a cell is a way of writing that there is no value.
func Blank(cell string) bool { return blank(fold(cell)) }

// Missing is a quick Blank for a trimmed cell of a feature column. Saved models depend on it.
func Missing(cell string) bool { return len(cell) <= len("#n/a") && blank(strings.ToLower(cell)) }

// DropFlag is the --map that drops the rows of a label, ready to paste.
func DropFlag(label string) string { return "--map " + shellWord(label+"=") }
