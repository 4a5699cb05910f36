package report

import (
	"fmt"
	"strings"

	"github.com/clipperhouse/displaywidth"

	"github.com/tameez/tameez/internal/lab/plot"
	"github.com/tameez/tameez/internal/model/dataset"
	"github.com/tameez/tameez/internal/model/metric"
)

func share(part, whole int) metric.Figure { return metric.Figure(float64(part) / float64(whole)) }

func bar(f metric.Figure, i metric.Interval) plot.Bar {
	return plot.Bar{Value: float64(f), Low: float64(i[0]), High: float64(i[1]), Text: f.String()}
}

// unit is an axis from zero to one.
func unit(label string) plot.Axis { return plot.Axis{Label: label, To: 1} }

func quoted(name string) string { return "“" + clip(name, 60) + "”" }

// clip shortens a text to about a number of letters, and bounds its bytes, as marks can be piled on one letter.
func clip(text string, letters int) string {
	if most := 6 * letters; len(text) > most {
		text = strings.ToValidUTF8(text[:most], "") + "…"
	}
	return displaywidth.TruncateString(text, letters, "…")
}

// only is the sentence that owns up to a part being left out, if one is.
func only(shown, all int, which string) string {
	if shown >= all {
		return ""
	}
	if shown == 1 {
		return fmt.Sprintf(" Only the %s is shown, of %s.", strings.TrimSuffix(which, "s"), dataset.Thousands(all))
	}
	return fmt.Sprintf(" Only the %d %s are shown, of %s.", shown, which, dataset.Thousands(all))
}

func (b *builder) onlyTheBest() string { return only(len(b.drawn), len(b.Entries), "best models") }

// of adds an entry's name to a title, if the page has several.
func (b *builder) of(title string, e Entry) string {
	return title + choose(len(b.Entries) > 1, ": "+e.Name, "")
}

// rows words the rows that the entries were measured on.
func (p Page) rows() string {
	return dataset.Count(p.Rows.Len(), strings.TrimSpace(p.Part+" row"))
}

func capital(text string) string { return strings.ToUpper(text[:1]) + text[1:] }
