package table

import (
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// AppendCSV appends one record and its newline. A cell that a spreadsheet
// would run as a formula gets an apostrophe in front, and is counted in defused.
func AppendCSV(dst []byte, cells []string) (out []byte, defused int) {
	for i, cell := range cells {
		if i > 0 {
			dst = append(dst, ',')
		}
		formula := isFormula(cell)
		if !formula && !needsQuotes(cell) && (cell != "" || len(cells) > 1) {
			dst = append(dst, cell...)
			continue
		}
		dst = append(dst, '"')
		if formula {
			dst = append(dst, '\'')
			defused++
		}
		for part := range strings.SplitAfterSeq(cell, `"`) {
			if dst = append(dst, part...); strings.HasSuffix(part, `"`) {
				dst = append(dst, '"')
			}
		}
		dst = append(dst, '"')
	}
	return append(dst, '\n'), defused
}

// needsQuotes includes semicolons and tabs, at which some spreadsheets split.
func needsQuotes(cell string) bool {
	const special uint64 = 1<<',' | 1<<'"' | 1<<'\n' | 1<<'\r' | 1<<';' | 1<<'\t'
	for i := range len(cell) {
		if special>>cell[i]&1 != 0 {
			return true
		}
	}
	return strings.HasPrefix(cell, " ")
}

func isFormula(cell string) bool {
	for cell != "" && cell[0] <= ' ' { // spreadsheets may trim these first
		cell = cell[1:]
	}
	switch {
	case len(cell) < 2:
		return false
	case cell[0] == '+', cell[0] == '-':
		return !isUnsignedNumber(cell[1:])
	}
	return cell[0] == '=' || cell[0] == '@'
}

func isUnsignedNumber(s string) bool {
	if e := strings.IndexAny(s, "eE"); e >= 0 {
		if !allDigits(strings.TrimPrefix(strings.TrimPrefix(s[e+1:], "-"), "+")) {
			return false
		}
		s = s[:e]
	}
	whole, fraction, _ := strings.Cut(s, ".")
	return allDigits(whole) && (fraction == "" || allDigits(fraction)) || whole == "" && allDigits(fraction)
}

func allDigits(s string) bool {
	for i := range len(s) {
		if s[i] < '0' || s[i] > '9' {
			return false
		}
	}
	return s != ""
}

// AppendJSON appends a cell as a JSON value, digit for digit. Cells of JSON
// and Parquet keep their type; all others are strings.
func (r Row) AppendJSON(dst []byte, column int) []byte {
	if r.literals != nil && r.literals[column] != "" {
		return append(dst, r.literals[column]...)
	}
	return AppendJSONString(dst, r.Cells[column])
}

// AppendJSONString appends s as a JSON string. Invalid UTF-8 becomes U+FFFD.
func AppendJSONString(dst []byte, s string) []byte {
	dst, _ = jsontext.AppendQuote(dst, s) // the only error is that invalid UTF-8 was replaced
	return dst
}
