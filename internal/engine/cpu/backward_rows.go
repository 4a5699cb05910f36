package cpu

import (
	"github.com/tameez/tameez/internal/engine/kernel"
	"github.com/tameez/tameez/internal/engine/tensor"
)

// Each step here reads a gradient as its first input, and gives the gradient of its operation's input.

// tableGradient adds each row of dy to the rows of a table that it came from. Any two may meet,
// so threads share out the table's pieces, by their shelves.
func tableGradient(table *parameter, dy *value, index func(w *worker, row int) int) *step {
	return &step{in: []*value{dy}, split: byUnits, units: shelves, run: func(w *worker, from, to int) {
		for row := range w.count(dy.rows) {
			rows := []int32{int32(index(w, row))}
			if rows[0] < 0 {
				rows = w.texts.Bags.Of(rows[0])
			}
			for _, i := range rows {
				if number := int(i) / table.pieceRows; from <= number%shelves && number%shelves < to {
					piece := table.piece(number)
					piece.use()
					sum := piece.gradients[(int(i)-piece.top)*dy.stride:][:dy.stride]
					w.AddScaled(sum, sum, w.matrix(dy).Row(row), 1/float32(len(rows)))
				}
			}
		}
		for _, shelf := range table.touched[from:to] {
			for _, piece := range shelf {
				if !piece.measured { // while it is in cache
					piece.measure(w)
				}
			}
		}
	}}
}

// normBackward also gives, if the gain is trained, each row's share of its gradient.
func normBackward(op tensor.Norm, gain *parameter, dy, x *value) *step {
	s, ones, zeros := newStep(x, dy, x), padded(x.width, 1), padded(x.width, 0)
	if gain.trained {
		s.also = []*value{newStep(x).out}
	}
	s.eachRow(func(w *worker, dst []float32, row int) {
		spare, slopes := scratch(&w.spare, 0, x.stride), w.matrix(dy).Row(row)
		standard, product := spare.Row(0), spare.Row(1)
		mean, scale := w.standardising(w.matrix(x).Row(row), x.width, &op)
		w.Normalise(standard, w.matrix(x).Row(row), ones, zeros, mean, scale)
		if gain.trained {
			w.Multiply(w.matrix(s.also[0]).Row(row), slopes, standard)
		}
		// What would only shift or stretch the row has no effect, so it is taken out.
		w.Multiply(dst, slopes, gain.vector)
		w.Multiply(product, dst, standard)
		var shift float32
		if op.Centred {
			shift = w.Sum(dst) / float32(x.width)
		}
		w.AddScaled(dst, dst, standard, -w.Sum(product)/float32(x.width))
		w.Normalise(dst, dst, ones, zeros, shift, scale)
	})
	return s
}

func (s *step) activateBackward(f tensor.Activation) {
	var slopeAt func(w *worker, dst, x []float32)
	switch f {
	case tensor.ReLU:
		slopeAt = func(_ *worker, dst, x []float32) {
			for i := range dst {
				if dst[i] = 0; x[i] > 0 {
					dst[i] = 1
				}
			}
		}
	case tensor.Tanh:
		ones := padded(s.out.width, 1)
		slopeAt = func(w *worker, dst, x []float32) {
			w.Tanh(dst, x)
			w.Multiply(dst, dst, dst)
			w.AddScaled(dst, ones, dst, -1)
		}
	default:
		curve, slope := curves[f], curves[f].Slope()
		slopeAt = func(w *worker, dst, x []float32) { w.GateSlope(dst, x, curve, slope) }
	}
	s.inPlace = s.out
	s.eachRow(func(w *worker, dst []float32, row int) {
		slopes := kernel.Grown(&w.spare, len(dst))
		slopeAt(w, slopes, w.matrix(s.in[1]).Row(row))
		w.Multiply(dst, slopes, w.matrix(s.in[0]).Row(row))
	})
}

func (s *step) columnsFrom(first int) {
	s.eachRow(func(w *worker, dst []float32, row int) {
		clear(dst[copy(dst, w.matrix(s.in[0]).Row(row)[first:][:s.out.width]):])
	})
}

// scatter makes a step that adds to the rows of a text's tokens, which start as zeros.
func (s *step) scatter(add func(w *worker, out, dy kernel.Matrix, text, start, end int)) {
	s.eachText(s.out.rows, func(w *worker, out, dy kernel.Matrix, text, start, end int) {
		clear(out.Data[start*out.Stride : end*out.Stride])
		add(w, out, dy, text, start, end)
	})
}

func (s *step) pickBackward() {
	s.scatter(func(w *worker, out, dy kernel.Matrix, text, start, _ int) {
		copy(out.Row(start+w.position(s.in[0].rows, text)), dy.Row(text))
	})
}

func (s *step) keepBackward() {
	kept := s.in[0].rows
	s.scatter(func(w *worker, out, dy kernel.Matrix, text, _, _ int) {
		for row, end := w.span(kept, text); row < end; row++ {
			copy(out.Row(w.kept[kept.At].tokens[row]), dy.Row(row))
		}
	})
}

func (s *step) askBackward(shift int) {
	s.scatter(func(w *worker, out, dy kernel.Matrix, text, _, _ int) {
		for row, end := w.texts.AnswersOf(text); row < end; row++ {
			sum := out.Row(w.texts.Answers[row].Token + shift)
			w.Add(sum, sum, dy.Row(row))
		}
	})
}

func (s *step) meanBackward(how tensor.Pooling) {
	s.scatter(func(w *worker, out, dy kernel.Matrix, text, start, end int) {
		for token := start; token < end; token++ {
			w.AddScaled(out.Row(token), out.Row(token), dy.Row(text), poolScale(how, end-start))
		}
	})
}

// maxBackward also reads the tokens' values and their maxima.
func (s *step) maxBackward() {
	s.scatter(func(w *worker, out, dy kernel.Matrix, text, start, end int) {
		for column, peak := range w.matrix(s.in[2]).Row(text) {
			token := start
			for token < end-1 && w.matrix(s.in[1]).Row(token)[column] != peak {
				token++
			}
			out.Row(token)[column] = dy.Row(text)[column]
		}
	})
}

func (s *step) neighboursBackward(span int) {
	s.scatter(func(_ *worker, out, dy kernel.Matrix, _, start, end int) {
		for token := start; token < end; token++ {
			first := token - span/2
			for other := max(first, start); other < min(first+span, end); other++ {
				for column := range s.out.width {
					out.Row(other)[column] += dy.Row(token)[column*span+other-first]
				}
			}
		}
	})
}
