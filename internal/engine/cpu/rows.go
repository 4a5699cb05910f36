package cpu

import (
	"math"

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
	s.inPlace = true
	s.eachRow(func(w *worker, dst []float32, row int) { change(w, dst, w.matrix(s.in[0]).Row(row)) })
}

func encodeStep(v *value, format kernel.Format) *step {
	s := &step{in: []*value{v}, out: newValue(v.rows, v.width, format)}
	s.eachRow(func(w *worker, dst []float32, row int) { w.Encode(format, dst, w.matrix(v).Row(row)) })
	return s
}

func (s *step) pairwise(op func(s *kernel.Set, dst, a, b []float32)) {
	s.inPlace = true
	s.eachRow(func(w *worker, dst []float32, row int) {
		op(w.Set, dst, w.matrix(s.in[0]).Row(row), w.matrix(s.in[1]).Row(row))
	})
}

func (s *step) norm(op tensor.Norm, gain, bias []float32) {
	s.mapRows(func(w *worker, dst, src []float32) {
		mean, variance := w.Moments(src, s.out.width, op.Centred)
		w.Normalise(dst, src, gain, bias, mean, float32(1/math.Sqrt(float64(variance+op.Epsilon))))
	})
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
