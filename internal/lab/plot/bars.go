package plot

import "slices"

// Bar is a value, with the text that is printed beside it.
type Bar struct {
	Value float64
	// Low and High, unless they are equal, are the ends of an interval.
	Low, High float64
	Text      string
}

// Series has a bar for each row.
type Series struct {
	Name string
	Bars []Bar
}

// Bars is a plot of level bars, which leave room for long names.
type Bars struct {
	X      Axis
	Rows   []string
	Series []Series
	// Signed colours the bars of one series by their direction.
	Signed bool
}

// SVG draws the plot.
func (p Bars) SVG(title string) []byte {
	const top, widestName = 4.0, 165.0
	values, texts := []float64{0}, []string{}
	for _, s := range p.Series {
		for _, bar := range s.Bars {
			values, texts = append(values, bar.Value, bar.Low, bar.High), append(texts, bar.Text)
		}
	}
	c, x := &canvas{width: narrow}, p.X.fit(values)
	names := min(widest(p.Rows), widestName)
	x.start, x.end = margin+names+8, c.width-max(widest(texts)+10, 24)
	bars := float64(len(p.Series)) * lineHeight
	pitch := bars + 9
	if len(p.Series) > 1 || widest(p.Rows) > names {
		pitch = max(bars+12, 2*lineHeight+4)
	}
	bottom := c.across(x, top, top+pitch*float64(len(p.Rows)))
	for r, name := range p.Rows {
		middle := top + pitch*(float64(r)+0.5)
		c.label(margin+names, middle, names, name, ending)
		for i, s := range p.Series {
			style := i
			if p.Signed && s.Bars[r].Value > 0 {
				style = 1
			}
			c.bar(x, middle-bars/2+lineHeight*(float64(i)+0.5), s.Bars[r], style, len(p.Series) > 1)
		}
	}
	if c.line(x.at(0), top, x.at(0), top+pitch*float64(len(p.Rows)), stroke(softInk)); len(p.Series) < 2 {
		return c.finish(title, bottom)
	}
	var keys []key
	for i, s := range p.Series {
		keys = append(keys, key{s.Name, "", func(x, y float64) {
			c.box(x-keySample/2, y-6.5, keySample, 13, colours[i%Styles])
			c.shape(x, y, shapes[i%Styles], fill("#fff"))
		}})
	}
	return c.finish(title, c.legend(margin, bottom+4, keys))
}

func (c *canvas) bar(x scale, y float64, bar Bar, style int, marked bool) {
	if c.text(c.width-2, y, bar.Text, ending+soft); !finite(bar.Value) {
		return
	}
	ends := []float64{x.at(0), x.at(bar.Value)}
	slices.Sort(ends)
	if c.box(ends[0], y-6.5, ends[1]-ends[0], 13, colours[style%Styles]); marked && ends[1]-ends[0] > 12 && (bar.Low == bar.High || x.at(bar.Low)-ends[0] > 12) {
		c.shape(ends[0]+7, y, shapes[style%Styles], fill("#fff"))
	}
	if bar.Low < bar.High {
		low, high := x.at(bar.Low), x.at(bar.High)
		c.shape(low, y, "v-3v6v-3H"+px(high).String()+"v-3v6", `fill="none" stroke="#000" stroke-width="1.2"`)
	}
}
