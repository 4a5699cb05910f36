package table

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"
)

// oneColumn is the separator of a table that has none: no line contains it.
const oneColumn = '\n'

// quoting is what a quote at the start of a cell means.
type quoting int

const (
	quotesLikely  quoting = iota // it opens a quoted cell, unless that would swallow rows
	quotesCertain                // it opens a quoted cell
	quotesLiteral                // it is text
)

type dialect struct {
	separator byte
	quoting   quoting
	padded    bool // a space follows each separator
}

var (
	errBrokenQuote = errors.New(`a quote opens a cell and is not closed at the cell's end; close it, and write each quote inside the cell twice ("")`)
	errRowsInQuote = errors.New("a quote opens a cell that takes in the following rows; close or remove it, or pass --input-format csv if they are one cell")
)

// delimited splits CSV and its relatives into records. encoding/csv either
// refuses a quote inside a comment or lets one swallow rows; this does neither.
type delimited struct {
	dialect
	w      *window
	width  int                  // cells in a record, or 0 while that is being found out
	seen   map[columnValue]bool // short values of the first rows
	bare   bool                 // a TSV row has shown that quotes are text
	line   int                  // where the latest record began
	quoted bool                 // whether it held a quote
	cells  []string             // reused
}

func openDelimited(w *window, p plan) (source, error) {
	if !utf8.ValidString(w.text[:p.start]) {
		return nil, fmt.Errorf("the header: %w", errNotUTF8)
	}
	w.consume(p.start)
	d := &delimited{dialect: p.dialect, w: w, width: p.width, seen: map[columnValue]bool{}}
	for _, cells := range p.body {
		d.remember(cells)
	}
	return newGrid(d, p.heading), nil
}

func (d *delimited) place() string { return lineName(d.line) }

func (d *delimited) record() ([]string, error) {
	d.line = d.w.line
	end, err := d.w.lineEnd(0)
	if err != nil {
		return nil, err
	}
	line := trimLineEnd(d.w.text[:end])
	d.quoted = d.quoting != quotesLiteral && strings.IndexByte(line, '"') >= 0
	if !d.quoted {
		d.split(line)
	} else if end, err = d.splitQuoted(end); err != nil {
		return nil, err
	}
	if len(d.cells) > maxColumns {
		return nil, errManyColumns
	}
	if d.width > 0 && !utf8.ValidString(d.w.text[:end]) {
		return nil, errNotUTF8
	}
	if d.width > 0 && d.line < sniffLines { // a pipe gave no rows to learn from beforehand
		d.remember(d.cells)
	}
	d.w.consume(end)
	return d.cells, nil
}

// split cuts a line at every separator.
func (d *delimited) split(line string) {
	d.cells = d.cells[:0]
	for len(d.cells) < maxColumns {
		i := strings.IndexByte(line, d.separator)
		if i < 0 {
			break
		}
		d.cells = append(d.cells, line[:i])
		if line = line[i+1:]; d.padded {
			line = strings.TrimPrefix(line, " ")
		}
	}
	d.cells = append(d.cells, line)
}

// splitQuoted reads the record whose first line ends at lineEnd, and returns
// the record's end. Quotes that cannot be quoting are text where that is safe.
func (d *delimited) splitQuoted(lineEnd int) (int, error) {
	end, err := d.parseQuoted(lineEnd)
	if err == nil && end > lineEnd && d.holdsRows(d.w.text[:end]) {
		err = errRowsInQuote
	}
	if d.separator == '\t' && d.quoting == quotesLikely && d.isFullRow(d.w.text[:lineEnd]) && end <= lineEnd {
		bare, _ := quoteUse(d.w.text[:lineEnd], d.cells)
		if d.bare = d.bare || bare || err != nil || len(d.cells) < d.width; d.bare {
			err = cmp.Or(err, errBrokenQuote)
		}
	}
	if !errors.Is(err, errBrokenQuote) && !errors.Is(err, errRowsInQuote) {
		return end, err
	}
	d.split(trimLineEnd(d.w.text[:lineEnd]))
	switch {
	case d.width == 0:
		return lineEnd, nil
	case d.separator == '\t' && (d.quoting != quotesCertain || len(d.cells) == d.width):
		return lineEnd, nil // most TSV is written without quoting
	case len(d.cells) == d.width && quotesPair(d.cells):
		return lineEnd, nil // as in: "Sorry" is not enough,clean
	}
	return 0, err
}

// parseQuoted reads a record by RFC 4180, but for quotes inside an unquoted
// cell, which are text, and spaces around a quoted one.
func (d *delimited) parseQuoted(end int) (int, error) {
	d.cells = d.cells[:0]
	line := trimLineEnd(d.w.text[:end]) // the record so far
	for at := 0; len(d.cells) <= maxColumns; at++ {
		if d.padded && at > 0 && at < len(line) && line[at] == ' ' {
			at++
		}
		open := at
		if at > 0 && d.separator != '\t' {
			open = skipSpaces(line, at)
		}
		if open < len(line) && line[open] == '"' {
			var err error
			if at, end, err = d.quotedCell(open, end); err != nil {
				return 0, err
			}
			line = trimLineEnd(d.w.text[:end])
			if at < len(line) && line[at] != d.separator {
				at = skipSpaces(line, at)
			}
		} else {
			n := strings.IndexByte(line[at:], d.separator)
			if n < 0 {
				n = len(line) - at
			}
			d.cells = append(d.cells, line[at:at+n])
			at += n
		}
		if at == len(line) {
			break
		}
		if line[at] != d.separator {
			return 0, errBrokenQuote
		}
	}
	return end, nil
}

// quotedCell adds the cell that opens at open, in a line that ends at end. It
// returns the offset after the closing quote, and the end of that line.
func (d *delimited) quotedCell(open, end int) (int, int, error) {
	at, doubled := open+1, false
	for lines := 1; ; {
		i := strings.IndexByte(d.w.text[at:end], '"')
		if i >= 0 {
			if at += i + 1; at == end || d.w.text[at] != '"' {
				break
			}
			at, doubled = at+1, true
			continue
		}
		if end-open > maxField || d.width > 0 && len(d.cells) >= d.width {
			return 0, 0, errBrokenQuote
		}
		next, err := d.w.lineEnd(end)
		switch {
		case errors.Is(err, io.EOF):
			return 0, 0, errBrokenQuote
		case err != nil:
			return 0, 0, err
		case next > maxRecord:
			return 0, 0, errLongRecord
		}
		at, end = end, next
		if lines++; lines == 2 && d.separator == '\t' && d.holdsRows(d.w.text[:end]) {
			return 0, 0, errRowsInQuote // known at once, so a pipe is not held up
		}
	}
	cell := d.w.text[open+1 : at-1]
	if doubled {
		cell = strings.ReplaceAll(cell, `""`, `"`)
	}
	d.cells = append(d.cells, cell)
	return at, end, nil
}

func skipSpaces(s string, at int) int {
	for at < len(s) && s[at] == ' ' {
		at++
	}
	return at
}
