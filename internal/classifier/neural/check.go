package neural

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/tameez/tameez/internal/engine/cpu"
	"github.com/tameez/tameez/internal/engine/tensor"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/model/metric"
	"github.com/tameez/tameez/internal/train"
	"github.com/tameez/tameez/internal/train/loop"
)

// CheckRows is enough validation rows to tell two versions of a model apart.
const CheckRows = 2000

// Sample gives at most n of the rows, always the same ones.
func Sample(e model.Examples, n int) model.Examples {
	if e.Len() <= n {
		return e
	}
	return e.Select(rand.New(rand.NewPCG(0, 0)).Perm(e.Len())[:n])
}

// Work is what a job has yet to do, in terms that a check can put a time to.
type Work struct {
	// Rows are scored at the speed of a check, after Loads of the model, and Bytes are written.
	Rows, Loads int
	Bytes       int64
}

// checker validates on a sample of val. A smaller one of train gives the training accuracy.
type checker struct {
	*Fitting
	val, train model.Examples
	// load and row are how long the last check took over each.
	load, row time.Duration
}

func newChecker(f *Fitting) *checker {
	val := Sample(f.Val, CheckRows)
	return &checker{Fitting: f, val: val, train: Sample(f.Train, val.Len()/8+32)}
}

// logits scores each set with one copy of the weights, and times that.
func (c *checker) logits(ctx context.Context, weights tensor.Weights, o cpu.Options, sets ...model.Examples) ([]model.Matrix, error) {
	began := time.Now()
	scorer, err := c.Scorer(weights, o)
	if err != nil {
		return nil, err
	}
	c.load = time.Since(began)
	all, rows := make([]model.Matrix, len(sets)), 0
	for i, set := range sets {
		if all[i], err = c.LogitsOf(ctx, "checking", scorer, set); err != nil {
			return nil, err
		}
		rows += set.Len()
	}
	c.row = (time.Since(began) - c.load) / time.Duration(rows)
	return all, nil
}

// check measures the model as it would be if training ended here: calibrated, and with its thresholds.
func (c *checker) check(ctx context.Context, weights tensor.Weights, o cpu.Options) (loop.Marks, error) {
	logits, err := c.logits(ctx, weights, o, c.val, c.train)
	if err != nil {
		return loop.Marks{}, err
	}
	val, seen := logits[0], logits[1]
	marks := loop.Marks{Trial: model.Trial{ValLoss: train.Loss(c.Task.Kind, val, c.val)}}
	oneClass, spread := c.uniformity(val)
	calibration, decision := c.Settings.Settle(c.Task, val, c.val)
	calibration.Apply(c.Task.Kind, seen)
	summary := metric.NewSheet(c.Task, decision, val, c.val.Targets, 0).Summary()
	marks.ValAccuracy = defined(summary.Accuracy)
	marks.TrainAccuracy = defined(metric.NewSheet(c.Task, decision, seen, c.train.Targets, 0).Summary().Accuracy)
	marks.Score, marks.Summary = -marks.ValLoss, fmt.Sprintf("loss %.3f, accuracy %s", marks.ValLoss, summary.Accuracy)
	if at := slices.Index(metric.Names, c.Settings.BestBy); at >= 0 && summary.Figures()[at].Defined() {
		marks.ValMetric = float64(summary.Figures()[at])
		if marks.Score = marks.ValMetric; c.Settings.BestBy != "accuracy" {
			marks.Summary += fmt.Sprintf(", %s %.3f", c.Settings.BestBy, marks.Score)
		}
	}
	// Rare labels may all stay below a half in a model that ranks rows well, and a threshold mends that.
	const nearChance, flat = 0.55, 0.02
	marks.Collapsed = oneClass && c.val.Len() > 1 && (summary.AUC < nearChance || spread < flat)
	// Logits that are mere noise may straddle zero and still end as one label. On few rows, luck lifts their AUC further.
	const nearlyAll = 0.95
	if byLuck := 0.5 + 1/math.Sqrt(float64(c.val.Len())); c.commonest(decision, val) >= nearlyAll && float64(summary.AUC) < max(nearChance, byLuck) {
		marks.Collapsed = true
	}
	return marks, nil
}

func defined(f metric.Figure) float64 {
	if !f.Defined() {
		return 0
	}
	return float64(f)
}

// uniformity reports whether logits give every row the same answer, and how far apart they lie at most.
func (c *checker) uniformity(logits model.Matrix) (oneClass bool, spread float64) {
	oneClass = true
	for row := range logits.Rows() {
		for i, logit := range logits.Row(row) {
			spread = max(spread, math.Abs(logit-logits.At(0, i)))
			oneClass = oneClass && (c.Task.Kind == model.ManyClasses || logit > 0 == (logits.At(0, i) > 0))
		}
		oneClass = oneClass && (c.Task.Kind != model.ManyClasses || c.Task.Class(logits.Row(row)) == c.Task.Class(logits.Row(0)))
	}
	return oneClass, spread
}

// commonest is the share of the rows that get the most frequent label.
func (c *checker) commonest(d model.Decision, scores model.Matrix) float64 {
	rows := make([]int, len(c.Task.Labels)+1) // the first is for no label
	for row := range scores.Rows() {
		rows[d.Label(c.Task, scores.Row(row))+1]++
	}
	return float64(slices.Max(rows)) / float64(scores.Rows())
}

// closing is the time for a last check and all that follows. Before any check, a few rows tell the speed.
func (c *checker) closing(ctx context.Context, weights tensor.Weights, o cpu.Options) (time.Duration, error) {
	const fewRows, bytesASecond = 96, 500e6
	if c.row == 0 {
		if _, err := c.logits(ctx, weights, o, Sample(c.val, fewRows)); err != nil {
			return 0, err
		}
	}
	work := c.Afterwards
	return c.load*time.Duration(1+work.Loads) + c.row*time.Duration(c.val.Len()+c.train.Len()+work.Rows) +
		time.Duration(float64(work.Bytes)/bytesASecond*float64(time.Second)), nil
}
