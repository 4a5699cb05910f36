package plot

import (
	"encoding/xml"
	"fmt"
	"strings"
	"unicode"

	"github.com/clipperhouse/uax29/v2/graphemes"

	"github.com/tameez/tameez/internal/screen"
)

const (
	centred = ` text-anchor="middle"`
	ending  = ` text-anchor="end"`
	soft    = ` fill="` + softInk + `" font-size="12"`
)

func escape(text string) string {
	var out strings.Builder
	_ = xml.EscapeText(&out, []byte(screen.Safe(text))) // a Builder cannot fail
	return out.String()
}

// text sets one line, with y at the middle of its height.
func (c *canvas) text(x, y float64, text, attributes string) {
	fmt.Fprintf(c, `<text x="%v" y="%v"%s>%s</text>`, px(x), px(y+0.35*fontSize), attributes, escape(text))
}

// turned sets a line that rises by some degrees.
func (c *canvas) turned(x, y float64, degrees int, text, attributes string) {
	c.text(x, y, text, fmt.Sprintf(`%s transform="rotate(%d %v %v)"`, attributes, -degrees, px(x), px(y)))
}

// label sets a name in at most two lines of a width, around y.
func (c *canvas) label(x, y, width float64, name, attributes string) {
	lines := wrap(name, width)
	for i, line := range lines {
		c.text(x, y+(lineHeight-1)*(float64(i)-float64(len(lines)-1)/2), line, attributes)
	}
}

// textWidth guesses on the wide side, as the font is the reader's.
func textWidth(text string) (width float64) {
	for _, r := range text {
		switch {
		case unicode.In(r, unicode.Mn, unicode.Cf):
			width += 0.05
		case strings.ContainsRune(" .,:;'!|()[]/-fijlrtI", r):
			width += 0.31
		case strings.ContainsRune("mwMW@%…", r):
			width += 0.95
		case r < 0x530 && unicode.IsUpper(r):
			width += 0.73
		case r < 0x530:
			width += 0.56
		case r < 0xb80: // up to Tamil, whose letters are wide, as are Malayalam's
			width += 0.65
		case r < 0x2000:
			width++
		default:
			width += 1.25
		}
	}
	return width * fontSize
}

func widest(names []string) (width float64) {
	for _, name := range names {
		width = max(width, textWidth(name))
	}
	return width
}

// shorten cuts the middle out of a text that is too wide, since names often differ only at their ends.
func shorten(text string, width float64) string {
	if textWidth(text) <= width {
		return text
	}
	var letters []string
	for all := graphemes.FromString(text); all.Next(); {
		letters = append(letters, all.Value())
	}
	head, tail := "", ""
	for width -= textWidth("…"); len(letters) > 0; {
		front := textWidth(head) < textWidth(tail)
		next := letters[len(letters)-1]
		if front {
			next = letters[0]
		}
		if width -= textWidth(next); width < 0 {
			break
		}
		if front {
			head, letters = head+next, letters[1:]
		} else {
			tail, letters = next+tail, letters[:len(letters)-1]
		}
	}
	return head + "…" + tail
}

// wrap breaks a name that is too wide at the last space, hyphen or underscore that fits.
func wrap(name string, width float64) []string {
	if textWidth(name) <= width {
		return []string{name}
	}
	cut := 0
	for at, r := range name {
		if strings.ContainsRune(" _-/", r) {
			if textWidth(name[:at+1]) > width {
				break
			}
			cut = at + 1
		}
	}
	if cut == 0 {
		return []string{shorten(name, width)}
	}
	return []string{strings.TrimSpace(name[:cut]), shorten(name[cut:], width)}
}
