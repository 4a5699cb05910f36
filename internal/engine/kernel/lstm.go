package kernel

import "unsafe"

// An LSTM's gates lie side by side in PyTorch's order: input, forget, offer and output.
const gates = 4

// LSTMStep moves a cell on by one token, and gives the state. The gates' sums are a + b, in which
// they are width apart, and which may be read a vector past that. open gets the gates, each padded.
// ahead is the b of the next call, which is fetched meanwhile.
func (s *Set) LSTMStep(open, cell, state, a, b, ahead []float32, width int) {
	_, _, _ = open[gates*len(cell)-1], a[gates*width-1], b[gates*width-1]
	s.lstmStep(&open[0], &cell[0], &a[0], &b[0], &ahead[0], width, 4*len(cell), 4*width)
	clear(cell[width:])
	s.Tanh(state, cell)
	s.Multiply(state, state, open[(gates-1)*len(cell):])
	clear(state[width:])
}

// LSTMSlopes gives the gradients of the gates' sums, each padded, and moves toCell back by one token.
// squashed is the tanh of the cell, and before is the cell as it was until that token. ahead is the open of the next call.
func (s *Set) LSTMSlopes(slopes, toCell, toState, open, squashed, before, ahead []float32, width int) {
	_, _ = slopes[gates*len(toCell)-1], open[gates*len(toCell)-1]
	s.lstmSlopes(&slopes[0], &toCell[0], first(toState, toCell), &open[0], first(squashed, toCell), first(before, toCell), &ahead[0], width, 4*len(toCell))
}

func sigmoidOf(x float32) float32 { return 1 / (1 + power(SiLU.exponent(x))) }

func tanhOf(x float32) float32 { return 2*sigmoidOf(2*x) - 1 }

func portableLSTMStep(open, cells, a, b, _ *float32, n, openApart, sumsApart int) {
	c := unsafe.Slice(cells, n)
	for i := range n {
		var g [gates]float32
		for k, squash := range [gates]func(float32) float32{sigmoidOf, sigmoidOf, tanhOf, sigmoidOf} {
			g[k] = squash(*cell[float32](a, k*sumsApart+4*i) + *cell[float32](b, k*sumsApart+4*i))
			*cell[float32](open, k*openApart+4*i) = g[k]
		}
		c[i] = c[i]*g[1] + g[0]*g[2]
	}
}

func portableLSTMSlopes(slopes, toCell, toState, open, tanhs, before, _ *float32, n, apart int) {
	for i := range n {
		at := func(row *float32, gate int) *float32 { return cell[float32](row, gate*apart+4*i) }
		in, forget, offer, out := *at(open, 0), *at(open, 1), *at(open, 2), *at(open, 3)
		squashed, dh := *at(tanhs, 0), *at(toState, 0)
		dc := *at(toCell, 0) + dh*out*(1-squashed*squashed)
		*at(slopes, 0) = dc * offer * in * (1 - in)
		*at(slopes, 1) = dc * *at(before, 0) * forget * (1 - forget)
		*at(slopes, 2) = dc * in * (1 - offer*offer)
		*at(slopes, 3) = dh * squashed * out * (1 - out)
		*at(toCell, 0) = dc * forget
	}
}
