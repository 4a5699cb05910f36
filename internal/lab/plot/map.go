package plot

import (
	"cmp"
	"fmt"
	"slices"
)

// Spot is a point of a map, with the two lines that are shown when it is pointed at.
type Spot struct {
	At            Point
	Heading, Text string
	Outlined      bool
}

// Group is spots of one colour and shape.
type Group struct {
	Name  string
	Spots []Spot
}

// Map is a plot of points whose axes have no units.
type Map struct {
	X, Y   string
	Groups []Group
	// Outlined says what an outline means, if any spot has one.
	Outlined string
}

// SVG draws the plot. Each spot is a use element with a title.
func (p Map) SVG(title string) []byte {
	const left, top, width, height, inset = 24.0, 2.0, 540.0, 460.0, 10.0
	const outline = `stroke="#000" stroke-width=".6"`
	c := &canvas{width: width}
	x, y := p.span(0, left+inset, width-1-inset), p.span(1, top+height-inset, top+inset)
	fmt.Fprintf(c, `<rect x="%v" y="%v" width="%v" height="%v" fill="none" %s/><defs>`, left, top, width-1-left, height, stroke("#c4cad1"))
	var keys []key
	for i, g := range p.Groups {
		fmt.Fprintf(c, `<path id="spot%d" d="M0 0%s" transform="scale(.8)" %s/>`, i, shapes[i%Styles], fill(colours[i%Styles]))
		keys = append(keys, key{g.Name, "", func(x, y float64) {
			c.shape(x+6, y, shapes[i%Styles], fill(colours[i%Styles])+` stroke-width="2.5" `+stroke(colours[i%Styles]))
		}})
	}
	c.WriteString("</defs>")
	// Small groups and outlined spots lie on top, or they would be buried.
	order := make([]int, len(p.Groups))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(len(p.Groups[b].Spots), len(p.Groups[a].Spots)) })
	for layer, look := range []string{"", outline} {
		c.WriteString(`<g fill-opacity=".75" ` + look + ">\n")
		for _, i := range order {
			for _, s := range p.Groups[i].Spots {
				if s.Outlined == (layer == 1) && finite(s.At[0]+s.At[1]) {
					fmt.Fprintf(c, `<use href="#spot%d" x="%v" y="%v"><title>%s`+"\n%s</title></use>", i, px(x.at(s.At[0])), px(y.at(s.At[1])), escape(s.Heading), escape(s.Text))
				}
			}
		}
		c.WriteString("</g>")
	}
	if p.Outlined != "" {
		keys = append(keys, key{p.Outlined, "", func(x, y float64) { c.shape(x+6, y, "m-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0z", `fill="none" `+outline) }})
	}
	c.turned(10, top+height/2, 90, p.Y, centred)
	c.text((left+width)/2, top+height+14, p.X, centred)
	return c.finish(title, c.legend(left-14, top+height+28, keys))
}

// span lays the spots' extent in one direction between two places.
func (p Map) span(direction int, start, end float64) scale {
	var values []float64
	for _, g := range p.Groups {
		for _, s := range g.Spots {
			if finite(s.At[direction]) {
				values = append(values, s.At[direction])
			}
		}
	}
	if len(values) == 0 {
		return scale{}
	}
	const apart = 1e-9 // which puts spots that coincide in the middle
	return scale{Axis: Axis{From: slices.Min(values) - apart, To: slices.Max(values) + apart}, start: start, end: end}
}
