// Package train holds the steps of training that every kind of model shares.
package train

import (
	"fmt"
	"math"
	"slices"

	"github.com/tameez/tameez/internal/model"
)

// Calibration turns a predictor's logits into probabilities. It has an entry for each output.
type Calibration []Scaling

// Scaling calibrates one output: a straight line, then bends, then a shift.
type Scaling struct {
	Slope     float64 `json:"slope"`
	Intercept float64 `json:"intercept"`
	// Bends is nil for one of many classes.
	Bends []float64 `json:"bends,omitempty"`
	// Shift restates the score for another prevalence.
	Shift float64 `json:"shift,omitempty"`
	// BaseRate is the share of comments that the scores take to have this label.
	BaseRate float64 `json:"base_rate"`
}

// Apply replaces logits with probabilities.
func (c Calibration) Apply(kind model.Kind, logits model.Matrix) {
	for r := range logits.Rows() {
		row := logits.Row(r)
		for i, s := range c {
			row[i] = bent(s.Slope*row[i]+s.Intercept, s.Bends) + s.Shift
		}
		kind.Activate(row)
	}
}

// Validate checks a calibration that was read from a file.
func (c Calibration) Validate(task model.Task) error {
	if len(c) != len(task.Outputs()) {
		return fmt.Errorf("the calibration has %d entries for %d outputs", len(c), len(task.Outputs()))
	}
	const largest = 1e6 // far past any fit, and far short of an overflow
	for i, s := range c {
		wild := slices.ContainsFunc(append([]float64{s.Slope, s.Intercept, s.Shift}, s.Bends...), func(n float64) bool { return math.Abs(n) > largest })
		if wild || s.Slope <= 0 || s.BaseRate <= 0 || s.BaseRate >= 1 || s.Bends != nil && len(s.Bends) != knots {
			return fmt.Errorf("the calibration of %q has a line, bends or a base rate out of range", task.Outputs()[i])
		}
	}
	return nil
}

// A weak pull toward a usual line keeps a handful of rows from giving a wild calibration.
const (
	usualSlope    = 2.0
	slopePull     = 0.5
	interceptPull = 0.2
	smallestSlope = 0.01 // a falling line would turn the model's ranking on its head
)

// Calibrate fits a calibration to held-out rows.
func Calibrate(kind model.Kind, logits model.Matrix, held model.Examples) Calibration {
	c, _ := fitLines(kind, logits, held)
	for output := 0; output < len(c) && kind != model.ManyClasses; output++ {
		c[output].Bends = fitBends(c[output], logits, held, output)
	}
	return c
}

// HeldOutLoss is the mean log loss of logits under their best straight lines. It compares
// models whose logits differ in scale.
func HeldOutLoss(kind model.Kind, logits model.Matrix, held model.Examples) float64 {
	_, loss := fitLines(kind, logits, held)
	return loss
}

// Loss is the mean log loss of logits as they are, for a row or, of several labels, for each.
func Loss(kind model.Kind, logits model.Matrix, held model.Examples) float64 {
	asTheyAre := slices.Repeat(Calibration{{Slope: 1}}, logits.Columns)
	withPull, _ := asTheyAre.loss(kind, logits, held)
	pull, _ := asTheyAre.loss(kind, logits, model.Examples{})
	if kind == model.ManyClasses {
		return (withPull - pull) / float64(held.Len())
	}
	return (withPull - pull) / float64(len(logits.Data))
}

// fitLines takes Newton steps on each output's line, and halves a step that does not help.
func fitLines(kind model.Kind, logits model.Matrix, held model.Examples) (Calibration, float64) {
	const maxTries, settled = 100, 1e-5
	best := make(Calibration, logits.Columns)
	for i := range best {
		best[i] = Scaling{Slope: usualSlope, BaseRate: baseRate(held, i)}
	}
	loss, slopes := best.loss(kind, logits, held)
	for try, length := 0, 1.0; try < maxTries; try++ {
		next := slices.Clone(best)
		for i, d := range slopes {
			next[i] = d.newtonStep(next[i], length)
		}
		nextLoss, nextSlopes := next.loss(kind, logits, held)
		if math.Abs(loss-nextLoss) < settled*loss {
			break
		}
		if nextLoss < loss {
			best, loss, slopes, length = next, nextLoss, nextSlopes, min(1, 1.5*length)
		} else {
			length /= 2
		}
	}
	return best, loss / float64(held.Len())
}

// derivatives of the loss by one line's slope (a) and intercept (b).
type derivatives struct{ a, b, aa, ab, bb float64 }

func (d derivatives) newtonStep(s Scaling, length float64) Scaling {
	slope := max(s.Slope-length*(d.bb*d.a-d.ab*d.b)/(d.aa*d.bb-d.ab*d.ab), smallestSlope)
	s.Intercept -= (length*d.b + d.ab*(slope-s.Slope)) / d.bb
	s.Slope = slope
	return s
}

func (c Calibration) loss(kind model.Kind, logits model.Matrix, held model.Examples) (loss float64, by []derivatives) {
	const smallestScore = 1e-15
	for _, s := range c {
		off := s.Slope - usualSlope
		loss += (slopePull*off*off + interceptPull*s.Intercept*s.Intercept) / 2
		by = append(by, derivatives{a: slopePull * off, b: interceptPull * s.Intercept, aa: slopePull, bb: interceptPull})
	}
	scores := model.NewMatrix(1, len(c))
	for r := range held.Len() {
		row, weight := logits.Row(r), held.Weight(r)
		copy(scores.Data, row)
		c.Apply(kind, scores)
		for i, target := range held.Targets.Row(r) {
			if !model.Known(target) {
				continue
			}
			score, d := scores.Data[i], &by[i]
			if target > 0 {
				loss -= weight * target * math.Log(max(score, smallestScore))
			}
			if target < 1 && kind != model.ManyClasses {
				loss -= weight * (1 - target) * math.Log(max(1-score, smallestScore))
			}
			miss, spread := weight*(score-target), weight*score*(1-score)
			d.a, d.b = d.a+miss*row[i], d.b+miss
			d.aa, d.ab, d.bb = d.aa+spread*row[i]*row[i], d.ab+spread*row[i], d.bb+spread
		}
	}
	return loss, by
}

// baseRate is an output's mean target, kept off 0 and 1 by half a row either way.
func baseRate(e model.Examples, output int) float64 {
	yes, all := 0.5, 1.0
	for r := range e.Len() {
		if target := e.Targets.At(r, output); model.Known(target) {
			yes += e.Weight(r) * target
			all += e.Weight(r)
		}
	}
	return yes / all
}
