package explain

import (
	"math"
	"slices"
	"sync"

	"github.com/tameez/tameez/internal/model"
)

// linear finds the Shapley values of a linear model's own game, in which an absent word takes its features
// with it and changes nothing else. A feature's part of the logits then goes equally to the words that it
// needs, and the score's mean slope on the way from the base turns logits into probability.
func (x explainer) linear(c model.Comment, e *Explanation) error {
	parts, err := x.model.Trace(c)
	if err != nil {
		return err
	}
	way := make([]float64, len(parts.Base))
	for i := range parts.Parts {
		for output, part := range parts.Shares.Row(i) {
			way[output] += part
		}
	}
	e.Base, e.Exact = x.scoreOf(slices.Clone(parts.Base)), true
	slopes := x.meanSlopes(parts.Base, way)
	for i, part := range parts.Parts {
		weight := 0.0
		for output, logit := range parts.Shares.Row(i) {
			weight += slopes[output] * logit
		}
		share(e.Words, part.Start, part.End, weight)
	}
	return nil
}

// scoreOf overwrites a row of logits with their scores, and gives the label's.
func (x explainer) scoreOf(logits []float64) float64 {
	x.model.Calibration.Apply(x.model.Kind, model.Matrix{Columns: len(logits), Data: logits})
	return x.model.Task.Score(logits, x.label)
}

// softmaxRule integrates a softmax's slopes to a millionth, over logits that move by as much as 50.
var softmaxRule = sync.OnceValues(func() ([]float64, []float64) { return gaussLegendre(64) })

// meanSlopes is the mean gradient of the score on a straight way from some logits.
func (x explainer) meanSlopes(from, way []float64) []float64 {
	slopes, at := make([]float64, len(from)), slices.Clone(from)
	if x.model.Kind != model.ManyClasses { // one output decides, so this is the slope of a chord
		const shortest = 1e-8
		output := x.label
		if x.model.Kind == model.TwoClasses {
			output = max(x.label-1, 0)
		}
		run := math.Copysign(max(math.Abs(way[output]), shortest), way[output])
		at[output] += run
		slopes[output] = (x.scoreOf(at) - x.scoreOf(slices.Clone(from))) / run
		return slopes
	}
	points, weights := softmaxRule()
	for i, point := range points {
		for class := range at {
			at[class] = from[class] + point*way[class]
		}
		own := x.scoreOf(at)
		at[x.label]--
		for class, pull := range at {
			slopes[class] -= weights[i] * own * pull * x.model.Calibration[class].Slope
		}
	}
	return slopes
}
