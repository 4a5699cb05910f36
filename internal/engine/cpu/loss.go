package cpu

import (
	"math"
	"slices"

	"github.com/tameez/tameez/internal/engine/kernel"
	"github.com/tameez/tameez/internal/engine/tensor"
)

// loss gives each row's loss and, as its second result, the gradient of the logits.
func (s *step) loss(kind tensor.Loss) {
	logits := s.in[0]
	s.also = []*value{newStep(logits).out}
	s.eachRow(func(w *worker, dst []float32, row int) {
		z, slopes := w.matrix(logits).Row(row)[:logits.width], w.matrix(s.also[0]).Row(row)
		clear(dst)
		clear(slopes)
		switch kind {
		case tensor.SigmoidLoss:
			dst[0] = sigmoidLoss(slopes, z, w.texts.Targets[row*2*len(z):])
		case tensor.SoftmaxLoss:
			copy(slopes[:len(z)], w.texts.Targets[row*len(z):])
			dst[0] = softmaxLoss(slopes, z)
		case tensor.AnswerLoss:
			dst[0] = w.answerLoss(slopes, w.matrix(logits).Row(row), len(z), w.texts.Answers[row])
		}
	})
}

// softmaxLoss replaces each class's target with the slope of its logit.
func softmaxLoss(targets, logits []float32) float32 {
	peak := slices.Max(logits)
	var sum, mass, loss float64
	for i, z := range logits {
		sum, mass = sum+math.Exp(float64(z-peak)), mass+float64(targets[i])
	}
	logSum := math.Log(sum)
	for i, z := range logits {
		surprise := logSum - float64(z-peak)
		loss += float64(targets[i]) * surprise
		targets[i] = float32(mass*math.Exp(-surprise)) - targets[i]
	}
	return float32(loss)
}

// answerLoss is softmaxLoss for one right class among thousands, which are the first of a padded row.
func (w *worker) answerLoss(slopes, logits []float32, classes int, a tensor.Answer) float32 {
	peaks, whole := slopes[:kernel.Block], (classes-1)/kernel.Block*kernel.Block
	peak := slices.Max(logits[whole:classes])
	if copy(peaks, logits); whole > 0 {
		for block := range slices.Chunk(logits[:whole], kernel.Block) {
			w.Maximum(peaks, peaks, block)
		}
		peak = max(peak, slices.Max(peaks))
	}
	w.Exponential(slopes, logits, peak)
	clear(slopes[classes:])
	sum := w.Sum(slopes)
	w.AddScaled(slopes, w.zeros(len(slopes)), slopes, a.Weight/sum)
	slopes[:classes][a.Class] -= a.Weight
	return a.Weight * (float32(math.Log(float64(sum))) + peak - logits[a.Class])
}

// match gives each text's loss and, as its other results, the gradients of its two vectors.
// It runs on one thread, as every text meets every other.
func (s *step) match() {
	s.split, s.units, s.also = byUnits, 1, []*value{newStep(s.in[0]).out, newStep(s.in[1]).out}
	s.run = func(w *worker, _, _ int) {
		n, out := len(w.texts.Ends), w.matrix(s.out)
		left, right, toLeft, toRight := w.matrix(s.in[0]), w.matrix(s.in[1]), w.matrix(s.also[0]), w.matrix(s.also[1])
		for _, m := range []kernel.Matrix{out, toLeft, toRight} {
			clear(m.Data[:n*m.Stride])
		}
		spare := scratch(&w.spare, 0, max(kernel.Pad(n), left.Stride))
		product, logits, slopes := spare.Row(0)[:left.Stride], spare.Row(1)[:kernel.Pad(n)], spare.Row(2)[:kernel.Pad(n)]
		for text := range n {
			for other := range n {
				w.Multiply(product, left.Row(text), right.Row(other))
				logits[other] = w.Sum(product)
			}
			out.Row(text)[0] = w.answerLoss(slopes, logits, n, tensor.Answer{Class: text, Weight: w.texts.Targets[text]})
			for other, slope := range slopes[:n] {
				w.AddScaled(toLeft.Row(text), toLeft.Row(text), right.Row(other), slope)
				w.AddScaled(toRight.Row(other), toRight.Row(other), left.Row(text), slope)
			}
		}
	}
}

func sigmoidLoss(slopes, logits, targets []float32) float32 {
	var loss float64
	for i, logit := range logits {
		z, yes, no := float64(logit), float64(targets[2*i]), float64(targets[2*i+1])
		loss += yes*max(-z, 0) + no*max(z, 0) + (yes+no)*math.Log1p(math.Exp(-math.Abs(z)))
		slopes[i] = float32((yes+no)/(1+math.Exp(-z)) - yes)
	}
	return float32(loss)
}
