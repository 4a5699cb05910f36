package table

import (
	"slices"
	"strings"
)

type columnValue struct {
	column int
	value  string
}

// holdsRows reports whether the lines of one quoted record are really rows, of
// which one has a stray quote at its start and another at its end.
func (d *delimited) holdsRows(record string) bool {
	if d.quoting == quotesCertain || d.width < 2 {
		return false
	}
	lines := strings.FieldsFunc(record, func(r rune) bool { return r == '\n' || r == '\r' })
	if len(lines) < 2 || slices.ContainsFunc(lines, func(line string) bool { return !d.isFullRow(line) }) {
		return false
	}
	if d.separator == '\t' {
		return true
	}
	rows := make([][]string, len(lines))
	for i, line := range lines {
		rows[i] = strings.Split(line, string(d.separator))
	}
	// Commas are common in comments, so a column outside the quotes must seem
	// to go on inside them, with labels or ids.
	for c, outside := range d.cells[:min(len(d.cells), d.width)] {
		if isBlank(outside) || strings.ContainsAny(outside, "\r\n") {
			continue
		}
		labels, ids := 0, 0
		for _, cells := range rows {
			if cells[c] == outside || d.seen[columnValue{c, cells[c]}] {
				labels++
			}
			if isNumber(cells[c]) {
				ids++
			}
		}
		if labels*2 > len(rows) || ids == len(rows) && ids > 2 {
			return true
		}
	}
	return false
}

// remember notes a row's short values, such as its label.
func (d *delimited) remember(cells []string) {
	const enough = 10000
	for c, cell := range cells {
		if cell != "" && len(cell) <= maxClassBytes && len(d.seen) < enough {
			d.seen[columnValue{c, cell}] = true
		}
	}
}

// quoteUse reports whether a record has quotes that stand as they are, which no
// writer of quoted cells leaves, and whether it has doubled ones.
func quoteUse(record string, cells []string) (bare, doubled bool) {
	for _, cell := range cells {
		if strings.Contains(cell, `"`) {
			isDoubled := strings.Contains(record, `"`+strings.ReplaceAll(cell, `"`, `""`)+`"`)
			bare, doubled = bare || !isDoubled, doubled || isDoubled
		}
	}
	return bare, doubled
}

func (d *delimited) isFullRow(line string) bool {
	return strings.Count(line, string(d.separator)) == d.width-1
}

func quotesPair(cells []string) bool {
	return !slices.ContainsFunc(cells, func(cell string) bool { return strings.Count(cell, `"`)%2 == 1 })
}

// tabQuoting tells TSV that a spreadsheet quoted from TSV whose quotes are text.
func tabQuoting(head *window) quoting {
	if !strings.Contains(head.text, `"`) {
		return quotesLikely
	}
	rows, raw := readAll(head, dialect{separator: '\t'})
	bare, doubled := false, false
	for i, cells := range rows {
		b, d := quoteUse(raw[i], cells)
		bare, doubled = bare || b, doubled || d
	}
	lines, _ := readAll(head, dialect{separator: '\t', quoting: quotesLiteral})
	width := typicalWidth(lines)
	even := !slices.ContainsFunc(lines, func(cells []string) bool { return len(cells) != width && !allBlank(cells) })
	switch {
	case bare && even && width > 1:
		return quotesLiteral
	case doubled && !bare:
		return quotesCertain
	}
	return quotesLikely
}
