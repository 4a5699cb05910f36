package cpu

import "github.com/tameez/tameez/internal/engine/kernel"

// gradientStep adds to the gradients of all the weights that one dy bears on. It takes a block
// of dy's columns at a time, and so reads each from memory once.
type gradientStep struct {
	step
	// The input of layers[i] is in[1+i].
	layers, vectors []*parameter
}

func (c *compiler) gradientStep(dy *value) *gradientStep {
	if c.gradientSteps[dy] == nil {
		s := &gradientStep{step: step{in: []*value{dy}, split: byUnits, units: blocks(dy.width)}}
		s.run = func(w *worker, from, to int) {
			for block := from; block < to; block++ {
				s.addBlock(w, block)
			}
		}
		c.add(&s.step)
		c.gradientSteps[dy] = s
	}
	return c.gradientSteps[dy]
}

// weightGradient sums, over the rows, each output's gradient times each input.
func (c *compiler) weightGradient(p *parameter, x, dy *value) {
	inputs := c.packDown(x, p.format)
	s := c.gradientStep(dy)
	s.in, s.layers = append(s.in, inputs), append(s.layers, p)
}

// vectorGradient sums the rows of dy into the gradient of a bias or a gain.
func (c *compiler) vectorGradient(p *parameter, dy *value) {
	if p.trained {
		s := c.gradientStep(dy)
		s.vectors = append(s.vectors, p)
	}
}

func (s *gradientStep) addBlock(w *worker, block int) {
	rows, dy := w.count(s.in[0].rows), w.matrix(s.in[0]).From(0, block*kernel.Block)
	if s.vectors != nil {
		sum := kernel.Grown(&w.spare, kernel.Block)
		clear(sum)
		for row := range rows {
			w.Add(sum, sum, dy.Data[row*dy.Stride:])
		}
		for _, p := range s.vectors {
			gradient := p.pieces[0].gradients[block*kernel.Block:][:kernel.Block]
			w.Add(gradient, gradient, sum)
		}
	}
	var slopes kernel.Matrix
	for i, p := range s.layers {
		if i == 0 || p.format != s.layers[i-1].format {
			slopes = scratch(&w.spare, kernel.Block, p.format.Stride(rows))
			w.EncodeDown(p.format, slopes, dy, rows)
		}
		piece, start := p.pieces[block], w.zeros(p.stride())
		if piece.used {
			start = nil
		}
		inputs := w.weightsIn(s.in[1+i], p.format, rows, p.width)
		w.Linear(kernel.Matrix{Data: piece.gradients, Stride: p.stride()}, slopes, piece.rows(), inputs, start, 0, p.stride())
		piece.used = true
		piece.measure(w) // while it is in cache
	}
}
