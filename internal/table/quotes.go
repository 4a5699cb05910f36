package table

import (
	"slices"
	"strings"
)

const maxCodes = 10000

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
	// Commas are common in comments, so some column must look like labels or ids.
	last := strings.Split(lines[len(lines)-1], string(d.separator))
	labels, ids := make([]int, d.width), make([]int, d.width)
	for _, line := range lines {
		for c, cell := range strings.Split(line, string(d.separator)) {
			if d.codes[cell] || cell == last[c] && !isBlank(cell) {
				labels[c]++
			}
			if isNumber(cell) {
				ids[c]++
			}
		}
	}
	return slices.Max(labels)*2 > len(lines) || len(lines) > 2 && slices.Max(ids) == len(lines)
}

// learnCodes remembers the one-word cells that stand beside a comment.
func (d *delimited) learnCodes(cells []string) {
	for _, cell := range cells {
		if cell != "" && len(cell) <= maxClassBytes && len(d.codes) < maxCodes && !strings.Contains(cell, " ") {
			d.codes[cell] = true
		}
	}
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
	bare, escaped := false, false
	for i, cells := range rows {
		for _, cell := range cells {
			if strings.Contains(cell, `"`) {
				isEscaped := strings.Contains(raw[i], `"`+strings.ReplaceAll(cell, `"`, `""`)+`"`)
				bare, escaped = bare || !isEscaped, escaped || isEscaped
			}
		}
	}
	lines, _ := readAll(head, dialect{separator: '\t', quoting: quotesLiteral})
	width := typicalWidth(lines)
	even := !slices.ContainsFunc(lines, func(cells []string) bool { return len(cells) != width && !allBlank(cells) })
	switch {
	case bare && even && width > 1:
		return quotesLiteral
	case escaped && !bare:
		return quotesCertain
	}
	return quotesLikely
}

