package plot

import (
	"math"
	"strconv"

	"github.com/tameez/tameez/internal/model/dataset"
)

// Axis says what a direction measures.
type Axis struct {
	Label string
	// From and To are its ends. If they are equal, it takes round ones that hold the data.
	From, To float64
	// Percent writes shares as percentages, and Whole keeps ticks to whole numbers.
	Percent, Whole bool
}

// scale is an axis with its ticks, laid between two places on the canvas.
type scale struct {
	Axis
	step       float64
	start, end float64
}

// fit gives the axis its ends and about five ticks.
func (a Axis) fit(values []float64) scale {
	free := a.From == a.To
	if free {
		a.From, a.To = math.Inf(1), math.Inf(-1)
		for _, v := range values {
			if finite(v) {
				a.From, a.To = min(a.From, v), max(a.To, v)
			}
		}
		if a.From > a.To {
			a.From, a.To = 0, 0
		}
		if least := max(math.Abs(a.From)*1e-3, 1e-6); a.To-a.From < least {
			a.To = a.From + max(100*least, 0.1)
		}
	}
	rough := (a.To - a.From) / 5.5
	power := math.Pow(10, math.Floor(math.Log10(rough)))
	step := 10 * power
	for _, round := range []float64{5, 2, 1} {
		if round*power >= rough {
			step = round * power
		}
	}
	if a.Whole {
		step = max(step, 1)
	}
	if free {
		a.From, a.To = math.Floor(a.From/step+1e-9)*step, math.Ceil(a.To/step-1e-9)*step
	}
	return scale{Axis: a, step: step}
}

func (s scale) at(value float64) float64 {
	return s.start + (s.end-s.start)*min(max((value-s.From)/(s.To-s.From), 0), 1)
}

func (s scale) ticks() (values []float64, texts []string) {
	for i := math.Ceil(s.From/s.step - 1e-9); i*s.step <= s.To+s.step*1e-9; i++ {
		values, texts = append(values, i*s.step), append(texts, s.tickText(i*s.step+0)) // adding zero drops the sign of -0
	}
	return values, texts
}

func (s scale) tickText(value float64) string {
	step, unit := s.step, ""
	if s.Percent {
		value, step, unit = 100*value, 100*step, "%"
	}
	if step >= 1 && value < 1e15 {
		return dataset.Thousands(int(math.Round(value))) + unit
	}
	return strconv.FormatFloat(value, 'f', max(int(math.Ceil(-math.Log10(step)-1e-9)), 0), 64) + unit
}

// across draws a level axis with its grid, from top to bottom, and returns where its label ends.
func (c *canvas) across(s scale, top, bottom float64) float64 {
	values, texts := s.ticks()
	crowded := widest(texts)*float64(len(texts)-1) > s.end-s.start
	for i, value := range values {
		if c.line(s.at(value), top, s.at(value), bottom, stroke(gridInk)); !crowded || i%2 == 0 {
			c.text(s.at(value), bottom+13, texts[i], centred+soft)
		}
	}
	c.line(s.start, bottom, s.end, bottom, stroke(softInk))
	label := shorten(s.Label, c.width-2*margin)
	c.text(min((s.start+s.end)/2, c.width-margin-textWidth(label)/2), bottom+33, label, centred)
	return bottom + 44
}

// frame draws both axes, and returns them in place and where they end.
func (c *canvas) frame(x, y scale, top, height float64) (_, _ scale, bottom float64) {
	values, texts := y.ticks()
	_, level := x.ticks()
	x.start, x.end = 32+max(widest(texts), 22), c.width-max(widest(level)/2, 12)
	y.start, y.end = top+height, top
	for i, value := range values {
		c.line(x.start, y.at(value), x.end, y.at(value), stroke(gridInk))
		c.text(x.start-6, y.at(value), texts[i], ending+soft)
	}
	c.turned(10, top+height/2, 90, shorten(y.Label, height+2*top), centred)
	bottom = c.across(x, y.end, y.start)
	c.line(x.start, y.start, x.start, y.end, stroke(softInk))
	return x, y, bottom
}
