package cpu

import (
	"fmt"

	"github.com/tameez/tameez/internal/engine/kernel"
	"github.com/tameez/tameez/internal/engine/tensor"
)

// compiler turns each tensor of a graph into a step.
type compiler struct {
	Options
	weights tensor.Weights
	// order leaves out what only constants need, unless the whole graph is constant.
	order  []*tensor.Tensor
	values map[*tensor.Tensor]*value
	// encoded holds a tensor in each format that a linear layer reads it in.
	encoded map[encoding]*value
	steps   []*step
	limits  limits

	// room is the memory not yet given to a linear layer. They share one stretch, in the order
	// of their use, so that fetching ahead carries on from each to the next.
	room     []float32
	packings []packing
}

type encoding struct {
	of     *tensor.Tensor
	format kernel.Format
}

func newCompiler(out *tensor.Tensor, weights tensor.Weights, o Options) *compiler {
	c := &compiler{Options: o, weights: weights, values: map[*tensor.Tensor]*value{}, encoded: map[encoding]*value{}, limits: noLimits}
	for _, t := range tensor.Order(out) {
		if t.Rows.Kind != tensor.Fixed || out.Rows.Kind == tensor.Fixed {
			c.order = append(c.order, t)
		}
	}
	return c
}

// format keeps a layer with few outputs, such as the logits, exact: it costs next to nothing.
func (c *compiler) format(linear *tensor.Tensor) kernel.Format {
	if linear.Rows.Kind != tensor.Tokens && linear.Width < kernel.Block {
		return kernel.Float32
	}
	return formats[c.Precision]
}

// packedSize is the number of words that the linear layers take.
func (c *compiler) packedSize() (size int) {
	for _, t := range c.order {
		if _, ok := t.Op.(tensor.Linear); ok {
			size += c.format(t).Size(t.In[0].Width, t.Width)
		}
	}
	return size
}

func (c *compiler) compile(out *tensor.Tensor, packedSize int) *Program {
	c.room = kernel.Aligned(packedSize)
	wanted := map[encoding]bool{}
	for _, t := range c.order {
		if _, ok := t.Op.(tensor.Linear); ok {
			wanted[encoding{t.In[0], c.format(t)}] = true
		}
	}
	for _, t := range c.order {
		s := &step{out: newValue(t.Rows, t.Width, kernel.Float32)}
		for _, in := range t.In {
			s.in = append(s.in, c.value(in))
		}
		c.lower(t, s)
		c.steps, c.values[t] = append(c.steps, s), s.out
		c.encoded[encoding{t, kernel.Float32}] = s.out
		// Encoding a row straight after it is made finds it in the nearest cache.
		for _, format := range []kernel.Format{kernel.BFloat16, kernel.Int8} {
			if wanted[encoding{t, format}] {
				encode := encodeStep(s.out, format)
				c.steps, c.encoded[encoding{t, format}] = append(c.steps, encode), encode.out
			}
		}
	}
	pack(c.packings, c.Options)
	p := &Program{kernels: c.Kernels, stages: fuse(c.steps), out: c.values[out], limits: c.limits}
	p.slots = assignSlots(p.stages, p.out)
	return p
}

// value finds a tensor's place. One that does not depend on the batch is worked out now.
func (c *compiler) value(t *tensor.Tensor) *value {
	if c.values[t] == nil {
		inner := newCompiler(t, c.weights, Options{Float32, c.Threads, c.Kernels})
		p := inner.compile(t, inner.packedSize())
		j := newJob(p)
		j.run(1)
		c.values[t] = &value{shape: p.out.shape, constant: j.slots[p.out.slot]}
	}
	return c.values[t]
}

// lower says how a step does a tensor's operation.
func (c *compiler) lower(t *tensor.Tensor, s *step) {
	switch op := t.Op.(type) {
	case tensor.Embed:
		c.limits.note(op)
		s.embed(c.weights[op.Table.Name], op.By)
	case tensor.Table:
		s.table(c.weights[op.Values.Name])
	case tensor.Linear:
		c.linear(t, op, s)
	case tensor.Norm:
		s.norm(op, c.row(op.Gain, t.Width, 1), c.row(op.Bias, t.Width, 0))
	case tensor.Activation:
		s.activate(op)
	case tensor.Add:
		s.pairwise((*kernel.Set).Add)
	case tensor.Mul:
		s.pairwise((*kernel.Set).Multiply)
	case tensor.Scale:
		s.scale(op.By)
	case tensor.Concat:
		s.concat()
	case tensor.Rotate:
		s.rotate(op.Frequencies)
	case tensor.Attention:
		s.attend(op)
	case tensor.Neighbours:
		s.neighbours(op.Span)
	case tensor.Pick:
		s.pick()
	case tensor.Pooling:
		s.pool(op)
	default:
		panic(fmt.Sprintf("cpu: no step for %T", op))
	}
}

// row reads a vector of weights as a padded row. A nil one is filled with otherwise.
func (c *compiler) row(p *tensor.Param, width int, otherwise float32) []float32 {
	row := kernel.Aligned(kernel.Pad(width))
	if p != nil {
		c.weights[p.Name].Read(row[:width], 0)
		c.weights[p.Name].Evict()
		return row
	}
	for i := range width {
		row[i] = otherwise
	}
	return row
}

func (c *compiler) linear(t *tensor.Tensor, op tensor.Linear, s *step) {
	format, inputs := c.format(t), t.In[0].Width
	weights, bias := kernel.NewWeights(format, inputs, t.Width, c.room), c.row(op.Bias, t.Width, 0)
	c.room, c.packings = c.room[format.Size(inputs, t.Width):], append(c.packings, packing{&weights, c.weights[op.Weight.Name]})
	s.in[0], s.split, s.units = c.encoded[encoding{t.In[0], format}], byColumns, len(bias)/kernel.Block
	s.run = func(w *worker, from, to int) {
		w.Linear(w.matrix(s.out), w.matrix(s.in[0]), w.count(s.out.rows), &weights, bias, from*kernel.Block, to*kernel.Block)
	}
}
