package report

import (
	"context"
	"fmt"

	"github.com/tameez/tameez/internal/lab/plot"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/model/dataset"
	"github.com/tameez/tameez/internal/model/metric"
)

var sevenMetrics = []string{"accuracy", "balanced_accuracy", "precision", "recall", "specificity", "f1", "auc"}

func (b *builder) results(ctx context.Context) (err error) {
	b.section("results", "Results")
	for _, t := range b.Tables {
		b.table(t)
	}
	if len(b.drawn) == 0 {
		return nil
	}
	best := &b.drawn[0]
	var labels map[string]metric.Label
	if b.Evaluation != nil {
		best.Intervals, labels = b.Evaluation.Intervals, b.Evaluation.Labels
	} else {
		var intervals map[string]metric.Interval
		if intervals, labels, err = best.sheet.Bootstrap(ctx, b.Threads); err != nil {
			return err
		}
		best.Intervals = choose(best.Intervals == nil, intervals, best.Intervals)
	}
	if len(b.Entries) == 1 {
		b.table(b.figuresTable(*best))
	}
	b.metricsPlot()
	b.labelFigures(best.Entry, labels)
	return nil
}

// whoseFigures says what precision and its like are about.
func (b *builder) whoseFigures() string {
	if b.Task.Kind == model.TwoClasses {
		return fmt.Sprintf("Precision, recall, specificity, F1 and AUC are those of %s.", quoted(b.Task.Labels[0]))
	}
	return "Precision, recall, specificity, F1 and AUC are plain means over the labels." +
		choose(b.Task.Kind == model.SeveralLabels, " Accuracy counts a row only if all its known labels are right.", "")
}

func (b *builder) figuresTable(m measured) Table {
	t := Table{Name: "figures", Title: "Figures on " + b.rows(), Caption: b.whoseFigures(), Header: []string{"figure", "model", "95% interval"}}
	var others []metric.Summary
	if e := b.Evaluation; e != nil {
		t.Header, others = append(t.Header, "always "+quoted(e.Baseline.Answer)), append(others, e.Baseline.Summary)
		t.Caption += " A model is worth using only if it beats giving one answer every time."
		if e.Unseen != nil {
			t.Header, others = append(t.Header, dataset.Thousands(e.Unseen.Rows)+" not trained on"), append(others, e.Unseen.Summary)
		}
	}
	for i, name := range metric.Names {
		row := []string{metric.Title(name), m.summary.Figures()[i].String(), m.Intervals[name].String()}
		for _, other := range others {
			row = append(row, other.Figures()[i].String())
		}
		t.Rows = append(t.Rows, row)
	}
	return t
}

func (b *builder) metricsPlot() {
	p := plot.Bars{X: unit("Value on " + b.rows())}
	for _, name := range sevenMetrics {
		p.Rows = append(p.Rows, metric.Title(name))
	}
	for _, m := range b.drawn {
		series := plot.Series{Name: m.Name}
		for _, name := range sevenMetrics {
			series.Bars = append(series.Bars, bar(m.summary.Of(name), m.Intervals[name]))
		}
		p.Series = append(p.Series, series)
	}
	b.plot("metrics", "The seven metrics", "Longer is better, and a whisker is a 95% interval. "+b.whoseFigures()+b.onlyTheBest(), p)
}

func (b *builder) labelFigures(e Entry, labels map[string]metric.Label) {
	const mostPlotted = 8
	t := Table{Name: "labels", Title: b.of("Figures by label", e), Caption: "Each label is measured against all the other rows.",
		Header: []string{"label", "rows", "precision", "recall", "specificity", "F1", "95% interval of F1", "AUC"}}
	p := plot.Bars{X: unit("Value on " + b.rows()), Series: []plot.Series{{Name: "precision"}, {Name: "recall"}, {Name: "F1"}}}
	for _, name := range model.Pick(b.Task.Labels, b.commonest()) {
		l, known := labels[name]
		if !known {
			continue
		}
		t.Rows = append(t.Rows, []string{name, dataset.Thousands(l.Support), l.Precision.String(), l.Recall.String(), l.Specificity.String(),
			l.F1.String(), l.Intervals["f1"].String(), l.AUC.String()})
		if len(p.Rows) == mostPlotted {
			continue
		}
		p.Rows = append(p.Rows, name)
		for i, f := range []metric.Figure{l.Precision, l.Recall, l.F1} {
			p.Series[i].Bars = append(p.Series[i].Bars, bar(f, l.Intervals[[]string{"precision", "recall", "f1"}[i]]))
		}
	}
	b.plot("labels", b.of("Each label", e), "Precision is the share of a label's answers that are right, and recall the share of its rows that are found. F1 joins the two."+
		only(len(p.Rows), len(t.Rows), "commonest labels"), p)
	b.table(t)
}
