// Package plot draws lines, bars, histograms, heat maps and maps as SVG.
//
// A plot has no style sheet or script, so the same bytes serve as a file and inside a page with a
// strict policy. Its text stays text, which the reader's fonts shape. Values that are NaN are left out.
package plot

import (
	"bytes"
	"fmt"
	"math"
	"strconv"
)

const (
	// narrow is the width of most plots, whose text can then still be read on a phone.
	narrow, wide = 440.0, 760.0
	fontSize     = 13.0
	lineHeight   = 15.0
	margin       = 6.0

	ink, softInk, gridInk = "#1f2328", "#57606a", "#e4e8ec"
)

// Styles is how many series can be told apart.
const Styles = 8

// The colours are Okabe and Ito's, with grey for their yellow. Dashes and shapes repeat the difference for print.
var (
	colours = [Styles]string{"#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#333333", "#999999"}
	dashes  = [Styles]string{"none", "7 3", "2 2.5", "9 3 2 3", "13 4", "4 4", "9 3 2 3 2 3", "2 6"}
	// A shape is a path from its own centre.
	shapes = [Styles]string{
		"m-2.7 0a2.7 2.7 0 1 0 5.4 0a2.7 2.7 0 1 0-5.4 0z", "m0-3.5l3.3 5.8h-6.6z", "m-2.4-2.4h4.8v4.8h-4.8z", "m0-3.6l3.2 3.6-3.2 3.6-3.2-3.6z",
		"m0 3.5l3.3-5.8h-6.6z", "m-1.1-3.4h2.2v2.3h2.3v2.2h-2.3v2.3h-2.2v-2.3h-2.3v-2.2h2.3z", "m3.5 0l-5.8 3.3v-6.6z", "m-3.5 0l5.8 3.3v-6.6z",
	}
)

// canvas is a plot's elements. Its height is known only when they are drawn.
type canvas struct {
	bytes.Buffer
	width float64
}

// px is a length, written to a tenth of a pixel.
type px float64

func (p px) String() string { return strconv.FormatFloat(math.Round(float64(p)*10)/10, 'f', -1, 64) }

func (c *canvas) line(x1, y1, x2, y2 float64, attributes string) {
	fmt.Fprintf(c, `<path d="M%v %vL%v %v" %s/>`, px(x1), px(y1), px(x2), px(y2), attributes)
}

func (c *canvas) box(x, y, width, height float64, colour string) {
	fmt.Fprintf(c, `<rect x="%v" y="%v" width="%v" height="%v" fill="%s"/>`, px(x), px(y), px(max(width, 0)), px(height), colour)
}

func (c *canvas) shape(x, y float64, path, attributes string) {
	fmt.Fprintf(c, `<path d="M%v %v%s" %s/>`, px(x), px(y), path, attributes)
}

func stroke(colour string) string { return `stroke="` + colour + `"` }
func fill(colour string) string   { return `fill="` + colour + `"` }

// key is one entry of a legend. A name may be shortened, and its note never is.
type key struct {
	name, note string
	// draw puts a sample in the middle of a space of the width keySample.
	draw func(x, y float64)
}

const keySample = 26.0

// legend sets keys in lines from top down, and returns where they end.
func (c *canvas) legend(left, top float64, keys []key) float64 {
	const gap, pitch = 16.0, 19.0
	x, y := left, top-pitch/2
	for i, k := range keys {
		room := c.width - margin - left - keySample - 5
		if k.note != "" {
			k.note = " (" + k.note + ")"
		}
		text := shorten(k.name, room-textWidth(k.note)) + k.note
		width := keySample + 5 + textWidth(text)
		if i == 0 || x+width > c.width-margin {
			x, y = left, y+pitch
		}
		k.draw(x+keySample/2, y)
		c.text(x+keySample+5, y, text, "")
		x += width + gap
	}
	return y + pitch/2
}

func (c *canvas) finish(title string, bottom float64) []byte {
	width, height := px(c.width), px(math.Ceil(bottom+margin))
	return fmt.Appendf(nil, `<svg xmlns="http://www.w3.org/2000/svg" width="%v" height="%v" viewBox="0 0 %[1]v %[2]v" role="img" aria-label="%s" `+
		`font-family="Helvetica,Arial,sans-serif" font-size="%v" fill="%s"><rect width="%[1]v" height="%[2]v" fill="#fff"/>%[6]s</svg>`+"\n",
		width, height, escape(title), fontSize, ink, c.Bytes())
}

func finite(v float64) bool { return !math.IsNaN(v) && !math.IsInf(v, 0) }
