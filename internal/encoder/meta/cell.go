package meta

import (
	"fmt"
	"math"
	"regexp"
	"strings"

	"github.com/tameez/tameez/internal/model/dataset"
)

// Kind is how a column's cells are read.
type Kind string

// The kinds of column.
const (
	Number   Kind = "number"
	Time     Kind = "time"
	Category Kind = "category"
)

// Column is one feature column, as a model's manifest lists it.
type Column struct {
	Name string `json:"name"`
	Kind Kind   `json:"kind"`
	// Order is how a time such as 01/02/2024 is read.
	Order dataset.DateOrder `json:"order,omitempty"`
}

// CellError says that one of some comments has a cell that its column cannot hold. It never quotes the cell.
type CellError struct {
	// Comment is the index among the comments that were given.
	Comment int
	Column
}

func (e *CellError) Error() string {
	example := "1234.5"
	if e.Kind == Time {
		example = "2024-12-31 23:59:59 or Unix time"
	}
	return fmt.Sprintf("the feature column %q holds something that is not a %s: write it as %s, leave it blank, or train with --set meta.categories=%q",
		e.Name, e.Kind, example, e.Name)
}

// reader turns a column's cells into values. It is safe for concurrent use.
type reader struct {
	Column
	date func(string) (float64, bool)
}

func newReader(c Column) reader {
	if c.Kind == Time {
		return reader{c, dataset.DateReader(c.Order)}
	}
	return reader{Column: c}
}

// read gives a number, a time in Unix seconds, a category's hash, or NaN for a missing value.
func (r reader) read(cell string) (value float64, ok bool) {
	if cell = strings.TrimSpace(cell); dataset.Missing(cell) {
		return math.NaN(), true
	}
	switch r.Kind {
	case Category:
		return hash(cell), true
	case Time:
		return r.time(cell)
	}
	if strings.Contains(cell, ",") && thousands.MatchString(cell) { // 1,234 is one number here and another there
		return 0, false
	}
	value, ok = dataset.Number(cell)
	return min(max(value, -math.MaxFloat32), math.MaxFloat32), ok
}

var thousands = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}(,\d{2,3})*,\d{3}(\.\d+)?$`)

// hash is the same in any case and spacing, and has as many bits as a float64 holds exactly.
func hash(category string) float64 {
	// pandas writes the whole numbers of a column with gaps as 12.0.
	if whole, ok := strings.CutSuffix(category, ".0"); ok && whole != "" && strings.Trim(whole, "0123456789") == "" {
		category = whole
	}
	return float64(dataset.Fingerprint(category) >> (64 - hashBits))
}

const hashBits = 53

func (r reader) time(cell string) (seconds float64, ok bool) {
	const longest, latestSecond = 64, 1e11 // in the year 5138
	if len(cell) > longest {
		return 0, false
	}
	if strings.Trim(cell, "0123456789.eE+") != "" || strings.Count(cell, ".") > 1 {
		micro, ok := r.date(cell)
		return micro / 1e6, ok
	}
	seconds, ok = dataset.Number(cell)
	for finer := 0; finer < 3 && seconds >= latestSecond; finer++ { // milliseconds, microseconds, nanoseconds
		seconds /= 1000
	}
	return seconds, ok && seconds < latestSecond
}
