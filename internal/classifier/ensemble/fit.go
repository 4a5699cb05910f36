package ensemble

import (
	"cmp"
	"context"
	"slices"

	"github.com/tameez/tameez/internal/classifier/linear"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/train"
)

// Fitted is a combiner, with what turns its logits into scores and labels.
type Fitted struct {
	Combiner
	Calibration train.Calibration
	Decision    model.Decision
}

// Fit learns how to join opinions on rows that no member was trained on.
func Fit(ctx context.Context, task model.Task, s Settings, goal train.Goal, opinions []Opinion, held model.Examples) (Fitted, error) {
	outputs, shares := len(task.Outputs()), slices.Repeat([]float64{1}, len(opinions))
	copy(shares, s.Weights)
	if normalise(shares); s.Method == Average && len(s.Weights) == 0 {
		mix(shares, task.Kind, opinions, held)
	}
	f := Fitted{Combiner: Combiner{task, s.Method, model.NewVectors(outputs, len(shares)), make([]float32, outputs)}}
	for i := range f.Weights.Data {
		f.Weights.Data[i] = float32(shares[i%len(shares)])
	}
	for output := 0; s.Method == Stack && output < outputs; output++ {
		if err := f.stack(ctx, output, opinions, held); err != nil {
			return f, err
		}
	}
	logits := model.NewMatrix(held.Len(), outputs)
	f.Logits(opinions, logits)
	if s.Method == Vote {
		f.Calibration, f.Decision = keepMajority(task.Kind, logits, held)
	} else {
		f.Calibration, f.Decision = train.Settings{ThresholdGoal: goal}.Settle(task, logits, held)
	}
	return f, ctx.Err()
}

// keepMajority calibrates a vote's logits in a way that changes no winner.
func keepMajority(kind model.Kind, logits model.Matrix, held model.Examples) (train.Calibration, model.Decision) {
	c, halves := train.Calibrate(kind, logits, held), model.NewMatrix(1, logits.Columns)
	if kind == model.ManyClasses { // one slope for all
		loss := func(slope float64) float64 {
			scaled := model.Matrix{Columns: logits.Columns, Data: slices.Clone(logits.Data)}
			for i := range scaled.Data {
				scaled.Data[i] *= slope
			}
			return train.Loss(kind, scaled, held)
		}
		slope := slices.MinFunc([]float64{0.35, 0.5, 0.65, 0.8, 1, 1.25, 1.6, 2, 2.5, 3.2}, func(a, b float64) int { return cmp.Compare(loss(a), loss(b)) })
		for i := range c {
			c[i].Slope, c[i].Intercept = slope, 0
		}
	}
	c.Apply(kind, halves)
	return c, model.Decision{Thresholds: halves.Data}
}

// Scores gives the calibrated scores for the rows of some opinions.
func (f Fitted) Scores(opinions []Opinion) model.Matrix {
	scores := model.NewMatrix(opinions[0].Scores.Rows(), len(f.Calibration))
	f.Logits(opinions, scores)
	f.Calibration.Apply(f.Task.Kind, scores)
	return scores
}

func normalise(shares []float64) {
	total := 0.0
	for _, share := range shares {
		total += share
	}
	for i := range shares {
		shares[i] /= total
	}
}

// mix moves the shares of an average to those that make the labels likeliest, by expectation-maximisation.
func mix(shares []float64, kind model.Kind, opinions []Opinion, held model.Examples) {
	const rounds = 100
	credit := make([]float64, len(shares))
	for range rounds {
		for i := range credit {
			credit[i] = 1 // one row's worth, so that a handful of rows shuts no member out
		}
		for cell, target := range held.Targets.Data {
			if !model.Known(target) || target == 0 && kind == model.ManyClasses {
				continue
			}
			mean := 0.0
			for i, o := range opinions {
				mean += shares[i] * inside(o.Scores.Data[cell])
			}
			for i, o := range opinions {
				score := inside(o.Scores.Data[cell])
				if credit[i] += shares[i] * target * score / mean; kind != model.ManyClasses {
					credit[i] += shares[i] * (1 - target) * (1 - score) / (1 - mean)
				}
			}
		}
		copy(shares, credit)
		normalise(shares)
	}
}

// stacking is regularised toward the weights that it starts from, which a rare label then hardly leaves.
var stacking = linear.Settings{Solver: linear.ConjugateGradients, Loss: linear.Logistic, C: []float64{0.1}, Emphasis: []float64{0}, MaxSteps: 200, Tolerance: 1e-5}

// stack fits a logistic regression to the members' logits for one output.
func (c Combiner) stack(ctx context.Context, output int, opinions []Opinion, held model.Examples) error {
	data := linear.Dense{X: model.NewVectors(held.Len(), len(opinions)), Examples: held}
	data.Targets = held.Targets.Column(output)
	prior := linear.Weights{ByFeature: c.Weights.Row(output), Intercepts: c.Intercepts[output : output+1]}
	for i, o := range opinions {
		for r := range held.Len() {
			data.X.Row(r)[i] = float32(model.Logit(inside(o.Scores.At(r, output))))
		}
	}
	job := model.Job{Task: model.Task{Kind: model.TwoClasses, Labels: []string{"yes", "no"}}, Threads: 1, ClassWeights: []float64{1}}
	fitted, _, err := linear.FitDense(ctx, job, stacking, prior, data, data)
	copy(prior.ByFeature, fitted.ByFeature)
	copy(prior.Intercepts, fitted.Intercepts)
	return err
}
