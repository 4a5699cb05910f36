package plot

import (
	"fmt"
	"slices"
)

// Point is an x and a y.
type Point = [2]float64

// Line is one series of a plot of lines.
type Line struct {
	// Note follows the name in the legend.
	Name, Note string
	Points     []Point
	// Marked gives each point a marker.
	Marked bool
	// Guide makes it a thin grey line to read the others against.
	Guide bool
}

// Lines is a plot of curves.
type Lines struct {
	X, Y  Axis
	Lines []Line
	// Rule, if it has a name, is an upright line.
	Rule Rule
}

// Rule names a place on the level axis.
type Rule struct {
	Name string
	At   float64
}

const ruleLook = `stroke="` + ink + `" stroke-dasharray="2 3"`

// SVG draws the plot.
func (p Lines) SVG(title string) []byte {
	var xs, ys []float64
	for _, line := range p.Lines {
		for _, point := range line.Points {
			xs, ys = append(xs, point[0]), append(ys, point[1])
		}
	}
	c := &canvas{width: narrow}
	x, y, bottom := c.frame(p.X.fit(xs), p.Y.fit(ys), 10, 270)
	keys := make([]key, len(p.Lines))
	for i, line := range slices.Backward(p.Lines) { // the first lies on top
		look := fmt.Sprintf(`stroke="%s" stroke-width="1.8" stroke-dasharray="%s"`, colours[i%Styles], dashes[i%Styles])
		if line.Guide {
			look = `stroke="#8c959f"`
		}
		points := slices.DeleteFunc(slices.Clone(line.Points), func(p Point) bool { return !finite(p[0]) || !finite(p[1]) })
		mark := func(x, y float64) {
			if line.Marked || len(points) == 1 {
				c.shape(x, y, shapes[i%Styles], fill(colours[i%Styles])+" "+stroke(colours[i%Styles]))
			}
		}
		c.WriteString(`<polyline fill="none" stroke-linejoin="round" ` + look + ` points="`)
		for _, point := range points {
			fmt.Fprintf(c, "%v,%v ", px(x.at(point[0])), px(y.at(point[1])))
		}
		c.WriteString(`"/>`)
		for _, point := range points {
			mark(x.at(point[0]), y.at(point[1]))
		}
		keys[i] = key{line.Name, line.Note, func(x, y float64) {
			c.line(x-keySample/2, y, x+keySample/2, y, look)
			mark(x, y)
		}}
	}
	if p.Rule.Name != "" {
		c.line(x.at(p.Rule.At), y.start, x.at(p.Rule.At), y.end, ruleLook)
		keys = append(keys, key{p.Rule.Name, "", func(x, y float64) { c.line(x, y-7, x, y+7, ruleLook) }})
	}
	return c.finish(title, c.legend(x.start, bottom+4, keys))
}

// Histogram is counts in bins of one width, the first of which starts at zero.
type Histogram struct {
	X, Y   Axis
	Width  float64
	Counts []int
	// Rules are in rising order.
	Rules []Rule
}

// SVG draws the plot.
func (p Histogram) SVG(title string) []byte {
	heights := []float64{0}
	for _, count := range p.Counts {
		heights = append(heights, float64(count))
	}
	c := &canvas{width: narrow}
	p.X.To = p.Width * float64(len(p.Counts))
	x, y, bottom := c.frame(p.X.fit(nil), p.Y.fit(heights), 36, 210)
	for i, height := range heights[1:] {
		left, right := x.at(p.Width*float64(i)), x.at(p.Width*float64(i+1))
		c.box(left+0.5, y.at(height), right-left-1, y.start-y.at(height), colours[5])
	}
	var taken [2]float64 // how far each of two lines of names is filled
	for _, rule := range p.Rules {
		at, half := x.at(rule.At), textWidth(rule.Name)/2
		if line := slices.IndexFunc(taken[:], func(end float64) bool { return end < at-half }); line >= 0 {
			top := y.end - float64(line)*lineHeight
			c.line(at, y.start, at, top, ruleLook)
			c.text(min(at, c.width-half), top-9, rule.Name, centred+soft)
			taken[0], taken[line] = at+half, at+half
		}
	}
	return c.finish(title, bottom)
}
