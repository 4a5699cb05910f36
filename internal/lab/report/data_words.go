package report

import (
	"cmp"
	"fmt"

	"github.com/tameez/tameez/internal/lab/inspect"
	"github.com/tameez/tameez/internal/lab/plot"
	"github.com/tameez/tameez/internal/model/dataset"
)

func (b *builder) frequentWords(d *inspect.Report) {
	const mostLabels, mostWords = 6, 12
	b.section("words", "Frequent words")
	t := Table{Name: "frequent-words", Title: "Frequent and telling words as a table", Header: []string{"label", "kind", "word", "rows"},
		Caption: "Telling words are those that best set a label's rows apart from the others."}
	for i, w := range d.Words {
		whose, whole := choose(w.Label == "", "all rows", quoted(w.Label)), choose(w.Label == "", d.Rows, d.Labels[w.Label])
		show := func(kind, caption string, words []inspect.Word) {
			p := plot.Bars{X: plot.Axis{Label: "Share of the rows that hold the word", Percent: true}, Series: make([]plot.Series, 1)}
			for k, word := range words {
				if t.Rows = append(t.Rows, []string{cmp.Or(w.Label, whose), kind, clip(word.Text, 60), dataset.Thousands(word.Rows)}); k < mostWords {
					p.Rows, p.Series[0].Bars = append(p.Rows, clip(word.Text, 60)), append(p.Series[0].Bars, shareBar(word.Rows, whole))
				}
			}
			if i < mostLabels && len(words) > 0 {
				b.plot(fmt.Sprintf("%s-words-%d-%s", kind, i+1, w.Label), capital(kind)+" words of "+whose, caption, p)
			}
		}
		show("frequent", "The words that most of these rows hold, after cleaning.", w.Frequent)
		show("telling", "The words that best set these rows apart, the surest first.", w.Telling)
	}
	if len(d.Words) > mostLabels {
		b.add(block{Caption: only(mostLabels, len(d.Words), "commonest labels") + " The table has them all."})
	}
	if len(t.Rows) > 0 {
		b.foldedTable(t)
	}
}

func (b *builder) suspects(d *inspect.Report) {
	const most = 20
	b.section("suspects", "Doubtful labels")
	t := Table{Name: "doubtful-labels", Title: "The rows likeliest to be mislabelled", Header: []string{"row", "label", "model's label", "score", "comment"},
		Caption: "A model that never saw these rows disagrees with their labels. Read them, and correct those that are wrong." + only(most, len(d.Suspects), "likeliest")}
	for _, s := range first(d.Suspects, most) {
		t.Rows = append(t.Rows, []string{choose(len(d.Sources) > 0, s.File+", ", "") + fmt.Sprint(s.Row), s.Label, s.ModelLabel, fmt.Sprintf("%.3f", s.Score), clip(s.Text, 300)})
	}
	if len(t.Rows) > 0 {
		b.table(t)
	}
}
