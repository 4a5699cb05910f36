// Package table reads the files that people keep comments in as rows of cells,
// finds the columns that matter, and writes cells back as CSV or JSON.
//
// It delivers cells as they stand in the file; what a label means is for the
// caller to say. Errors name the file, the row and the remedy, and never quote
// a cell.
package table

import (
	"fmt"
	"io"
	"slices"
)

// Input past these limits is refused.
const (
	maxField    = 4 << 20   // bytes in a cell or a plain line
	maxRecord   = 16 << 20  // bytes in a line of a table or a JSON record
	maxColumns  = 16384     // as in a spreadsheet
	maxNesting  = 64        // depth of a JSON value
	maxUnpacked = 256 << 20 // bytes of a workbook, or of Parquet that cannot be read in place
)

var (
	errLongField   = fmt.Errorf("a cell is longer than the limit of %d MiB; shorten or remove it", maxField>>20)
	errLongRecord  = fmt.Errorf("the line or record is longer than the limit of %d MiB; put each comment in a row of its own", maxRecord>>20)
	errManyColumns = fmt.Errorf("more columns than the limit of %d; put each comment in a row of its own", maxColumns)
)

// Options say how to read a file. The zero value suits most files.
type Options struct {
	Encoding  string    // --encoding: a name such as windows-1252; a byte-order mark wins over it
	Sheet     string    // --sheet: a workbook's sheet, by name or number from 1
	Format    string    // --input-format: csv, tsv, json, jsonl or lines
	Separator string    // --separator: one character, or "tab"
	Header    string    // --header: yes or no
	Stdin     io.Reader // what the path "-" reads
	Want      Want
}

// Validate reports a value that no file could be read with.
func (o Options) Validate() error {
	if !slices.Contains([]string{"", "csv", "tsv", "json", "jsonl", "lines"}, o.Format) {
		return fmt.Errorf("--input-format must be csv, tsv, json, jsonl or lines, not %q", o.Format)
	}
	if !slices.Contains([]string{"", "yes", "no"}, o.Header) {
		return fmt.Errorf("--header must be yes or no, not %q", o.Header)
	}
	if o.Separator != "" && o.separator() == 0 {
		return fmt.Errorf("--separator must be one ASCII character, or tab, not %q", o.Separator)
	}
	_, err := lookUpEncoding(o.Encoding)
	return err
}

// separator returns the separator that the user chose, or 0.
func (o Options) separator() byte {
	switch s := o.Separator; {
	case s == "tab", s == `\t`, s == "" && o.Format == "tsv":
		return '\t'
	case len(s) == 1 && s != `"` && s != "\n" && s != "\r":
		return s[0]
	}
	return 0
}

// Want says which columns the caller needs. A column is given by name, in any
// case, or by number from 1.
type Want struct {
	// Each list holds alternatives: the first that the file has is used, and it
	// is an error if it has none. Text and Language are searched for when empty.
	Text, Context, Language, Group, Time []string

	Labels        []string // every one that the file has is used; it must have one
	NeedLabels    bool     // search for labels, and fail without them
	MayHaveLabels bool     // search for labels, and take them if they are evident
	LabelHints    []string // a model's labels: prefer columns with these names or values
	FindContext   bool     // search for a context column when Context is empty
	Extra         []string // columns that must all exist
	Features      []string // columns that must all exist, and fill each comment's Meta
}

func (w Want) labelled() bool { return w.NeedLabels || w.MayHaveLabels || len(w.Labels) > 0 }

// named returns every column that the user named.
func (w Want) named() []string {
	return slices.Concat(w.Text, w.Context, w.Language, w.Group, w.Time, w.Labels, w.Extra, w.Features)
}

// Layout holds the chosen columns as indexes into a row's cells; -1 is none.
type Layout struct {
	Text, Context, Language, Group, Time int

	Labels        []int
	Extra         []int // in the order of Want.Extra
	Features      []Feature
	UnusedContext int // looks like context, but was not asked for
}

// Row is one data row. It stays valid after later calls of Read.
type Row struct {
	Number int      // from 1; titles, the header and blank rows are not counted
	Cells  []string // one for each column

	// literals holds, for formats with types, the JSON of each cell that is not a string.
	literals []string
}

// slab hands out slices of empty strings, many to an allocation.
type slab []string

func (s *slab) take(n int) []string {
	if len(*s) < n {
		*s = make([]string, max(n, 1024))
	}
	cells := (*s)[:n:n]
	*s = (*s)[n:]
	return cells
}
