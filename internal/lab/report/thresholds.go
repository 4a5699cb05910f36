package report

import (
	"context"
	"fmt"
	"slices"
	"sort"

	"github.com/tameez/tameez/internal/lab/plot"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/model/metric"
	"github.com/tameez/tameez/internal/workflow"
)

const (
	calibrationBins = 10
	// fewestInBin keeps a bin of a row or two from throwing the line about.
	fewestInBin = 5
)

func (b *builder) thresholds(context.Context) error {
	const mostAlarms = 5
	if len(b.drawn) == 0 {
		return nil
	}
	b.section("calibration", "Calibration and thresholds")
	b.calibrationPlot()
	alarms := b.Task.Alarms()
	if b.Task.Kind == model.SeveralLabels {
		alarms = model.Pick(alarms, b.commonest())
	}
	for _, alarm := range first(alarms, mostAlarms) {
		b.thresholdPlot(b.Entries[0], alarm, only(mostAlarms, len(alarms), "commonest labels"))
	}
	if b.Evaluation != nil && len(b.Evaluation.Thresholds) > 0 {
		t := Table{Name: "thresholds", Title: "What each threshold would do", Caption: "False alarms are a share of the harmless rows, and flagged a share of all rows.",
			Header: []string{"flag", "threshold", "precision", "recall", "false alarms", "flagged", "in use"}}
		for _, row := range b.Evaluation.Thresholds {
			t.Rows = append(t.Rows, []string{row.Label, fmt.Sprintf("%.4f", row.Threshold), row.Precision.Percent(), row.Recall.Percent(),
				row.FalseAlarms.Percent(), row.Flagged.Percent(), choose(row.InUse, "yes", "")})
		}
		if !slices.ContainsFunc(b.Evaluation.Thresholds, func(row workflow.Threshold) bool { return row.InUse }) {
			t.Caption += " None is in use: the model answers with the class that stands highest against its own threshold."
		}
		b.addTable(t, len(alarms) > 1)
	}
	return nil
}

func (b *builder) calibrationPlot() {
	p, pooled := plot.Lines{X: unit("Score"), Y: unit("Share of rows that have the label")}, ""
	switch b.Task.Kind {
	case model.ManyClasses:
		p.X, p.Y = unit("Score of the likeliest class"), unit("Share of rows that are of that class")
	case model.SeveralLabels:
		pooled = " All labels are pooled."
	}
	for _, m := range b.drawn {
		p.Lines = append(p.Lines, plot.Line{Name: m.Name, Note: "error " + m.summary.ECE.String(), Points: b.reliability(m.Entry), Marked: true})
	}
	p.Lines = append(p.Lines, plot.Line{Name: "ideal", Guide: true, Points: evenly([]float64{0, 1})})
	b.plot("calibration", "Calibration", fmt.Sprintf("On the diagonal, a score of 0.8 is right 8 times in 10; below it, the score is too high. "+
		"Scores are put in ten bins, and a bin needs %d rows to be shown.%s%s", fewestInBin, pooled, b.onlyTheBest()), p)
}

// reliability gives the mean score of each bin, and the share of its rows that bear the score out.
func (b *builder) reliability(e Entry) (points []plot.Point) {
	var bins [calibrationBins]struct{ rows, weight, score, right float64 }
	weights := b.weights()
	for r := range b.Rows.Len() {
		scores, targets := e.Scores.Row(r), b.Rows.Targets.Row(r)
		from, to := 0, choose(b.Task.Kind == model.TwoClasses, 1, len(scores))
		if b.Task.Kind == model.ManyClasses {
			from = b.Task.Class(scores)
			to = from + 1
		}
		for output := from; output < to; output++ {
			if !model.Known(targets[output]) {
				continue
			}
			bin, weight := &bins[min(int(scores[output]*calibrationBins), calibrationBins-1)], weights(targets, output)
			if bin.rows, bin.weight, bin.score = bin.rows+1, bin.weight+weight, bin.score+weight*scores[output]; b.Task.Holds(targets, output) {
				bin.right += weight
			}
		}
	}
	for _, bin := range bins {
		if bin.rows >= fewestInBin {
			points = append(points, plot.Point{bin.score / bin.weight, bin.right / bin.weight})
		}
	}
	return points
}

// weights says how much a row counts toward an output, at the page's prevalence.
func (b *builder) weights() func(targets []float64, output int) float64 {
	prevalence, alarms := b.prevalence(), b.Task.Alarms()
	if prevalence == 0 {
		return func([]float64, int) float64 { return 1 }
	}
	alarming := func(targets []float64, a model.Alarm) int {
		return choose(b.Task.Holds(targets, a.Output) != a.Inverse, 1, 0)
	}
	rows := make([][2]float64, len(alarms))
	for r := range b.Rows.Len() {
		for i, alarm := range alarms {
			if targets := b.Rows.Targets.Row(r); model.Known(targets[alarm.Output]) {
				rows[i][alarming(targets, alarm)]++
			}
		}
	}
	return func(targets []float64, output int) float64 {
		i := choose(b.Task.Kind == model.SeveralLabels, output, 0)
		side := alarming(targets, alarms[i])
		return [2]float64{1 - prevalence, prevalence}[side] * (rows[i][0] + rows[i][1]) / rows[i][side]
	}
}

func (b *builder) thresholdPlot(e Entry, alarm model.Alarm, remark string) {
	cuts := b.cuts(e, alarm)
	if min(cuts[0].Positives(), cuts[0].Negatives()) == 0 {
		return
	}
	p := plot.Lines{X: unit("Threshold"), Y: unit("Share"), Lines: []plot.Line{{Name: "precision"}, {Name: "recall"}, {Name: "false alarms"}}}
	for step := range curveSteps + 1 {
		threshold := float64(step) / curveSteps
		counts := cuts[sort.Search(len(cuts), func(i int) bool { return cuts[i].Threshold < threshold })-1].At(b.prevalence())
		for i, f := range []metric.Figure{choose(counts.Flagged() > 0, counts.Precision(), metric.Undefined), counts.Recall(), counts.FalseAlarms()} {
			p.Lines[i].Points = append(p.Lines[i].Points, plot.Point{threshold, float64(f)})
		}
	}
	if own := e.Decision.Threshold(alarm); own > 0 {
		p.Rule = plot.Rule{Name: fmt.Sprintf("in use (%.3f)", own), At: own}
	}
	name := "thresholds"
	if b.Task.Kind == model.SeveralLabels {
		name += fmt.Sprintf("-%d-%s", 1+slices.Index(b.Task.Labels, alarm.Name), alarm.Name)
	}
	b.plot(name, b.of("Thresholds for "+quoted(alarm.Name), e),
		"What flagging from each score upward would do. A higher threshold raises fewer false alarms, and misses more."+remark, p)
}
