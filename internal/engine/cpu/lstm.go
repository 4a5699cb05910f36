package cpu

import (
	"slices"

	"github.com/tameez/tameez/internal/engine/kernel"
	"github.com/tameez/tameez/internal/engine/tensor"
)

// gates counts those of an LSTM.
const gates = 4

type lstmScratch struct {
	texts                         []int
	encoded, sums, carried, cells []float32
}

// walk takes some texts through an LSTM side by side, so that each moment is one product.
type walk struct {
	*worker
	rows    tensor.Rows
	reverse bool
	// texts has the longest first, so those that last until a moment are always the first few.
	texts []int
}

func (w *worker) walk(rows tensor.Rows, reverse bool, from, to int) walk {
	k := walk{w, rows, reverse, w.lstm.texts[:0]}
	for text := from; text < to; text++ {
		k.texts = append(k.texts, text)
	}
	slices.SortFunc(k.texts, func(a, b int) int { return k.length(b) - k.length(a) })
	w.lstm.texts = k.texts
	return k
}

func (k walk) length(text int) int {
	start, end := k.span(k.rows, text)
	return end - start
}

// lasting gives the texts that have a token at a moment.
func (k walk) lasting(moment int) []int {
	n, _ := slices.BinarySearchFunc(k.texts, moment, func(text, moment int) int { return moment - k.length(text) })
	return k.texts[:n]
}

// token is the row that a text reads at a moment.
func (k walk) token(text, moment int) int {
	start, end := k.span(k.rows, text)
	if k.reverse {
		return end - 1 - moment
	}
	return start + moment
}

// following is the token that is visited after that of texts[i], when moments go by a step of 1 or -1.
func (k walk) following(texts []int, i, moment, step int) int {
	if i+1 < len(texts) {
		return k.token(texts[i+1], moment)
	}
	return k.token(texts[0], min(max(moment+step, 0), k.length(texts[0])-1))
}

// lstm keeps, for training, each token's opened gates and its cell. With a memo, the step has no input.
func (c *compiler) lstm(s *step, op tensor.LSTM, words *memo) {
	width, stride, rows, training := s.out.width, s.out.stride, s.out.rows, c.trains != nil
	weight, bias := c.matrix(op.Weight, rows).kept(), c.vector(op.Bias, gates*width, 0)
	if s.split = byWalks; training {
		s.also = []*value{newValue(rows, gates*stride, kernel.Float32), newStep(s.out).out}
	}
	if training && width == stride {
		s.inPlace = s.also[0]
	}
	s.run = func(w *worker, from, to int) {
		k, n := w.walk(rows, op.Reverse, from, to), to-from
		input := func(token int) []float32 { return w.matrix(s.in[0]).Row(token) }
		if words != nil {
			first, _ := w.span(rows, from)
			_, end := w.span(rows, to-1)
			found := words.recall(w, rows, first, end)
			input = func(token int) []float32 { return found[token-first] }
		}
		states, sums := scratch(&w.lstm.encoded, n, weight.format.Stride(width)), scratch(&w.lstm.sums, n, kernel.Pad(gates*width))
		cells, open := scratch(&w.lstm.cells, n, stride), kernel.Grown(&w.spare, gates*stride)
		for i := range n { // the first state is zeros, which leave only the bias
			clear(cells.Row(i))
			copy(sums.Row(i), bias.vector)
		}
		for moment, texts := 0, k.texts; len(texts) > 0; moment++ {
			next := k.lasting(moment + 1)
			for i, text := range texts {
				token := k.token(text, moment)
				state := w.matrix(s.out).Row(token)
				if training {
					open = w.matrix(s.also[0]).Row(token)
				}
				if w.LSTMStep(open, cells.Row(i), state, sums.Row(i), input(token), input(k.following(texts, i, moment, 1)), width); i < len(next) {
					w.Encode(weight.format, states.Row(i), state)
				}
				if training {
					copy(w.matrix(s.also[1]).Row(token), cells.Row(i))
				}
			}
			if texts = next; len(next) > 0 {
				w.Linear(sums, states, len(next), weight.forward, bias.vector, 0, sums.Stride)
			}
		}
	}
}

// lstmBackward gives the gradient of the sums of the gates and, as its second result, the state before each token.
func lstmBackward(forward *step, dy *value, reverse bool, weight *parameter) *step {
	states, opened, cells := forward.out, forward.also[0], forward.also[1]
	s, width, zeros := newStep(forward.in[0], dy, states, opened, cells), dy.width, padded(dy.width, 0)
	s.split, s.also = byWalks, []*value{newStep(states).out}
	if width == dy.stride { // the slopes take the place of the gates
		s.inPlace = s.out
	}
	s.run = func(w *worker, from, to int) {
		k, n := w.walk(s.out.rows, reverse, from, to), to-from
		encoded, spare := scratch(&w.lstm.encoded, n, weight.format.Stride(gates*width)), kernel.Grown(&w.spare, (gates+1)*dy.stride)
		squashed, padded := spare[:dy.stride], spare[dy.stride:]
		// What the later moments pass back to each text's state and cell.
		toState, toCell := scratch(&w.lstm.carried, n, dy.stride), scratch(&w.lstm.cells, n, dy.stride)
		clear(toState.Data[:n*dy.stride])
		clear(toCell.Data[:n*dy.stride])
		for moment := k.length(k.texts[0]) - 1; moment >= 0; moment-- {
			texts := k.lasting(moment)
			for i, text := range texts {
				token, stateBefore, cellBefore := k.token(text, moment), zeros, zeros
				if moment > 0 {
					stateBefore, cellBefore = w.matrix(states).Row(k.token(text, moment-1)), w.matrix(cells).Row(k.token(text, moment-1))
				}
				copy(w.matrix(s.also[0]).Row(token), stateBefore)
				w.Add(toState.Row(i), toState.Row(i), w.matrix(dy).Row(token))
				slopes, ahead := w.matrix(s.out).Row(token), w.matrix(opened).Row(k.following(texts, i, moment, -1))
				if width == dy.stride {
					padded = slopes
				}
				w.Tanh(squashed, w.matrix(cells).Row(token))
				w.LSTMSlopes(padded, toCell.Row(i), toState.Row(i), w.matrix(opened).Row(token), squashed, cellBefore, ahead, width)
				for gate := 0; gate < gates && width < dy.stride; gate++ {
					copy(slopes[gate*width:], padded[gate*dy.stride:][:width])
				}
				clear(slopes[gates*width:])
				w.Encode(weight.format, encoded.Row(i), slopes)
			}
			if moment > 0 {
				w.Linear(toState, encoded, len(texts), weight.backward, zeros, 0, toState.Stride)
			}
		}
	}
	return s
}
