package table

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
)

// How many rows are read ahead to choose columns. Labels get more, because
// files are often sorted by them.
const (
	sampleRows      = 1000
	labelSampleRows = 20000
	sampleBytes     = 16 << 20
)

// A source yields the data rows of one format.
type source interface {
	next() (Row, error)
	// columns is called once, after the first rows were read. A blank name is a column without one.
	columns() []string
	// place says where the latest row began, such as "line 7", or is empty.
	place() string
	notes() []string
}

// Reader streams the rows of a file. Only Progress may be called concurrently.
type Reader struct {
	name    string
	input   *input
	source  source
	columns []string
	layout  Layout
	ahead   []Row // read to choose columns, and not yet delivered
	count   int   // rows taken from the source
	err     error // what ended the source
}

// Open opens the file at path, or o.Stdin for "-", and chooses its columns.
// Unless labels are wanted, it reads no further than the first line of a pipe.
func Open(path string, o Options) (*Reader, error) {
	if err := o.Validate(); err != nil {
		return nil, err
	}
	r := &Reader{name: path}
	if path == "-" {
		r.name = "standard input"
	}
	var err error
	if r.input, err = openInput(path, o.Stdin); err != nil {
		return nil, r.named(err)
	}
	if err := r.start(o); err != nil {
		r.Close()
		return nil, err
	}
	return r, nil
}

func (r *Reader) start(o Options) (err error) {
	live := r.input.mayBlock && !o.Want.labelled()
	if r.source, err = openSource(r.input, o, live); err != nil {
		return r.named(err)
	}
	_, keyed := r.source.(*jsonSource)
	switch {
	case o.Want.labelled():
		r.readAhead(labelSampleRows)
	case !live:
		r.readAhead(sampleRows)
	case keyed:
		r.readAhead(1) // the first record stands in for a header
	}
	broken := r.err != nil && !errors.Is(r.err, io.EOF)
	if broken && len(r.ahead) == 0 {
		return r.err
	}
	if s, ok := r.source.(*jsonSource); ok && r.err == nil {
		s.await(o.Want)
	}
	names := r.source.columns()
	r.columns = columnNames(names)
	for i := range r.ahead {
		r.ahead[i].widen(len(names))
	}
	if r.layout, err = chooseLayout(describeColumns(names, r.columns, r.ahead), o.Want); err != nil {
		if broken {
			return r.err // the likelier cause
		}
		return r.named(err)
	}
	return nil
}

func (r *Reader) readAhead(rows int) {
	for size := 0; len(r.ahead) < rows && size < sampleBytes; {
		row, err := r.pull()
		if err != nil {
			return
		}
		r.ahead = append(r.ahead, row)
		for _, cell := range row.Cells {
			size += len(cell) + 16
		}
	}
}

// widen adds empty cells for the JSON keys that later records brought.
func (r *Row) widen(width int) {
	for len(r.Cells) < width {
		r.Cells, r.literals = append(r.Cells, ""), append(r.literals, "null")
	}
}

// Read returns the next row, or io.EOF after the last.
func (r *Reader) Read() (row Row, err error) {
	if len(r.ahead) > 0 {
		row, r.ahead[0] = r.ahead[0], Row{}
		r.ahead = r.ahead[1:]
	} else if row, err = r.pull(); err != nil {
		return Row{}, err
	}
	if row.literals != nil && isNested(row.literals[r.layout.Text]) {
		r.ahead = nil
		r.err = fmt.Errorf("%s: row %d: %s holds a list or an object, not a text; %s, pass --text-column, or give a piped file by name",
			r.name, row.Number, quoteName(r.columns[r.layout.Text]), oneRecordEach)
		return Row{}, r.err
	}
	return row, nil
}

func (r *Reader) pull() (Row, error) {
	if r.err != nil {
		return Row{}, r.err
	}
	row, err := r.source.next()
	for _, cell := range row.Cells {
		if len(cell) > maxField {
			err = errLongField
		}
	}
	if err != nil {
		r.err = r.explain(err)
		return Row{}, r.err
	}
	r.count++
	row.Number = r.count
	return row, nil
}

// fileError is a fault of the whole file, which no row is to blame for.
type fileError struct{ error }

// explain adds the file and the row to an error of the source.
func (r *Reader) explain(err error) error {
	if errors.Is(err, io.EOF) {
		if r.count > 0 {
			return io.EOF
		}
		if g, ok := r.source.(*grid); ok && g.present && !g.ragged {
			return r.named(errors.New("has a header but no rows; if that line is a comment, pass --input-format lines"))
		}
		return r.named(errors.New("has no rows"))
	}
	if _, ok := errors.AsType[fileError](err); ok {
		return r.named(err)
	}
	where := "row " + strconv.Itoa(r.count+1)
	if place := r.source.place(); place != "" {
		where += " (" + place + ")"
	}
	return fmt.Errorf("%s: %s: %w", r.name, where, err)
}

func (r *Reader) named(err error) error { return fmt.Errorf("%s: %w", r.name, err) }

// Name returns the path, or "standard input".
func (r *Reader) Name() string { return r.name }

// Columns returns distinct names: "column 1" and so on where the file gives
// none, and "text" for plain lines.
func (r *Reader) Columns() []string { return r.columns }

// Layout returns the chosen columns.
func (r *Reader) Layout() Layout { return r.layout }

// Notes returns remarks on how the file was read. Some, such as JSON keys that
// were left out, arise on the way: ask again after the last row. A remark keeps
// its index, and new ones come last.
func (r *Reader) Notes() []string { return slices.Clone(r.source.notes()) }

// Describe shows the choice of columns in one line.
func (r *Reader) Describe() string {
	l := r.layout
	var parts []string
	add := func(role string, columns ...int) {
		if len(columns) == 0 || columns[0] < 0 {
			return
		}
		names := make([]string, len(columns))
		for i, c := range columns {
			names[i] = quoteName(r.columns[c])
		}
		parts = append(parts, role+" from "+strings.Join(names, " + "))
	}
	add("text", l.Text)
	add("labels", l.Labels...)
	add("context", l.Context)
	add("language", l.Language)
	add("groups", l.Group)
	add("time", l.Time)
	add("features", l.featureColumns()...)
	return strings.Join(parts, ", ")
}

// OnWait has Read call f just before it waits for more of a pipe or terminal.
// A regular file never waits.
func (r *Reader) OnWait(f func()) { r.input.onWait = f }

// Progress returns the bytes read and the size of the file, or 0 if unknown.
func (r *Reader) Progress() (done, total int64) {
	done, total = r.input.done.Load(), r.input.size
	if total > 0 {
		done = min(done, total)
	}
	return done, total
}

// Close releases the file. Standard input stays open.
func (r *Reader) Close() error { return r.input.close() }
