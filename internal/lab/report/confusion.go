package report

import (
	"context"
	"slices"

	"github.com/tameez/tameez/internal/lab/plot"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/model/dataset"
)

func (b *builder) confusion(context.Context) error {
	const mostMatrices, mostLabels = 4, 20
	if len(b.drawn) == 0 {
		return nil
	}
	b.section("confusion", "Confusion")
	shown := slices.Sorted(slices.Values(first(b.commonest(), mostLabels)))
	matrices := first(b.drawn, choose(len(shown) > 3, mostMatrices/2, mostMatrices))
	if len(matrices) < len(b.Entries) {
		b.add(block{Caption: only(len(matrices), len(b.Entries), "best models")})
	}
	keys, columns := b.Task.Labels, b.Task.Labels
	caption := "Each line shows where the rows of one true class went. Right answers lie on the diagonal."
	if b.Task.Kind == model.SeveralLabels {
		keys, columns = []string{"tp", "fn", "fp", "tn"}, []string{"caught", "missed", "false alarms", "rightly passed"}
		caption = "Caught and missed are shares of the rows that have the label; the other two, of the rows known not to have it."
	}
	t := Table{Name: "confusion", Title: b.of("The confusion matrix as a table", b.Entries[0]), Caption: "Numbers of rows.", Header: append([]string{"true label"}, columns...)}
	for i, m := range matrices {
		counts := make([][]int, len(b.Task.Labels))
		confusion := m.sheet.Confusion()
		for label, name := range b.Task.Labels {
			row := []string{name}
			for _, key := range keys {
				counts[label], row = append(counts[label], confusion[name][key]), append(row, dataset.Thousands(confusion[name][key]))
			}
			if i == 0 {
				t.Rows = append(t.Rows, row)
			}
		}
		b.plot("confusion"+choose(len(b.Entries) > 1, "-"+m.Name, ""), b.of("Confusion matrix", m.Entry),
			caption+only(len(shown), len(b.Task.Labels), "commonest labels"), b.confusionPlot(counts, shown, columns))
	}
	b.foldedTable(t)
	return nil
}

func (b *builder) confusionPlot(counts [][]int, shown []int, columns []string) plot.Heat {
	several := b.Task.Kind == model.SeveralLabels
	across := choose(several, indexes(len(columns)), shown)
	p := plot.Heat{X: choose(several, "Outcome", "Model's answer"), Y: "True label", Rows: model.Pick(b.Task.Labels, shown), Columns: model.Pick(columns, across),
		Shade: plot.Axis{Label: "Share of the true label's rows", To: 1, Percent: true}}
	if several {
		p.Y, p.Shade.Label = "Label", "Share of the rows with, or without, the label"
	}
	for _, row := range model.Pick(counts, shown) {
		var cells []plot.Cell
		for _, column := range across {
			whole := 0
			for i, count := range row {
				if !several || i/2 == column/2 {
					whole += count
				}
			}
			part := share(row[column], whole)
			cells = append(cells, plot.Cell{Shade: float64(part), Text: dataset.Thousands(row[column]), Note: part.Percent()})
		}
		p.Cells = append(p.Cells, cells)
	}
	return p
}
