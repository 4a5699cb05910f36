package meta

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/model/dataset"
	"github.com/tameez/tameez/internal/parallel"
)

// Fit learns each column's kind, and its ranges or common categories, and tells of them.
// It gives nil if there are no columns. For a cell that cannot be read, its error is a *CellError.
func Fit(job model.Job, s Settings, comments []model.Comment) (*Encoder, error) {
	if len(s.Columns) == 0 {
		return nil, nil
	}
	e := &Encoder{make([]column, len(s.Columns))}
	notes, errs := make([]string, len(s.Columns)), make([]error, len(s.Columns))
	parallel.For(job.Threads, len(s.Columns), 1, func(i, _ int) { e.columns[i], notes[i], errs[i] = s.fit(s.Columns[i], comments) })
	if err := cmp.Or(errs...); err != nil {
		return nil, err
	}
	notes[len(notes)-1] += " (--set meta.numbers=NAME, meta.times or meta.categories changes a kind)"
	job.Tell(notes...)
	return e, nil
}

func (s Settings) fit(name string, comments []model.Comment) (c column, note string, err error) {
	var filled []string
	for i := range comments {
		if cell := strings.TrimSpace(comments[i].Meta[name]); !dataset.Missing(cell) {
			filled = append(filled, cell)
		}
	}
	if len(filled) == 0 {
		return c, "", fmt.Errorf("no training row has a value in the feature column %q: fill it in, or leave it out", name)
	}
	kind := s.kindOf(name)
	if kind == "" {
		kind = tellKind(name, filled)
	}
	var values []float64
	if c.reader, values, err = readColumn(Column{Name: name, Kind: kind}, comments); err != nil {
		return c, "", err
	}
	runs := runsOf(slices.DeleteFunc(values, math.IsNaN))
	note = fmt.Sprintf("the feature column %q is a %s", name, kind)
	if kind == Category {
		c.marks = commonest(runs, cmp.Or(s.MinCount, usualMinCount), cmp.Or(s.MaxCategories, usualCategories))
		note += fmt.Sprintf(", with %s of its %s common enough to learn", dataset.Thousands(len(c.marks)), dataset.Count(len(runs), "value"))
	} else {
		const leastRows = 20 // that a range's weight is worth learning from
		c.marks = cuts(runs, max(len(filled)/cmp.Or(s.Bins, usualBins), min(leastRows, len(filled)/2)))
	}
	if missing := len(comments) - len(filled); missing > 0 {
		note += ", and is missing in " + dataset.Count(missing, "training row")
	}
	return c, note, nil
}

var (
	idName   = regexp.MustCompile(`(^|[^A-Za-z])(?i:id)$|[a-z]I[dD]$`)
	timeName = regexp.MustCompile(`(?i:time|date|utc|created|posted|epoch|(^|[^a-z])(at|ts)$)|[a-z]At$`)
)

// tellKind lets a few cells disagree, so that a slip in a column of numbers is an error and does not make it categories.
func tellKind(name string, filled []string) Kind {
	const sample = 200
	const earliest, latest = 6e8, 4e9 // Unix times from 1989 to 2096
	dayFirst, monthFirst := newReader(Column{Kind: Time, Order: dataset.DayFirst}), newReader(Column{Kind: Time, Order: dataset.MonthFirst})
	var numbers, stamps, dates int
	seen := min(len(filled), sample)
	for i := range seen {
		cell := filled[i*len(filled)/seen]
		if !strings.ContainsAny(cell, "0123456789") {
			continue
		}
		seconds, isTime := dayFirst.time(cell)
		if _, ok := dataset.Number(cell); ok || thousands.MatchString(cell) {
			if numbers++; isTime && seconds > earliest && seconds < latest {
				stamps++
			}
		} else if _, ok := monthFirst.time(cell); ok || isTime {
			dates++
		}
	}
	most := func(n int) bool { return seen-n <= max(seen/10, 1) && 2*n > seen }
	switch {
	case idName.MatchString(name):
		return Category
	case most(dates) || most(dates+stamps) && timeName.MatchString(name):
		return Time
	case most(numbers):
		return Number
	}
	return Category
}

// readColumn also settles the order of day and month, which the dates must leave no doubt of.
func readColumn(c Column, comments []model.Comment) (reader, []float64, error) {
	plain := newReader(c)
	values, err := plain.readAll(comments)
	if err == nil || c.Kind != Time {
		return plain, values, err
	}
	dayFirst, monthFirst := newReader(Column{c.Name, Time, dataset.DayFirst}), newReader(Column{c.Name, Time, dataset.MonthFirst})
	byDay, dayErr := dayFirst.readAll(comments)
	byMonth, monthErr := monthFirst.readAll(comments)
	switch {
	case dayErr == nil && monthErr == nil:
		return plain, nil, fmt.Errorf("the times in the feature column %q could be day first or month first: write dates as 2024-12-31", c.Name)
	case len(byDay) >= len(byMonth):
		return dayFirst, byDay, dayErr
	}
	return monthFirst, byMonth, monthErr
}

// run is a value, and how many rows have it.
type run struct {
	value float64
	rows  int
}

// runsOf sorts values, and counts each.
func runsOf(values []float64) (runs []run) {
	slices.Sort(values)
	for i, value := range values {
		if i == 0 || value != values[i-1] {
			runs = append(runs, run{value: value})
		}
		runs[len(runs)-1].rows++
	}
	return runs
}

func commonest(runs []run, leastRows, most int) (values []float64) {
	common := slices.DeleteFunc(slices.Clone(runs), func(r run) bool { return r.rows < leastRows })
	slices.SortStableFunc(common, func(a, b run) int { return b.rows - a.rows })
	for _, r := range common[:min(len(common), most)] {
		values = append(values, r.value)
	}
	slices.Sort(values)
	return values
}

// cuts makes ranges of about so many rows. A value that has as many by itself gets a range of its own.
func cuts(runs []run, rows int) (starts []float64) {
	held := 0
	for _, r := range runs {
		if held > 0 && max(held, r.rows) >= rows {
			starts, held = append(starts, r.value), 0
		}
		held += r.rows
	}
	return starts
}
