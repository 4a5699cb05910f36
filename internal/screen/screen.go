// Package screen lays text out for a terminal, where users' text must stay text.
package screen

import (
	"io"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/clipperhouse/displaywidth"
)

// Safe makes text one line that can neither steer a terminal nor reorder what follows it.
func Safe(text string) string { return string(AppendSafe(nil, text)) }

// AppendSafe appends Safe(text).
func AppendSafe(dst []byte, text string) []byte {
	clean := 0
	for at, r := range text {
		if ' ' <= r && r <= '~' || 0x900 <= r && r < 0x2000 { // most text, without a look-up
			continue
		}
		if r == utf8.RuneError || unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control) {
			_, size := utf8.DecodeRuneInString(text[at:])
			if dst, clean = append(dst, text[clean:at]...), at+size; unicode.IsSpace(r) {
				dst = append(dst, ' ')
			} else {
				dst = utf8.AppendRune(dst, utf8.RuneError)
			}
		}
	}
	return append(dst, text[clean:]...)
}

// Writer makes each line safe on its way to a terminal. A write must not end inside a character.
type Writer struct{ Terminal io.Writer }

func (w Writer) Write(text []byte) (int, error) {
	var safe []byte
	for line := range strings.SplitSeq(string(text), "\n") {
		safe = append(AppendSafe(safe, line), '\n')
	}
	if _, err := w.Terminal.Write(safe[:len(safe)-1]); err != nil {
		return 0, err
	}
	return len(text), nil
}

// Width is the number of cells that safe text takes.
func Width(text string) int { return displaywidth.String(text) }

// Pad fills safe text out to a width with spaces on its right.
func Pad(text string, width int) string { return text + strings.Repeat(" ", max(width-Width(text), 0)) }

// Table is rows of cells, the first of them the header.
type Table [][]string

// Add appends a row.
func (t *Table) Add(cells ...string) { *t = append(*t, cells) }

// String aligns the columns: those of numbers to the right, the others to the left.
func (t Table) String() string {
	var widths []int
	var wordy []bool
	for r, row := range t {
		for i, cell := range row {
			if i == len(widths) {
				widths, wordy = append(widths, 0), append(wordy, i == 0)
			}
			widths[i] = max(widths[i], Width(Safe(cell)))
			wordy[i] = wordy[i] || r > 0 && strings.Trim(cell, "0123456789.,%-") != ""
		}
	}
	var out strings.Builder
	for _, row := range t {
		var line strings.Builder
		for i, cell := range row {
			if cell = Safe(cell); !wordy[i] {
				cell = strings.Repeat(" ", widths[i]-Width(cell)) + cell
			}
			line.WriteString(Pad(cell, widths[i]+2))
		}
		out.WriteString(strings.TrimRight(line.String(), " ") + "\n")
	}
	return out.String()
}
