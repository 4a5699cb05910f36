package cpu

import (
	"math"
	"slices"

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
			slopes[:len(z)][w.texts.Answers[row].Class] = w.texts.Answers[row].Weight
			dst[0] = softmaxLoss(slopes, z)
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

func sigmoidLoss(slopes, logits, targets []float32) float32 {
	var loss float64
	for i, logit := range logits {
		z, yes, no := float64(logit), float64(targets[2*i]), float64(targets[2*i+1])
		loss += yes*max(-z, 0) + no*max(z, 0) + (yes+no)*math.Log1p(math.Exp(-math.Abs(z)))
		slopes[i] = float32((yes+no)/(1+math.Exp(-z)) - yes)
	}
	return float32(loss)
}
