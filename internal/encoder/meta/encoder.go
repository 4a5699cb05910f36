// Package meta turns the other columns of a comment's row, such as its score, forum and time, into features.
package meta

import (
	"math"
	"slices"
	"sort"
	"time"

	"github.com/tameez/tameez/internal/model"
)

// Encoder is the columns with what was learnt of their values. It is safe for concurrent use.
// A nil Encoder has no columns, and does nothing.
//
// For a linear model each feature is 0 or 1. A column has one for a missing value, and then:
//
//	number:   one for each range
//	time:     one for each range, each hour and each weekday, in UTC
//	category: one for a rare category, and one for each common one
//
// For trees a category is the same, a number is itself, and a time is its hour, its weekday
// and the days since 1970. There, a missing number or time is NaN.
type Encoder struct{ columns []column }

type column struct {
	reader
	// marks holds, in rising order, where each range but the first begins, or the common categories' hashes.
	marks []float64
}

const hours, weekdays, secondsPerDay = 24, 7, 24 * 60 * 60

// Columns lists the columns and their kinds.
func (e *Encoder) Columns() (all []Column) {
	for _, c := range e.all() {
		all = append(all, c.Column)
	}
	return all
}

func (e *Encoder) all() []column {
	if e == nil {
		return nil
	}
	return e.columns
}

// Width is the number of features.
func (e *Encoder) Width(forTrees bool) (width int) {
	for _, c := range e.all() {
		width += c.width(forTrees)
	}
	return width
}

func (c *column) width(forTrees bool) int {
	switch {
	case forTrees && c.Kind == Number:
		return 1
	case forTrees && c.Kind == Time:
		return 3
	case c.Kind == Time:
		return 2 + len(c.marks) + hours + weekdays
	}
	return 2 + len(c.marks)
}

// Encode sets the first Width values of dst. Its error is a *CellError.
func (e *Encoder) Encode(dst []float32, comment *model.Comment, forTrees bool) error {
	for _, c := range e.all() {
		value, ok := c.read(comment.Meta[c.Name])
		if !ok {
			return &CellError{Column: c.Column}
		}
		own := dst[:c.width(forTrees)]
		switch dst = dst[len(own):]; {
		case !forTrees || c.Kind == Category:
			clear(own)
			var room [3]uint32
			for _, feature := range c.appendOnes(room[:0], 0, value) {
				own[feature] = 1
			}
		case c.Kind == Number || math.IsNaN(value):
			for i := range own {
				own[i] = float32(value)
			}
		default:
			hour, weekday := clock(value)
			own[0], own[1], own[2] = float32(hour), float32(weekday), float32(value/secondsPerDay)
		}
	}
	return nil
}

// AppendOnes lists the features that are 1 for a linear model. Its error is a *CellError.
func (e *Encoder) AppendOnes(dst []uint32, comment *model.Comment) ([]uint32, error) {
	first := 0
	for _, c := range e.all() {
		value, ok := c.read(comment.Meta[c.Name])
		if !ok {
			return dst, &CellError{Column: c.Column}
		}
		dst, first = c.appendOnes(dst, first, value), first+c.width(false)
	}
	return dst, nil
}

func (c *column) appendOnes(dst []uint32, first int, value float64) []uint32 {
	if math.IsNaN(value) {
		return append(dst, uint32(first))
	}
	passed := sort.Search(len(c.marks), func(i int) bool { return c.marks[i] > value })
	if c.Kind == Category && passed > 0 && c.marks[passed-1] != value {
		passed = 0
	}
	dst = append(dst, uint32(first+1+passed))
	if c.Kind == Time {
		hour, weekday := clock(value)
		first += 2 + len(c.marks)
		dst = append(dst, uint32(first+hour), uint32(first+hours+weekday))
	}
	return dst
}

// clock counts weekdays from Monday, so that one split sets the weekend apart.
func clock(seconds float64) (hour, weekday int) {
	t := time.Unix(int64(math.Floor(seconds)), 0).UTC()
	return t.Hour(), (int(t.Weekday()) + weekdays - 1) % weekdays
}

// Check gives a *CellError for the first comment that cannot be encoded.
func (e *Encoder) Check(comments []model.Comment) error {
	for i := 0; e != nil && i < len(comments); i++ {
		for _, c := range e.columns {
			if _, ok := c.read(comments[i].Meta[c.Name]); !ok {
				return &CellError{i, c.Column}
			}
		}
	}
	return nil
}

// Values reads a column of the comments: numbers, Unix seconds or categories' hashes, and NaN where one is missing.
func (e *Encoder) Values(name string, comments []model.Comment) ([]float64, error) {
	return e.columns[slices.IndexFunc(e.columns, func(c column) bool { return c.Name == name })].readAll(comments)
}

// readAll gives the values up to the first that cannot be read.
func (r reader) readAll(comments []model.Comment) ([]float64, error) {
	values := make([]float64, 0, len(comments))
	for i := range comments {
		value, ok := r.read(comments[i].Meta[r.Name])
		if !ok {
			return values, &CellError{i, r.Column}
		}
		values = append(values, value)
	}
	return values, nil
}
