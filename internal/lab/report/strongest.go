package report

import (
	"context"
	"fmt"
	"slices"

	"github.com/tameez/tameez/internal/explain"
	"github.com/tameez/tameez/internal/lab/plot"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/model/dataset"
)

func (b *builder) strongest(ctx context.Context) error {
	const words = 10
	if len(b.Entries) == 0 || b.explained().Model == nil {
		return nil
	}
	b.section("strongest", "Strongest words")
	e := b.explained()
	labels := []string{b.Task.Labels[0]}
	if b.Task.Kind != model.TwoClasses {
		labels = slices.DeleteFunc(model.Pick(b.Task.Labels, b.commonest()), func(label string) bool { return label == b.Task.Harmless })
	}
	shown := first(labels, afford(e, 6, 1))
	comments := model.Pick(b.Rows.Comments, sample(b.Rows.Len(), afford(e, 3000, 150)))
	t := Table{Name: "strongest-words", Title: "The strongest words as a table", Header: []string{"label", "word", "mean weight", "comments"},
		Caption: "A rare word's mean is drawn toward zero."}
	for i, label := range shown {
		b.progress("finding the strongest words", i, len(shown))
		ranked, err := explain.Strongest(ctx, e.Model, comments, explain.Options{Label: label, Threads: b.Threads}, words)
		if err != nil {
			return fmt.Errorf("finding the strongest words of %s: %w", e.Name, err)
		}
		p := plot.Bars{X: plot.Axis{Label: "Mean change in the score"}, Series: make([]plot.Series, 1), Signed: true}
		for _, r := range ranked {
			word, weight := clip(r.Word, 60), fmt.Sprintf("%+.3f", r.Weight)
			p.Rows, p.Series[0].Bars = append(p.Rows, word), append(p.Series[0].Bars, plot.Bar{Value: r.Weight, Text: weight})
			t.Rows = append(t.Rows, []string{label, word, weight, fmt.Sprint(r.Count)})
		}
		if len(ranked) > 0 {
			b.plot(fmt.Sprintf("strongest-words-%d-%s", i+1, label), b.of("For and against "+quoted(label), e),
				fmt.Sprintf("Each word's mean SHAP value in up to %s. A harmless word far to the right is a habit of the data that the model has picked up.%s",
					dataset.Count(len(comments), "comment"), only(len(shown), len(labels), "commonest labels")), p)
		}
	}
	if len(t.Rows) > 0 {
		b.foldedTable(t)
	}
	return nil
}
