package table

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// maxTitleRows is how far down a header is searched for.
const maxTitleRows = 20

// heading is what stands above the data.
type heading struct {
	names   []string // blank where there is no header
	present bool     // whether there is a header
	known   int      // how many of its names are familiar
	rows    int      // records above the data, the header included
	titles  int      // those of them that are neither blank nor the header
	ragged  bool     // rows leave out their empty last cells, as in a workbook
}

// findHeading finds the header among the first rows, by its names or else by
// how it differs from the rows below.
func findHeading(rows [][]string, o Options) heading {
	at, known := 0, 0
	if o.Header != "no" {
		at, known = familiarHeader(rows, o)
	}
	if known == 0 {
		at = firstTableRow(rows, o.Header)
	}
	h := heading{known: known, rows: at}
	for _, cells := range rows[:at] {
		if !allBlank(cells) {
			h.titles++
		}
	}
	h.present = at < len(rows) && (known > 0 || o.Header == "yes" || o.Header == "" && standsOut(rows[at], rows[at+1:]))
	if h.present {
		h.names, h.rows = rows[at], at+1
	} else {
		h.names = make([]string, typicalWidth(rows[at:]))
	}
	return h
}

// familiarHeader returns the row with the most familiar names, and their number.
func familiarHeader(rows [][]string, o Options) (at, known int) {
	named, width := o.Want.named(), typicalWidth(rows)
	widestAbove, best := 0, 0
	for i, cells := range rows[:min(len(rows), maxTitleRows)] {
		n, certain, hasText := familiarNames(cells, named)
		filled := countFilled(cells)
		belowTitle := filled > widestAbove || i > 0 && i < 4 && allBlank(rows[i-1])
		// One familiar word may be a comment or a label.
		credible := n > 1 || n == 1 && belowTitle && (certain || !slices.ContainsFunc(cells, isNumber) &&
			(hasText || filled > 1 && !recursIn(cells, rows[i+1:])))
		// Values such as "user" and "text" are familiar too, but they come again.
		isData := credible && filled <= widestAbove && recursIn(cells, rows[i+1:])
		if credible && !isData && len(cells) >= min(width, 2) && (n > known || n == known && filled > best) {
			at, known, best = i, n, filled
		}
		if spans(cells, width) && (o.Header == "yes" || credible && hasText) {
			break
		}
		if !isRemark(cells) {
			widestAbove = max(widestAbove, filled)
		}
	}
	return at, known
}

// familiarNames counts the cells that are familiar or that the user named.
func familiarNames(cells, named []string) (n int, certain, hasText bool) {
	for _, cell := range cells {
		asked := hasName(named, cell) && !isNumber(cell)
		if asked || isFamiliar(cell) {
			n++
			certain, hasText = certain || asked || textRank(cell) == 2, hasText || namesText(cell)
		}
	}
	return n, certain, hasText
}

// spans reports whether cells fill a table of several columns, but for an unnamed index.
func spans(cells []string, width int) bool {
	return width > 1 && countFilled(cells) > 1 && countFilled(cells[1:]) >= width-1
}

// firstTableRow skips blank rows, and lone cells that a blank row or a header sets apart.
func firstTableRow(rows [][]string, header string) int {
	at := 0
	several := typicalWidth(rows) > 1
	for i, cells := range rows[:min(len(rows), maxTitleRows)] {
		switch filled := countFilled(cells); {
		case several && (filled == 0 || isRemark(cells)):
			at = i + 1
		case filled > 1 && header != "no" && standsOut(cells, rows[i+1:]):
			return i
		case filled > 1:
			return at
		}
	}
	return 0
}

// isRemark recognises a line such as "# Exported on Monday" above a table.
func isRemark(cells []string) bool {
	return countFilled(cells) == 1 && strings.HasPrefix(cells[0], "# ")
}

// standsOut reports whether first reads as names for the rows below it.
func standsOut(first []string, below [][]string) bool {
	if len(below) == 0 || allBlank(first) {
		return false
	}
	columns := profiles(below, len(first))
	hasProse := slices.ContainsFunc(columns, profile.isProse)
	if hasProse && isSequence(first) {
		return true
	}
	if countFilled(first) < 2 || !allNames(first) || recursIn(first, below) {
		return false
	}
	oneWordEach := true
	for i, c := range columns {
		if !isBlank(first[i]) && c.filled > 1 && (c.isNumeric() || c.filled >= 20 && c.isCategorical() && c.rarest > 1) {
			return true
		}
		oneWordEach = oneWordEach && !strings.Contains(strings.TrimSpace(first[i]), " ")
	}
	return hasProse && oneWordEach && len(below) > 1
}

// isSequence recognises 0,1,2: the header that pandas writes for unnamed columns.
func isSequence(cells []string) bool {
	if cells[0] == "" {
		cells = cells[1:]
	}
	for i, cell := range cells {
		if cell != strconv.Itoa(i) {
			return false
		}
	}
	return true
}

func allNames(cells []string) bool {
	return !slices.ContainsFunc(cells, func(cell string) bool {
		return isNumber(cell) || utf8.RuneCountInString(cell) > 48 || len(strings.Fields(cell)) > 4
	})
}

// recursIn reports whether one of cells stands again in its column, as a label would.
func recursIn(cells []string, below [][]string) bool {
	for _, row := range below {
		for i, cell := range row[:min(len(row), len(cells))] {
			if !isBlank(cell) && strings.EqualFold(strings.TrimSpace(cell), strings.TrimSpace(cells[i])) {
				return true
			}
		}
	}
	return false
}

// typicalWidth returns the commonest number of cells; of two, the one that got there first.
func typicalWidth(rows [][]string) int {
	counts, width := map[int]int{}, 1
	for _, cells := range rows {
		if allBlank(cells) {
			continue
		}
		if counts[len(cells)]++; counts[len(cells)] > counts[width] {
			width = len(cells)
		}
	}
	return width
}

// dropEmptyLastColumns forgets what a separator at the end of each row leaves.
func (h *heading) dropEmptyLastColumns(body [][]string) {
	for last := len(h.names) - 1; last > 0 && isBlank(h.names[last]); last-- {
		if slices.ContainsFunc(body, func(cells []string) bool { return last < len(cells) && !isBlank(cells[last]) }) {
			return
		}
		h.names = h.names[:last]
	}
}

func countFilled(cells []string) (n int) {
	for _, cell := range cells {
		if !isBlank(cell) {
			n++
		}
	}
	return n
}
