package cpu

import (
	"github.com/tameez/tameez/internal/engine/kernel"
	"github.com/tameez/tameez/internal/engine/tensor"
)

func (c *compiler) linear(s *step, weight, bias *parameter) {
	if weight.trained { // now, so that the input need not be kept in float32
		c.packDown(s.in[0], weight.format)
	}
	c.product(s, weight, false, bias)
}

// product makes a step multiply its input by a weight or, going backward, by its transpose.
func (c *compiler) product(s *step, p *parameter, backward bool, bias *parameter) {
	inputs, outputs := s.in[0].width, s.out.width
	s.in[0], s.split, s.units = c.encode(s.in[0], p.format, p.balance), byColumns, blocks(outputs)
	kept := p.forward
	if backward {
		kept = p.backward
	}
	if p.compact {
		s.in = append(s.in, c.unpack(p, backward, inputs, outputs))
	}
	s.run = func(w *worker, from, to int) {
		weights := kept
		if p.compact {
			weights = w.weightsIn(s.in[1], p.format, inputs, outputs)
		}
		w.Linear(w.matrix(s.out), w.matrix(s.in[0]), w.count(s.out.rows), weights, bias.vector, from*kernel.Block, to*kernel.Block)
	}
}

// weightsIn reads a value's memory as packed weights.
func (w *worker) weightsIn(v *value, format kernel.Format, inputs, outputs int) *kernel.Weights {
	w.packed = kernel.NewWeights(format, inputs, outputs, w.matrix(v).Data)
	return &w.packed
}

// unpack adds a step that packs a compact weight for one use.
func (c *compiler) unpack(p *parameter, backward bool, inputs, outputs int) *value {
	room := shape{tensor.Rows{Kind: tensor.Fixed, Count: kernel.Pad(p.rows)}, p.format.Stride(p.width)}
	s := &step{out: &value{shape: room}, split: byUnits, units: blocks(p.rows)}
	s.run = func(w *worker, from, to int) {
		if packed := w.weightsIn(s.out, p.format, inputs, outputs); backward {
			p.pack(w, nil, packed, from, to)
		} else {
			p.pack(w, packed, nil, from, to)
		}
	}
	return c.add(s)
}

// packDown adds a step that lays out the input of a trained layer for the gradient of its weights.
func (c *compiler) packDown(x *value, format kernel.Format) *value {
	if c.packedDown[encoding{x, format}] == nil {
		s := &step{in: []*value{x}, out: newValue(x.rows, x.width, format), split: byUnits, units: blocks(x.width)}
		s.run = func(w *worker, from, to int) {
			rows := w.count(x.rows)
			w.PackDown(w.weightsIn(s.out, format, rows, x.width), w.matrix(x), 0, rows, from*kernel.Block, to*kernel.Block)
		}
		c.packedDown[encoding{x, format}] = c.add(s)
	}
	return c.packedDown[encoding{x, format}]
}
