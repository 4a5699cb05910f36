package plot

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// Cell is a shade from -1 to 1, with the texts that are printed on it if they fit.
type Cell struct {
	Shade      float64
	Text, Note string
}

// Heat is a grid of shaded cells.
type Heat struct {
	// X and Y say what the columns and the rows are, and may be empty.
	X, Y          string
	Rows, Columns []string
	Cells         [][]Cell
	// Shade says what the colours measure, and between which ends.
	Shade Axis
}

// Wide reports whether the grid needs a page's whole width.
func (p Heat) Wide() bool {
	return len(p.Columns) > 7 || len(p.Columns) > 3 && widest(p.Columns) > narrow/3
}

// SVG draws the plot.
func (p Heat) SVG(title string) []byte {
	const top = 4.0
	c, left := &canvas{width: narrow}, margin
	if p.Wide() {
		c.width = wide
	}
	if p.Y != "" {
		left += 20
	}
	names := min(widest(p.Rows), c.width/3)
	left += names + 8
	width := min((c.width-left-margin)/float64(len(p.Columns)), 130)
	height := min(max(width*0.7, lineHeight+2), 64, max(36, 300/float64(len(p.Rows))))
	for r, row := range p.Cells {
		y := top + height*float64(r)
		if height >= 2*lineHeight-2 {
			c.label(left-8, y+height/2, names, p.Rows[r], ending)
		} else {
			c.text(left-8, y+height/2, shorten(p.Rows[r], names), ending)
		}
		for i, cell := range row {
			c.cell(left+width*float64(i), y, width, height, cell)
		}
	}
	bottom := top + height*float64(len(p.Rows))
	if p.Y != "" {
		c.turned(10, (top+bottom)/2, 90, p.Y, centred)
	}
	bottom = c.columnNames(p.Columns, left, bottom, width)
	middle := left + width*float64(len(p.Columns))/2
	if p.X != "" {
		c.text(middle, bottom+11, p.X, centred)
		bottom += 22
	}
	return c.finish(title, c.shadeKey(p.Shade, middle, bottom+10))
}

func (c *canvas) cell(x, y, width, height float64, cell Cell) {
	c.box(x+0.5, y+0.5, width-1, height-1, shade(cell.Shade))
	look, size := centred+` fill="#000"`, 1.0
	if math.Abs(cell.Shade) > 0.75 {
		look = centred + ` fill="#fff"`
	}
	const small = 10.5
	if textWidth(cell.Text) > width-6 {
		size = small / fontSize
	}
	if textWidth(cell.Text)*size > width-2 {
		return
	}
	if y += height / 2; cell.Note != "" && height > 2*lineHeight {
		y -= 6.5
		c.text(x+width/2, y+13, cell.Note, fmt.Sprintf(`%s font-size="%v"`, look, small))
	}
	c.text(x+width/2, y, cell.Text, fmt.Sprintf(`%s font-size="%v"`, look, px(size*fontSize)))
}

// columnNames slants the names if any would have to be shortened, and returns where they end.
func (c *canvas) columnNames(names []string, left, top, width float64) float64 {
	level := !slices.ContainsFunc(names, func(name string) bool { return strings.Contains(strings.Join(wrap(name, width-4), ""), "…") })
	depth, room := lineHeight+6, min(widest(names), (left+width/2-margin)*math.Sqrt2, c.width/3)
	switch {
	case !level:
		depth = room/math.Sqrt2 + 14
	case widest(names) > width-4:
		depth += lineHeight
	}
	for i, name := range names {
		if x := left + width*(float64(i)+0.5); level {
			c.label(x, top+2+depth/2, width-4, name, centred)
		} else {
			c.turned(x+2, top+8, 45, shorten(name, room), ending)
		}
	}
	return top + depth
}

func (c *canvas) shadeKey(a Axis, middle, top float64) float64 {
	const steps, step = 20, 8.0
	s := a.fit(nil)
	s.step, s.start, s.end = 1, middle-steps*step/2, middle+steps*step/2
	for i := range steps {
		c.box(s.start+step*float64(i), top, step+0.4, 9, shade(a.From+(a.To-a.From)*(float64(i)+0.5)/steps))
	}
	c.text(s.start-6, top+4.5, s.tickText(a.From), ending+soft)
	c.text(s.end+6, top+4.5, s.tickText(a.To), soft)
	c.text(middle, top+21, a.Label, centred+soft)
	return top + 28
}

// shade runs from vermilion at -1, through near white, to blue at 1.
func shade(value float64) string {
	if !finite(value) {
		return "#fff"
	}
	full := [3]float64{0x00, 0x5a, 0x96}
	if value < 0 {
		full = [3]float64{0xb0, 0x45, 0x00}
	}
	mix := func(i int) int { return int(0xf6 + (full[i]-0xf6)*min(math.Abs(value), 1)) }
	return fmt.Sprintf("#%02x%02x%02x", mix(0), mix(1), mix(2))
}
