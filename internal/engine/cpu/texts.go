package cpu

import (
	"math"

	"github.com/tameez/tameez/internal/engine/kernel"
	"github.com/tameez/tameez/internal/engine/tensor"
)

// eachText makes a step that reads all the tokens of a text, which are those of rows from start to end.
func (s *step) eachText(rows tensor.Rows, fill func(w *worker, out, in kernel.Matrix, text, start, end int)) {
	s.split = byTexts
	s.run = func(w *worker, from, to int) {
		for text := from; text < to; text++ {
			start, end := w.span(rows, text)
			fill(w, w.matrix(s.out), w.matrix(s.in[0]), text, start, end)
		}
	}
}

func (s *step) pick() {
	s.eachText(s.in[0].rows, func(w *worker, out, in kernel.Matrix, text, start, _ int) {
		copy(out.Row(text), in.Row(start+w.position(s.out.rows, text)))
	})
}

func (s *step) keep() {
	s.eachText(s.out.rows, func(w *worker, out, in kernel.Matrix, _, start, end int) {
		for row := start; row < end; row++ {
			copy(out.Row(row), in.Row(w.kept[s.out.rows.At].tokens[row]))
		}
	})
}

func (s *step) ask(shift int) {
	s.eachText(s.in[0].rows, func(w *worker, out, in kernel.Matrix, text, _, _ int) {
		for row, end := w.texts.AnswersOf(text); row < end; row++ {
			copy(out.Row(row), in.Row(w.texts.Answers[row].Token+shift))
		}
	})
}

func (s *step) pool(how tensor.Pooling) {
	zeros := make([]float32, s.out.stride)
	s.eachText(s.in[0].rows, func(w *worker, out, in kernel.Matrix, text, start, end int) {
		dst, join := out.Row(text), (*kernel.Set).Add
		if how == tensor.Max {
			join = (*kernel.Set).Maximum
		}
		copy(dst, in.Row(start))
		for token := start + 1; token < end; token++ {
			join(w.Set, dst, dst, in.Row(token))
		}
		w.AddScaled(dst, zeros, dst, poolScale(how, end-start))
	})
}

func poolScale(how tensor.Pooling, tokens int) float32 {
	switch how {
	case tensor.Mean:
		return 1 / float32(tokens)
	case tensor.RootMean:
		return float32(1 / math.Sqrt(float64(tokens)))
	}
	return 1
}

func (s *step) neighbours(span int) {
	s.eachText(s.in[0].rows, func(_ *worker, out, in kernel.Matrix, _, start, end int) {
		for token := start; token < end; token++ {
			dst, first := out.Row(token), token-span/2
			clear(dst)
			for other := max(first, start); other < min(first+span, end); other++ {
				for column, x := range in.Row(other)[:s.in[0].width] {
					dst[column*span+other-first] = x
				}
			}
		}
	})
}
