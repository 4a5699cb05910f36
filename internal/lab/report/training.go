package report

import (
	"context"
	"fmt"
	"slices"

	"github.com/tameez/tameez/internal/lab/plot"
	"github.com/tameez/tameez/internal/model"
)

func (b *builder) training(context.Context) error {
	b.section("training", "Training")
	runs := slices.DeleteFunc(slices.Clone(b.Entries), func(e Entry) bool { return !isRun(e.History) })
	if len(runs) > mostDrawn {
		b.add(block{Caption: only(mostDrawn, len(runs), "best models that have curves")})
	}
	for _, e := range first(runs, mostDrawn) {
		name := choose(len(b.Entries) > 1, "-"+e.Name, "")
		b.plot("loss"+name, b.of("Loss", e), "Lower is better. Where the validation loss turns up while the training loss still falls, the model has begun to learn its rows by heart.",
			runPlot(e.History, "Loss", func(t model.Trial) (train, val float64) { return t.TrainLoss, t.ValLoss }))
		b.plot("accuracy"+name, b.of("Accuracy", e), "Higher is better. The gap between the curves is how much better the model does on rows that it has seen.",
			runPlot(e.History, "Accuracy", func(t model.Trial) (train, val float64) { return t.TrainAccuracy, t.ValAccuracy }))
	}
	if len(b.Entries) > 0 && len(b.Entries[0].History) > 1 && !isRun(b.Entries[0].History) {
		t := Table{Name: "settings-tried", Title: b.of("Settings tried", b.Entries[0]), Header: []string{"setting", "validation loss", "kept"},
			Caption: "A linear model is solved once for each setting, so it has no curve. The lowest loss wins."}
		for _, trial := range b.Entries[0].History {
			t.Rows = append(t.Rows, []string{trial.Name, fmt.Sprintf("%.4f", trial.ValLoss), choose(trial.Chosen, "yes", "")})
		}
		b.table(t)
	}
	return nil
}

// isRun tells the points of one run from settings that were tried side by side.
func isRun(history []model.Trial) bool {
	return slices.ContainsFunc(history, func(t model.Trial) bool { return t.TrainLoss > 0 })
}

func runPlot(history []model.Trial, label string, values func(model.Trial) (train, val float64)) plot.Lines {
	const mostMarked = 25
	byEpoch := history[len(history)-1].Epoch > 0
	p := plot.Lines{X: plot.Axis{Label: choose(byEpoch, "Epoch", "Rounds of trees"), Whole: !byEpoch}, Y: plot.Axis{Label: label},
		Lines: []plot.Line{{Name: "validation", Marked: len(history) <= mostMarked}, {Name: "training", Marked: len(history) <= mostMarked}}}
	for _, t := range history {
		x := choose(byEpoch, t.Epoch, float64(t.Steps))
		train, val := values(t)
		if p.Lines[0].Points = append(p.Lines[0].Points, plot.Point{x, val}); train > 0 { // before the first step there is no training loss
			p.Lines[1].Points = append(p.Lines[1].Points, plot.Point{x, train})
		}
		if t.Chosen {
			p.Rule = plot.Rule{Name: "the model kept", At: x}
		}
	}
	return p
}
