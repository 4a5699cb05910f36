package transformer

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/tameez/tameez/internal/engine/cpu"
	"github.com/tameez/tameez/internal/engine/tensor"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/parallel"
	"github.com/tameez/tameez/internal/train/loop"
)

// maskedChecker measures the whole model, as it would be saved, on the held-out masks. So the
// loss is the one that transformers would find, and no harm from the cut can hide.
type maskedChecker struct {
	model.Job
	*Masking
	*Corpus
	// took is how long the last check did.
	took time.Duration
}

func (c *maskedChecker) check(ctx context.Context, weights tensor.Weights, o cpu.Options) (marks loop.Marks, err error) {
	const logitsAtOnce = 8 << 20
	began, out := time.Now(), c.tuning.graph.out
	program, err := cpu.Compile(out, c.cut.Restore(c.tuning.start, weights), o)
	if err != nil {
		return marks, err
	}
	var part tensor.Batch
	var logits []float32
	for text := range c.held.Ends {
		part.AppendTexts(c.held, text, text+1)
		size := len(part.Answers) * out.Width
		if size < logitsAtOnce && text < len(c.held.Ends)-1 {
			continue
		}
		logits = slices.Grow(logits[:0], size)[:size]
		if err := program.Run(ctx, &part, logits, c.Threads); err != nil {
			return marks, err
		}
		for _, g := range judge(logits, part.Answers, c.Threads) {
			if marks.ValLoss += g.loss; g.right {
				marks.ValAccuracy++
			}
		}
		part.Reset()
		c.Report("checking", text+1, len(c.held.Ends))
	}
	if math.IsNaN(marks.ValLoss) || math.IsInf(marks.ValLoss, 0) {
		return marks, cpu.ErrNotFinite
	}
	marks.ValLoss /= float64(len(c.held.Answers))
	marks.ValAccuracy /= float64(len(c.held.Answers))
	marks.Score, marks.Summary = -marks.ValLoss, fmt.Sprintf("loss %.3f, accuracy %.3f", marks.ValLoss, marks.ValAccuracy)
	c.took = time.Since(began)
	return marks, nil
}

// guess is how a network did at one masked token.
type guess struct {
	loss  float64
	right bool
}

// judge takes a row of logits for each answer.
func judge(logits []float32, answers []tensor.Answer, threads int) []guess {
	guesses, width := make([]guess, len(answers)), len(logits)/len(answers)
	parallel.For(threads, len(answers), 4, func(from, to int) {
		for i := from; i < to; i++ {
			row, sum := logits[i*width:][:width], 0.0
			peak, truth := slices.Max(row), row[answers[i].Class]
			for _, logit := range row {
				sum += math.Exp(float64(logit - peak))
			}
			guesses[i] = guess{math.Log(sum) + float64(peak-truth), truth == peak}
		}
	})
	return guesses
}

// closing is the time for a last check, and for writing the weights twice on a modest disk.
func (c *maskedChecker) closing(ctx context.Context, weights tensor.Weights, o cpu.Options) (_ time.Duration, err error) {
	const aByte = 2 * time.Nanosecond
	if c.took == 0 { // a resumed run has not timed one yet
		_, err = c.check(ctx, weights, o)
	}
	return c.took + 2*time.Duration(c.Bytes())*aByte, err
}
