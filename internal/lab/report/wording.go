package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/clipperhouse/displaywidth"

	"github.com/tameez/tameez/internal/lab/plot"
	"github.com/tameez/tameez/internal/model/dataset"
	"github.com/tameez/tameez/internal/model/metric"
	"github.com/tameez/tameez/internal/text/langid"
)

// figureName words one of metric.Names.
func figureName(name string) string {
	return strings.NewReplacer("_", " ", "f1", "F1", "auc", "AUC", "ece", "calibration error").Replace(name)
}

func figureOf(s metric.Summary, name string) metric.Figure {
	return s.Figures()[slices.Index(metric.Names, name)]
}

func interval(i metric.Interval) string {
	if !i[0].Defined() || i == (metric.Interval{}) {
		return "-"
	}
	return i[0].String() + " to " + i[1].String()
}

func percent(f metric.Figure) string {
	if !f.Defined() {
		return f.String()
	}
	return fmt.Sprintf("%.1f%%", 100*float64(f))
}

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

func languageName(tag langid.Tag) string {
	switch tag {
	case langid.English:
		return "English"
	case langid.Hindi:
		return "Hindi (Devanagari)"
	case langid.HindiLatin:
		return "Hindi (Latin)"
	case langid.Tamil:
		return "Tamil (Tamil script)"
	case langid.TamilLatin:
		return "Tamil (Latin)"
	case langid.Malayalam:
		return "Malayalam (own script)"
	case langid.MalayalamLatin:
		return "Malayalam (Latin)"
	case langid.Unknown:
		return "no words"
	}
	return "other (" + strings.TrimPrefix(string(tag), "und-") + ")"
}
