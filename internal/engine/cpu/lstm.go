package cpu

import (
	"slices"

	"github.com/tameez/tameez/internal/engine/kernel"
)

// The gates of an LSTM, in their order.
const (
	inputGate = iota
	forgetGate
	cellGate
	outputGate
	gates
)

type lstmScratch struct {
	texts                         []int
	encoded, sums, carried, cells []float32
}

// walk takes some texts through an LSTM side by side, so that each moment is one product.
type walk struct {
	*worker
	reverse bool
	// texts has the longest first, so those that last until a moment are always the first few.
	texts []int
}

func (w *worker) walk(reverse bool, from, to int) walk {
	k := walk{w, reverse, w.lstm.texts[:0]}
	for text := from; text < to; text++ {
		k.texts = append(k.texts, text)
	}
	slices.SortFunc(k.texts, func(a, b int) int { return k.length(b) - k.length(a) })
	w.lstm.texts = k.texts
	return k
}

func (k walk) length(text int) int {
	start, end := k.job.texts.Span(text)
	return end - start
}

// lasting gives the texts that have a token at a moment.
func (k walk) lasting(moment int) []int {
	n, _ := slices.BinarySearchFunc(k.texts, moment, func(text, moment int) int { return moment - k.length(text) })
	return k.texts[:n]
}

// token is the row that a text reads at a moment.
func (k walk) token(text, moment int) int {
	start, end := k.job.texts.Span(text)
	if k.reverse {
		return end - 1 - moment
	}
	return start + moment
}

// gate is one of the padded gates in a row of all four.
func gate(row []float32, which int) []float32 { return row[which*len(row)/gates:][:len(row)/gates] }

// lstm keeps, for training, each token's opened gates and its cell.
func (s *step) lstm(reverse bool, weight, bias *parameter, training bool) {
	width, stride := s.out.width, s.out.stride
	if s.split = byTexts; training {
		s.also = []*value{newValue(s.out.rows, gates*stride, kernel.Float32), newStep(s.out).out}
	}
	s.run = func(w *worker, from, to int) {
		k, n := w.walk(reverse, from, to), to-from
		states, sums := scratch(&w.lstm.encoded, n, weight.format.Stride(width)), scratch(&w.lstm.sums, n, s.in[0].stride)
		cells, open := scratch(&w.lstm.cells, n, stride), kernel.Grown(&w.spare, gates*stride)
		clear(cells.Data)
		for i := range n {
			w.Encode(weight.format, states.Row(i), cells.Row(i))
		}
		for moment := range k.length(k.texts[0]) {
			texts := k.lasting(moment)
			w.Linear(sums, states, len(texts), weight.forward, bias.vector, 0, sums.Stride)
			for i, text := range texts {
				token := k.token(text, moment)
				state := w.matrix(s.out).Row(token)
				w.Add(sums.Row(i), sums.Row(i), w.matrix(s.in[0]).Row(token))
				w.openGates(open, sums.Row(i)[:gates*width])
				w.Multiply(state, gate(open, inputGate), gate(open, cellGate))
				w.Multiply(cells.Row(i), cells.Row(i), gate(open, forgetGate))
				w.Add(cells.Row(i), cells.Row(i), state)
				w.Tanh(state, cells.Row(i))
				w.Multiply(state, state, gate(open, outputGate))
				if w.Encode(weight.format, states.Row(i), state); training {
					copy(w.matrix(s.also[0]).Row(token), open)
					copy(w.matrix(s.also[1]).Row(token), cells.Row(i))
				}
			}
		}
	}
}

func (w *worker) openGates(open, sums []float32) {
	for which := range gates {
		opened := gate(open, which)
		if clear(opened[copy(opened, gate(sums, which)):]); which == cellGate {
			w.Tanh(opened, opened)
		} else {
			w.Sigmoid(opened, opened)
		}
	}
}

// lstmBackward gives the gradient of the sums of the gates and, as its second result, the state before each token.
func lstmBackward(forward *step, dy *value, reverse bool, weight *parameter) *step {
	states, opened, cells := forward.out, forward.also[0], forward.also[1]
	s, width, zeros := newStep(forward.in[0], dy, states, opened, cells), dy.width, padded(dy.width, 0)
	s.split, s.also = byTexts, []*value{newStep(states).out}
	s.run = func(w *worker, from, to int) {
		k, n := w.walk(reverse, from, to), to-from
		encoded, squashed := scratch(&w.lstm.encoded, n, weight.format.Stride(gates*width)), kernel.Grown(&w.spare, dy.stride)
		// What the later moments pass back to each text's state and cell.
		toState, toCell := scratch(&w.lstm.carried, n, dy.stride), scratch(&w.lstm.cells, n, dy.stride)
		clear(toState.Data)
		clear(toCell.Data)
		for moment := k.length(k.texts[0]) - 1; moment >= 0; moment-- {
			texts := k.lasting(moment)
			for i, text := range texts {
				token, stateBefore, cellBefore := k.token(text, moment), zeros, zeros
				if moment > 0 {
					stateBefore, cellBefore = w.matrix(states).Row(k.token(text, moment-1)), w.matrix(cells).Row(k.token(text, moment-1))
				}
				copy(w.matrix(s.also[0]).Row(token), stateBefore)
				w.Add(toState.Row(i), toState.Row(i), w.matrix(dy).Row(token))
				w.Tanh(squashed, w.matrix(cells).Row(token))
				slopes := w.matrix(s.out).Row(token)
				gateSlopes(slopes[:gates*width], w.matrix(opened).Row(token), squashed, cellBefore, toState.Row(i), toCell.Row(i))
				clear(slopes[gates*width:])
				w.Encode(weight.format, encoded.Row(i), slopes)
			}
			w.Linear(toState, encoded, len(texts), weight.backward, zeros, 0, toState.Stride)
		}
	}
	return s
}

// gateSlopes also moves toCell back a moment. squashed is the tanh of the cell.
func gateSlopes(slopes, open, squashed, cellBefore, toState, toCell []float32) {
	in, forget, cell, out := gate(open, inputGate), gate(open, forgetGate), gate(open, cellGate), gate(open, outputGate)
	dIn, dForget, dCell, dOut := gate(slopes, inputGate), gate(slopes, forgetGate), gate(slopes, cellGate), gate(slopes, outputGate)
	for i := range dIn {
		dc := toCell[i] + toState[i]*out[i]*(1-squashed[i]*squashed[i])
		dIn[i] = dc * cell[i] * in[i] * (1 - in[i])
		dForget[i] = dc * cellBefore[i] * forget[i] * (1 - forget[i])
		dCell[i] = dc * in[i] * (1 - cell[i]*cell[i])
		dOut[i] = toState[i] * squashed[i] * out[i] * (1 - out[i])
		toCell[i] = dc * forget[i]
	}
}
