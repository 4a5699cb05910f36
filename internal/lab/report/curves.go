package report

import (
	"context"
	"slices"

	"github.com/tameez/tameez/internal/lab/plot"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/model/metric"
)

// curveSteps gives a curve a point for every pixel or two, however many rows there are.
const curveSteps = 250

// curve is how scores rank one label's rows, read off at even steps so that curves can be averaged.
type curve struct {
	// defined is false unless there are rows with the label and rows without.
	defined bool
	// recall is by share of false alarms, and precision by recall.
	recall, precision [curveSteps + 1]float64
	// The areas are exact. Positives is the share of rows that have the label.
	auc, averagePrecision, positives float64
}

func newCurve(cuts []metric.Cut, prevalence float64) (c curve) {
	all := cuts[0].At(prevalence)
	if all.Positives() == 0 || all.Negatives() == 0 {
		return c
	}
	c.defined, c.positives = true, all.Positives()/(all.Positives()+all.Negatives())
	var alarmStep, recallStep int
	var alarmsBefore, recallBefore float64
	for _, cut := range cuts[1:] {
		alarms, recall, precision := float64(cut.FalseAlarms()), float64(cut.Recall()), float64(cut.At(prevalence).Precision())
		c.auc += (alarms - alarmsBefore) * (recall + recallBefore) / 2
		c.averagePrecision += (recall - recallBefore) * precision
		for ; float64(alarmStep)/curveSteps < alarms; alarmStep++ {
			c.recall[alarmStep] = recallBefore + (recall-recallBefore)*(float64(alarmStep)/curveSteps-alarmsBefore)/(alarms-alarmsBefore)
		}
		for ; recall > 0 && float64(recallStep)/curveSteps <= recall; recallStep++ {
			c.precision[recallStep] = precision
		}
		alarmsBefore, recallBefore = alarms, recall
	}
	c.recall[curveSteps] = 1
	return c
}

// meanCurve counts each label alike.
func meanCurve(curves []curve) (mean curve) {
	curves = slices.DeleteFunc(slices.Clone(curves), func(c curve) bool { return !c.defined })
	n := float64(len(curves))
	for _, c := range curves {
		mean.defined, mean.positives = true, mean.positives+c.positives/n
		mean.auc, mean.averagePrecision = mean.auc+c.auc/n, mean.averagePrecision+c.averagePrecision/n
		for i := range c.recall {
			mean.recall[i] += c.recall[i] / n
			mean.precision[i] += c.precision[i] / n
		}
	}
	return mean
}

func evenly(values []float64) (points []plot.Point) {
	for i, value := range values {
		points = append(points, plot.Point{float64(i) / float64(len(values)-1), value})
	}
	return points
}

func (b *builder) curves(context.Context) error {
	b.section("curves", "ROC and precision-recall")
	if len(b.drawn) == 0 {
		return nil
	}
	two := b.Task.Kind == model.TwoClasses
	if two || len(b.drawn) > 1 {
		var names []string
		var curves []curve
		for _, m := range b.drawn {
			names, curves = append(names, m.Name), append(curves, meanCurve(m.curves))
		}
		b.curvePlots("", "", choose(two, "", " Each curve is the mean over the labels.")+b.onlyTheBest(), names, curves, true)
	}
	if !two {
		best := b.drawn[0]
		labels := slices.DeleteFunc(b.commonest(), func(label int) bool { return !best.curves[label].defined })
		shown := first(labels, plot.Styles)
		b.curvePlots("-labels", b.of(" of each label", best.Entry), " Each label is set against the rest."+only(len(shown), len(labels), "commonest labels"),
			model.Pick(b.Task.Labels, shown), model.Pick(best.curves, shown), false)
	}
	return nil
}

// curvePlots draws both kinds of curve. Curves that are about the same rows share a line for chance.
func (b *builder) curvePlots(suffix, titleSuffix, remark string, names []string, curves []curve, sameRows bool) {
	if len(curves) == 0 || !curves[0].defined {
		b.add(block{Caption: "These curves need both rows that have a label and rows that do not."})
		return
	}
	roc := plot.Lines{X: unit("False alarms (false positive rate)"), Y: unit("Recall (true positive rate)")}
	pr := plot.Lines{X: unit("Recall"), Y: unit("Precision")}
	for i, c := range curves {
		roc.Lines = append(roc.Lines, plot.Line{Name: names[i], Note: "AUC " + metric.Figure(c.auc).String(), Points: append([]plot.Point{{}}, evenly(c.recall[:])...)})
		pr.Lines = append(pr.Lines, plot.Line{Name: names[i], Note: "AP " + metric.Figure(c.averagePrecision).String(), Points: evenly(c.precision[:])})
	}
	roc.Lines = append(roc.Lines, plot.Line{Name: "chance", Guide: true, Points: evenly([]float64{0, 1})})
	if sameRows {
		pr.Lines = append(pr.Lines, plot.Line{Name: "chance", Guide: true, Points: evenly([]float64{curves[0].positives, curves[0].positives})})
	}
	b.plot("roc"+suffix, "ROC curve"+titleSuffix, "Each point is one threshold, and nearer the top left is better. AUC is the area under the curve."+remark, roc)
	b.plot("precision-recall"+suffix, "Precision-recall curve"+titleSuffix,
		"What each gain in recall costs in precision; nearer the top right is better. AP, the average precision, is the area under the curve."+remark, pr)
}
