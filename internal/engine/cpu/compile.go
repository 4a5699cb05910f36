package cpu

import (
	"fmt"
	"slices"

	"github.com/tameez/tameez/internal/engine/kernel"
	"github.com/tameez/tameez/internal/engine/tensor"
	"github.com/tameez/tameez/internal/parallel"
)

// compiler turns each tensor of a graph into a step. Planning takes next to no memory, so that
// the need is known before any weight is loaded.
type compiler struct {
	Options
	weights tensor.Weights
	// trains is nil in scoring.
	trains func(name string) bool
	// traces is set for a Tracer.
	traces bool

	steps  []*step
	stepOf map[*tensor.Tensor]*step
	// These hold a value in each format that a linear layer, or its gradient, reads it in.
	encoded, packedDown map[encoding]*value
	limits              limits
	// gradientSteps has the step that reads a gradient for the weights.
	gradientSteps map[*value]*gradientStep
	attends       bool

	// parameters is in the order of first use.
	parameters []*parameter
	byName     map[string]*parameter
	constants  map[*tensor.Tensor]*value
}

type encoding struct {
	of     *value
	format kernel.Format
}

func newCompiler(weights tensor.Weights, o Options) *compiler {
	return &compiler{Options: o, weights: weights, limits: noLimits, stepOf: map[*tensor.Tensor]*step{},
		encoded: map[encoding]*value{}, packedDown: map[encoding]*value{},
		gradientSteps: map[*value]*gradientStep{}, byName: map[string]*parameter{}, constants: map[*tensor.Tensor]*value{}}
}

func (c *compiler) add(s *step) *value {
	c.steps = append(c.steps, s)
	return s.out
}

// newStep begins a step whose result is like another value.
func newStep(like *value, in ...*value) *step {
	return &step{in: in, out: newValue(like.rows, like.width, kernel.Float32)}
}

// forward adds the steps that make out.
func (c *compiler) forward(out *tensor.Tensor) *value {
	order, wanted := tensor.Order(out), map[*tensor.Tensor][]kernel.Format{}
	for _, t := range order {
		if op, ok := t.Op.(tensor.Linear); ok {
			wanted[t.In[0]] = append(wanted[t.In[0]], c.format(op.Weight, t.Rows))
		}
	}
	balances := c.planBalances(order)
	for number, t := range order {
		if t.Rows.Kind == tensor.Fixed && out.Rows.Kind != tensor.Fixed && c.trains == nil {
			continue
		}
		s := &step{out: newValue(t.Rows, t.Width, kernel.Float32), number: number}
		for _, in := range t.In {
			s.in = append(s.in, c.value(in))
		}
		c.lower(t, s)
		c.add(s)
		c.stepOf[t] = s
		for _, format := range wanted[t] { // at once, while each row is in the nearest cache
			c.encode(s.out, format, balances[t])
		}
	}
	return c.value(out)
}

// value finds a tensor's place. One that has no step is a constant, worked out when weights are loaded.
func (c *compiler) value(t *tensor.Tensor) *value {
	if s := c.stepOf[t]; s != nil {
		return s.out
	}
	if c.constants[t] == nil {
		c.constants[t] = newValue(t.Rows, t.Width, kernel.Float32)
		c.constants[t].constant = []float32{}
	}
	return c.constants[t]
}

// encode gives a value in a format, with a step for that if it is the first to ask. b may be nil.
func (c *compiler) encode(v *value, format kernel.Format, b *balance) *value {
	if format == kernel.Float32 {
		return v
	}
	if c.encoded[encoding{v, format}] == nil {
		s := &step{in: []*value{v}, out: newValue(v.rows, v.width, format), balance: b}
		s.eachRow(func(w *worker, dst []float32, row int) {
			if b != nil {
				w.EncodeScaled(dst, w.matrix(v).Row(row), b.inputs)
			} else {
				w.Encode(format, dst, w.matrix(v).Row(row))
			}
		})
		c.encoded[encoding{v, format}] = c.add(s)
	}
	return c.encoded[encoding{v, format}]
}

func (c *compiler) program(out *value) *Program {
	p := &Program{kernels: c.Kernels, stages: fuse(pairWalks(c.steps)), out: out, limits: c.limits, attends: c.attends}
	p.slots = assignSlots(p.stages, out)
	return p
}

// evaluate works out a tensor that does not depend on the batch.
func (c *compiler) evaluate(t *tensor.Tensor) []float32 {
	inner := newCompiler(c.weights, Options{Float32, c.Threads, c.Kernels})
	j := newJob(inner.program(inner.forward(t)))
	inner.loadWeights()
	j.run(parallel.Threads(c.Threads))
	return slices.Clone(j.matrix(j.out).Data)
}

// lower says how a step does a tensor's operation.
func (c *compiler) lower(t *tensor.Tensor, s *step) {
	switch op := t.Op.(type) {
	case tensor.Embed:
		if c.limits.note(op); c.traced(op) {
			s.embedAlong(c.parameter(op.Table), op.By)
		} else {
			s.embed(c.parameter(op.Table), op.By)
		}
	case tensor.Table:
		s.table(c.parameter(op.Values))
	case tensor.Linear:
		c.linear(s, c.matrix(op.Weight, t.Rows), c.vector(op.Bias, t.Width, 0))
	case tensor.LSTM:
		c.lstm(s, op, nil)
	case lstmOfWords:
		c.lstm(s, op.LSTM, c.newMemo(op, t.Rows))
	case tensor.Norm:
		s.norm(op, c.vector(op.Gain, t.Width, 1), c.vector(op.Bias, t.Width, 0))
	case tensor.Activation:
		s.activate(op)
	case tensor.Add:
		s.pairwise((*kernel.Set).Add)
	case tensor.Mul:
		s.pairwise((*kernel.Set).Multiply)
	case tensor.Scale:
		s.scale(op.By)
	case tensor.Dropout:
		s.dropout(op.Rate, s)
	case tensor.Concat:
		s.concat()
	case tensor.Rotate:
		s.rotate(op.Frequencies, 1)
	case tensor.Attention:
		c.attends = true
		s.attend(op)
	case tensor.Neighbours:
		s.neighbours(op.Span)
	case tensor.Pick:
		s.pick()
	case tensor.Pooling:
		s.pool(op)
	case tensor.Ask:
		c.limits.asks, c.limits.reach = true, max(c.limits.reach, op.Shift, -op.Shift)
		s.ask(op.Shift)
	case tensor.Keep:
		c.limits.parts = true
		s.keep()
	case tensor.Match:
		s.match()
	case tensor.Loss:
		s.loss(op)
	default:
		panic(fmt.Sprintf("cpu: no step for %T", op))
	}
}
