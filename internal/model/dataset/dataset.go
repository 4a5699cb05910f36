// Package dataset turns labelled rows into a task and its examples, and splits them.
package dataset

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tameez/tameez/internal/model"
)

// Table is labelled rows as they were read.
type Table struct {
	// Name says where the rows came from, for messages.
	Name         string
	LabelColumns []string
	// Shares says that a label column holds shares of its name, even if each is 0 or 1.
	Shares bool
	// ContextColumn names the column that the rows' context came from, and UnusedContext
	// one that looks like context but was not read.
	ContextColumn, UnusedContext string
	Rows                         []Row
}

// Row is one comment with its labels as they were written.
type Row struct {
	model.Comment
	// Labels has a cell for each of the table's label columns.
	Labels []string
	// Group and Time guide a split, and By groups an evaluation.
	Group, Time, By string
	File            string
	Number          int
}

// Place names a row's file and number, for a message.
func (r *Row) Place() string { return fmt.Sprintf("%s, row %d", r.File, r.Number) }

// Set is the usable rows of a table, with their targets.
type Set struct {
	model.Examples
	// Rows holds the row that each example came from.
	Rows []*Row
}

// Select copies the given examples.
func (s Set) Select(at []int) Set { return Set{s.Examples.Select(at), model.Pick(s.Rows, at)} }

// Join copies some sets into one.
func Join(sets ...Set) (all Set) {
	for _, s := range sets {
		all.Comments, all.Rows = append(all.Comments, s.Comments...), append(all.Rows, s.Rows...)
		all.Targets = model.Matrix{Columns: max(all.Targets.Columns, s.Targets.Columns), Data: append(all.Targets.Data, s.Targets.Data...)}
	}
	return all
}

// Where copies the examples that pass a test.
func (s Set) Where(keep func(i int) bool) Set {
	var at []int
	for i := range s.Len() {
		if keep(i) {
			at = append(at, i)
		}
	}
	return s.Select(at)
}

func newSet(t Table, outputs int) Set {
	return Set{Rows: make([]*Row, 0, len(t.Rows)), Examples: model.Examples{
		Comments: make([]model.Comment, 0, len(t.Rows)),
		Targets:  model.Matrix{Columns: outputs, Data: make([]float64, 0, len(t.Rows)*outputs)},
	}}
}

func (s *Set) add(row *Row, targets []float64) {
	s.Rows, s.Comments = append(s.Rows, row), append(s.Comments, row.Comment)
	s.Targets.Data = append(s.Targets.Data, targets...)
}

// Counts gives the number of examples that have each of the task's labels.
func (s Set) Counts(task model.Task) []int {
	counts := make([]int, len(task.Labels))
	for r := range s.Len() {
		for i := range counts {
			if task.Holds(s.Targets.Row(r), i) {
				counts[i]++
			}
		}
	}
	return counts
}

// leftOut gathers the rows that are set aside, by reason, so that none goes in silence.
type leftOut map[string][]*Row

func (l leftOut) add(reason string, row *Row) { l[reason] = append(l[reason], row) }

func (l leftOut) notes() []string {
	var notes []string
	for _, reason := range slices.Sorted(maps.Keys(l)) {
		rows := l[reason]
		notes = append(notes, fmt.Sprintf("%s set aside: %s (first: %s)", Count(len(rows), "row"), reason, rows[0].Place()))
	}
	return notes
}

// Count writes a number with its noun, as in "1 row" and "12,000 rows".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return Thousands(n) + " " + noun
}

// Thousands writes a count with commas.
func Thousands(n int) string {
	if n < 1000 {
		return fmt.Sprint(n)
	}
	return fmt.Sprintf("%s,%03d", Thousands(n/1000), n%1000)
}

const (
	mostLabels = 12 // that a message lists
	longText   = "(a long text)"
)

// Quoted lists labels for a message. A long one may be a comment in the wrong column,
// and comments stay out of logs.
func Quoted(labels ...string) string {
	const longestLabel = 48
	var list []string
	for _, label := range labels[:min(len(labels), mostLabels)] {
		if len(label) > longestLabel || strings.Count(label, " ") > 5 {
			list = append(list, longText)
		} else {
			list = append(list, fmt.Sprintf("%q", label))
		}
	}
	if len(labels) > mostLabels {
		list = append(list, "…")
	}
	return strings.Join(list, ", ")
}

// Commonest lists a tally's keys, commonest first.
func Commonest(counts map[string]int) []string {
	return slices.SortedFunc(maps.Keys(counts), func(a, b string) int {
		return cmp.Or(counts[b]-counts[a], strings.Compare(a, b))
	})
}

// Comments gives each row's comment.
func (t Table) Comments() []model.Comment {
	comments := make([]model.Comment, len(t.Rows))
	for i := range t.Rows {
		comments[i] = t.Rows[i].Comment
	}
	return comments
}
