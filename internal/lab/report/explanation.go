package report

import (
	"fmt"
	"html"
	"io"
	"math"

	"github.com/tameez/tameez/internal/explain"
	"github.com/tameez/tameez/internal/screen"
)

// ExplanationsStart opens a page that AppendExplanation fills and ExplanationsEnd closes.
func ExplanationsStart(w io.Writer, title string) error {
	return templates().ExecuteTemplate(w, "explanations", title)
}

// ExplanationsEnd closes the page.
func ExplanationsEnd(w io.Writer) error { return templates().ExecuteTemplate(w, "end", nil) }

// AppendExplanation appends a comment under a heading, with its words coloured by their weights.
func AppendExplanation(dst []byte, heading, text string, e explain.Explanation) []byte {
	// Colours are relative to the heaviest word, but a comment whose words all weigh little stays pale.
	const shades, leastFull = 4, 0.05
	full := leastFull
	for _, w := range e.Words {
		full = max(full, math.Abs(w.Weight))
	}
	dst = append(appendText(append(dst, `<article class="comment"><h4>`...), heading), `</h4><p dir="auto">`...)
	at := 0
	for _, w := range e.Words {
		shade := math.Round(shades * math.Abs(w.Weight) / full)
		if !(shade > 0) || w.Start < at || w.End < w.Start || w.End > len(text) {
			continue
		}
		dst = fmt.Appendf(appendText(dst, text[at:w.Start]), `<mark class="%s%.0f" title="%+.3f">`, choose(w.Weight > 0, "for", "against"), shade, w.Weight)
		dst, at = append(appendText(dst, text[w.Start:w.End]), "</mark>"...), w.End
	}
	return append(appendText(dst, text[at:]), "</p></article>\n"...)
}

func appendText(dst []byte, text string) []byte {
	return append(dst, html.EscapeString(screen.Safe(text))...)
}
