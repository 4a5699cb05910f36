package lexicon

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

const (
	maxListBytes = 8 << 20
	maxTermBytes = 500
)

// column is what a cell of a user's list holds.
type column uint8

const (
	otherColumn column = iota
	termColumn
	glossColumn
	severityColumn
	categoryColumn
)

// maxColumns is the width of the widest table that needs no header.
const maxColumns = int(categoryColumn)

func columnNamed(name string) column {
	switch strings.ToLower(name) {
	case "term", "terms", "word", "words", "phrase", "text", "profanity":
		return termColumn
	case "gloss", "meaning", "translation":
		return glossColumn
	case "severity", "score", "rating":
		return severityColumn
	case "category", "type":
		return categoryColumn
	}
	return otherColumn
}

type row struct {
	number int
	cells  []string
}

// ReadList reads a user's list in UTF-8: a term a line, terms parted by commas, or a CSV
// or TSV table of term, gloss, severity and category, where all but the term are
// optional, and so is a header. Errors start with name.
func ReadList(name string, r io.Reader) ([]Term, error) {
	rows, err := readRows(r)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	layout := headerOf(rows)
	if layout != nil {
		rows = rows[1:]
	} else if isPlainList(rows) {
		rows = cellsAsRows(rows)
	}
	if len(rows) == 0 {
		return nil, fmt.Errorf("%s: the list is empty: write one term a line", name)
	}
	terms := make([]Term, len(rows))
	for i, row := range rows {
		if terms[i], err = readTerm(row.cells, layout); err != nil {
			return nil, fmt.Errorf("%s: row %d: %w", name, row.number, err)
		}
	}
	return terms, nil
}

// readRows returns the rows that are not blank, without their empty last cells.
func readRows(r io.Reader) ([]row, error) {
	text, err := readText(r)
	if err != nil {
		return nil, err
	}
	table := csv.NewReader(strings.NewReader(text))
	table.FieldsPerRecord = -1
	first, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	switch {
	case strings.Contains(first, "\t"):
		table.Comma = '\t'
	case strings.Count(first, ";") > strings.Count(first, ","):
		table.Comma = ';'
	default:
		table.TrimLeadingSpace = true
	}
	var rows []row
	for {
		cells, err := table.Read()
		if broken, ok := errors.AsType[*csv.ParseError](err); ok {
			return nil, fmt.Errorf("row %d: a quote is out of place: put the cell in quotes and double those inside it", broken.StartLine)
		} else if err != nil {
			return rows, nil //nolint:nilerr // a string has no error but its end
		}
		for i := range cells {
			cells[i] = strings.TrimSpace(cells[i])
		}
		for len(cells) > 0 && cells[len(cells)-1] == "" {
			cells = cells[:len(cells)-1]
		}
		if number, _ := table.FieldPos(0); len(cells) > 0 {
			rows = append(rows, row{number, cells})
		}
	}
}

func readText(r io.Reader) (string, error) {
	data, err := io.ReadAll(io.LimitReader(r, maxListBytes+1))
	if err != nil {
		return "", err
	}
	if len(data) > maxListBytes {
		return "", fmt.Errorf("a word list may hold at most %d MB", maxListBytes>>20)
	}
	text := strings.NewReplacer("\ufeff", "", "\r\n", "\n", "\r", "\n").Replace(string(data))
	number := 0
	for line := range strings.Lines(text) {
		number++
		if !utf8.ValidString(line) || strings.ContainsRune(line, 0) {
			return "", fmt.Errorf("row %d is not UTF-8: name its encoding, as in --encoding windows-1252", number)
		}
	}
	return text, nil
}

// headerOf returns the columns that the first row names, or nil if it is no header.
func headerOf(rows []row) []column {
	if len(rows) == 0 || slices.ContainsFunc(rows[0].cells, isNumber) {
		return nil
	}
	var layout []column
	for _, name := range rows[0].cells {
		c := columnNamed(name)
		if slices.Contains(layout, c) {
			c = otherColumn
		}
		layout = append(layout, c)
	}
	// A lone line may be a list of terms that happens to hold "word".
	if !slices.Contains(layout, termColumn) || len(rows) == 1 && slices.Contains(layout, otherColumn) {
		return nil
	}
	return layout
}

// isPlainList reports whether every cell is a term.
func isPlainList(rows []row) bool {
	if len(rows) == 0 {
		return false
	}
	cells := rows[0].cells
	if len(rows) > 1 {
		return len(cells) > maxColumns && !slices.ContainsFunc(cells, isNumber)
	}
	return len(cells) > maxColumns || !slices.ContainsFunc(cells[1:], func(cell string) bool {
		_, isSeverity := parseSeverity(cell)
		return isSeverity
	})
}

func cellsAsRows(rows []row) (single []row) {
	for _, r := range rows {
		for _, cell := range r.cells {
			if cell != "" {
				single = append(single, row{r.number, []string{cell}})
			}
		}
	}
	return single
}

func isNumber(cell string) bool {
	_, err := strconv.ParseFloat(cell, 64)
	return err == nil && strings.ContainsAny(cell, "0123456789")
}

// guessLayout tells the cells of a row without a header apart by what they hold.
func guessLayout(cells []string) []column {
	layout := []column{termColumn}
	for _, cell := range cells[1:] {
		switch {
		case cell == "":
			layout = append(layout, otherColumn)
		case isNumber(cell):
			layout = append(layout, severityColumn)
		case len(layout) == maxColumns-1, slices.Contains(layout, severityColumn),
			len(layout) == len(cells)-1 && slices.Contains(Categories, strings.ToLower(cell)):
			layout = append(layout, categoryColumn)
		default:
			layout = append(layout, glossColumn)
		}
	}
	return layout
}

func readTerm(cells []string, layout []column) (Term, error) {
	if layout == nil {
		layout = guessLayout(cells)
	}
	term := Term{Severity: defaultSeverity}
	for i, cell := range cells {
		if i >= len(layout) || layout[i] != otherColumn && slices.Contains(layout[:i], layout[i]) {
			return term, errors.New("too many cells: write one term a line, or name the columns (term, gloss, severity, category) in a header")
		}
		switch layout[i] {
		case termColumn:
			term.Text = cell
		case glossColumn:
			term.Gloss = cell
		case categoryColumn:
			term.Category = strings.ToLower(cell)
		case severityColumn:
			if severity, ok := parseSeverity(cell); ok {
				term.Severity = severity
			} else if cell != "" {
				return term, errors.New("the severity must be a whole number from 1 to 10")
			}
		}
	}
	if term.Text == "" || len(term.Text) > maxTermBytes {
		return term, fmt.Errorf("a term must have 1 to %d bytes", maxTermBytes)
	}
	return term, nil
}
