package table

import (
	"fmt"
	"slices"
	"strings"
)

// records yields the rows of a text table or a sheet, as wide as each happens to be.
type records interface {
	record() ([]string, error) // valid until the next call
	place() string
}

// grid fits records to the header.
type grid struct {
	records
	heading
	cells slab

	blanks int      // blank rows of a one-column table that wait to be delivered
	held   []string // the row after them

	remarks                          []string
	saidBlank, saidShort, saidHeader bool
}

func newGrid(r records, h heading) *grid {
	g := &grid{records: r, heading: h}
	if h.titles > 0 {
		g.remarks = append(g.remarks, fmt.Sprintf("skipped %s above the table", plural(h.titles, "title row")))
	}
	if !h.present {
		g.remarks = append(g.remarks, "no header: the first row is data (if not, pass --header yes)")
	}
	return g
}

func (g *grid) next() (Row, error) {
	width := len(g.names)
	for g.held == nil {
		cells, err := g.record()
		switch {
		case err != nil:
			return Row{}, err
		case allBlank(cells) && width > 1:
			g.remarkOnce(&g.saidBlank, "blank rows are skipped and not counted")
		case width == 1 && (len(cells) == 0 || g.isEmptyLine(cells)):
			g.blanks++ // a row without text, unless the file ends here
		case width > 1 && g.present && g.repeatsHeader(cells):
			g.remarkOnce(&g.saidHeader, "repeats of the header are skipped")
		case len(cells) > width && !isTrailingSeparator(cells, width):
			return Row{}, g.tooManyCells(len(cells))
		default:
			if len(cells) < width && !g.ragged {
				g.remarkOnce(&g.saidShort, "some rows have too few cells, and the rest are read as empty; a line break outside quotes can cause this")
			}
			g.held = g.cells.take(width)
			copy(g.held, cells)
		}
	}
	if g.blanks > 0 {
		g.blanks--
		return Row{Cells: g.cells.take(width)}, nil
	}
	row := Row{Cells: g.held}
	g.held = nil
	return row, nil
}

// isEmptyLine tells an empty line from "", which is how writers keep an empty cell.
func (g *grid) isEmptyLine(cells []string) bool {
	d, isText := g.records.(*delimited)
	return len(cells) == 1 && isBlank(cells[0]) && (!isText || !d.quoted)
}

func (g *grid) repeatsHeader(cells []string) bool {
	width := len(g.names)
	return len(cells) >= width && slices.Equal(cells[1:width], g.names[1:]) && strings.TrimPrefix(cells[0], utf8BOM) == g.names[0]
}

// isTrailingSeparator reports whether the cells past width are harmless. They
// are not when "a, b" was cut in two and pushed an empty last cell out.
func isTrailingSeparator(cells []string, width int) bool {
	return allBlank(cells[width:]) && !slices.ContainsFunc(cells[1:width], func(cell string) bool {
		return strings.HasPrefix(cell, " ") && strings.Contains(strings.TrimSpace(cell), " ")
	})
}

func (g *grid) tooManyCells(n int) error {
	switch {
	case g.ragged:
		return fmt.Errorf("column %d has a value but no name; name it in the header", n)
	case g.present:
		return fmt.Errorf("%d cells, but the header has %d; put quotes around a text that holds the separator, or name the extra column", n, len(g.names))
	}
	return fmt.Errorf("%d cells, but most rows have %d; put quotes around a text that holds the separator, or pass --input-format lines if each line is a comment", n, len(g.names))
}

func (g *grid) remarkOnce(said *bool, remark string) {
	if !*said {
		*said = true
		g.remarks = append(g.remarks, remark+" (first at "+g.place()+")")
	}
}

func (g *grid) columns() []string { return g.names }
func (g *grid) notes() []string   { return g.remarks }

func allBlank(cells []string) bool {
	for _, cell := range cells {
		if !isBlank(cell) {
			return false
		}
	}
	return true
}

func plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
