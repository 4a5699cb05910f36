package cpu

import (
	"math"
	"math/rand/v2"

	"github.com/tameez/tameez/internal/engine/kernel"
	"github.com/tameez/tameez/internal/engine/tensor"
)

// eachRow makes a step that fills its rows one by one.
func (s *step) eachRow(fill func(w *worker, dst []float32, row int)) {
	s.run = func(w *worker, from, to int) {
		out := w.matrix(s.out)
		for row := from; row < to; row++ {
			fill(w, out.Row(row), row)
		}
	}
}

// mapRows makes a step that turns each row of its input into one of the same size.
func (s *step) mapRows(change func(w *worker, dst, src []float32)) {
	s.inPlace = s.out
	s.eachRow(func(w *worker, dst []float32, row int) { change(w, dst, w.matrix(s.in[0]).Row(row)) })
}

func (s *step) pairwise(op func(s *kernel.Set, dst, a, b []float32)) {
	s.inPlace = s.out
	s.eachRow(func(w *worker, dst []float32, row int) {
		op(w.Set, dst, w.matrix(s.in[0]).Row(row), w.matrix(s.in[1]).Row(row))
	})
}

func (s *step) norm(op tensor.Norm, gain, bias *parameter) {
	s.mapRows(func(w *worker, dst, src []float32) {
		mean, scale := w.standardising(src, s.out.width, &op)
		w.Normalise(dst, src, gain.vector, bias.vector, mean, scale)
	})
}

// standardising gives what a norm takes off a row, and what it then multiplies it by.
func (w *worker) standardising(row []float32, width int, op *tensor.Norm) (mean, scale float32) {
	mean, variance := w.Moments(row, width, op.Centred)
	return mean, float32(1 / math.Sqrt(float64(variance+op.Epsilon)))
}

// dropout drops the same places as another step, which may be itself.
func (s *step) dropout(rate float32, as *step) {
	s.inPlace = s.out
	s.eachRow(func(w *worker, dst []float32, row int) {
		w.Dropout(dst, w.matrix(s.in[0]).Row(row), rate, mix(w.seed, as.number, row))
	})
}

// mix makes a new seed from one and some numbers.
func mix(seed uint64, numbers ...int) uint64 {
	for _, n := range numbers {
		seed = rand.NewPCG(seed, uint64(n)).Uint64()
	}
	return seed
}

func (s *step) scale(by float32) {
	zeros := make([]float32, s.out.stride)
	s.mapRows(func(w *worker, dst, src []float32) { w.AddScaled(dst, zeros, src, by) })
}

var curves = map[tensor.Activation]*kernel.Curve{tensor.GELU: &kernel.GELU, tensor.TanhGELU: &kernel.TanhGELU, tensor.SiLU: &kernel.SiLU}

func (s *step) activate(f tensor.Activation) {
	switch f {
	case tensor.ReLU:
		zeros := make([]float32, s.out.stride)
		s.mapRows(func(w *worker, dst, src []float32) { w.Maximum(dst, zeros, src) })
	case tensor.Tanh:
		s.mapRows(func(w *worker, dst, src []float32) { w.Tanh(dst, src) })
	default:
		curve := curves[f]
		s.mapRows(func(w *worker, dst, src []float32) { w.Gate(dst, src, curve) })
	}
}

func (s *step) concat() {
	s.eachRow(func(w *worker, dst []float32, row int) {
		for _, in := range s.in {
			dst = dst[copy(dst, w.matrix(in).Row(row)[:in.width]):]
		}
		clear(dst)
	})
}
