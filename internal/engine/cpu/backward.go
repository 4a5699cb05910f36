package cpu

import (
	"fmt"
	"slices"

	"github.com/tameez/tameez/internal/engine/kernel"
	"github.com/tameez/tameez/internal/engine/tensor"
)

// backward adds the steps that carry gradients from a loss to the trained weights. They are steps
// like any other, so they are fused, and a value is kept just as long as one of them reads it.
type backward struct {
	*compiler
	// learns holds the tensors that depend on a trained weight. No other costs anything.
	learns   map[*tensor.Tensor]bool
	gradient map[*tensor.Tensor]*value
}

// backward starts from the gradient of out, which is nil for a loss.
func (c *compiler) backward(out *tensor.Tensor, dy *value) {
	b, order := backward{c, map[*tensor.Tensor]bool{}, map[*tensor.Tensor]*value{out: dy}}, tensor.Order(out)
	for _, t := range order {
		b.learns[t] = c.traced(t.Op) || slices.ContainsFunc(t.In, func(in *tensor.Tensor) bool { return b.learns[in] }) ||
			slices.ContainsFunc(t.Params(), func(p *tensor.Param) bool { return c.trains(p.Name) })
	}
	for _, t := range slices.Backward(order) {
		if b.learns[t] {
			b.pass(t, b.gradient[t])
		}
	}
}

// give adds a value to the gradient of a tensor.
func (b backward) give(t *tensor.Tensor, part *value) {
	if sum := b.gradient[t]; sum != nil && b.learns[t] {
		part = b.pairwise((*kernel.Set).Add, sum, part)
	}
	b.gradient[t] = part
}

// derive gives a tensor, if it learns, the result of a step that reads dy and more.
func (b backward) derive(t *tensor.Tensor, define func(s *step), dy *value, more ...*value) {
	if b.learns[t] {
		s := newStep(b.value(t), append([]*value{dy}, more...)...)
		define(s)
		b.give(t, b.add(s))
	}
}

func (b backward) pairwise(op func(s *kernel.Set, dst, a, b []float32), x, y *value) *value {
	s := newStep(x, x, y)
	s.pairwise(op)
	return b.add(s)
}

// pass takes the gradient dy of a tensor to its inputs and its weights.
func (b backward) pass(t *tensor.Tensor, dy *value) {
	forward := b.stepOf[t]
	switch op := t.Op.(type) {
	case tensor.Loss:
		b.give(t.In[0], forward.also[0])
	case tensor.Match:
		b.give(t.In[0], forward.also[0])
		b.give(t.In[1], forward.also[1])
	case tensor.Embed:
		if b.traces {
			b.add(pullStep(b.parameter(op.Table), op.By, dy))
		} else {
			b.add(tableGradient(b.parameter(op.Table), dy, func(w *worker, row int) int { return w.index(op.By, row) }))
		}
	case tensor.Table:
		b.add(tableGradient(b.parameter(op.Values), dy, func(_ *worker, row int) int { return row }))
	case tensor.Linear:
		weight := b.parameter(op.Weight)
		b.derive(t.In[0], func(s *step) { b.product(s, weight.goingBack(), true, b.vector(nil, s.out.width, 0)) }, dy)
		b.layerGradients(weight, op.Bias, b.value(t.In[0]), dy)
	case tensor.LSTM:
		s := lstmBackward(forward, dy, op.Reverse, b.parameter(op.Weight).goingBack())
		b.give(t.In[0], b.add(s))
		b.layerGradients(b.parameter(op.Weight), op.Bias, s.also[0], s.out)
	case tensor.Norm:
		gain := b.vector(op.Gain, t.Width, 1)
		s := normBackward(op, gain, dy, b.value(t.In[0]))
		b.give(t.In[0], b.add(s))
		b.vectorGradient(b.vector(op.Bias, t.Width, 0), dy)
		if gain.trained {
			b.vectorGradient(gain, s.also[0])
		}
	case tensor.Attention:
		s := attentionBackward(forward, op, dy)
		b.add(s)
		for i, gradient := range s.results() {
			b.give(t.In[i], gradient)
		}
	default:
		b.passPlain(t, forward, dy)
	}
}

// passPlain is pass for the operations that have no weights and only derive.
func (b backward) passPlain(t *tensor.Tensor, forward *step, dy *value) {
	x := t.In[0]
	switch op := t.Op.(type) {
	case tensor.Activation:
		b.derive(x, func(s *step) { s.activateBackward(op) }, dy, b.value(x))
	case tensor.Add:
		b.give(x, dy)
		b.give(t.In[1], dy)
	case tensor.Mul:
		for i, in := range t.In {
			b.derive(in, func(s *step) { s.pairwise((*kernel.Set).Multiply) }, dy, b.value(t.In[1-i]))
		}
	case tensor.Scale:
		b.derive(x, func(s *step) { s.scale(op.By) }, dy)
	case tensor.Dropout:
		b.derive(x, func(s *step) { s.dropout(op.Rate, forward) }, dy)
	case tensor.Rotate:
		b.derive(x, func(s *step) { s.rotate(op.Frequencies, -1) }, dy)
	case tensor.Concat:
		b.derive(x, func(s *step) { s.columnsFrom(0) }, dy)
		b.derive(t.In[1], func(s *step) { s.columnsFrom(x.Width) }, dy)
	case tensor.Neighbours:
		b.derive(x, func(s *step) { s.neighboursBackward(op.Span) }, dy)
	case tensor.Pick:
		b.derive(x, (*step).pickBackward, dy)
	case tensor.Ask:
		b.derive(x, func(s *step) { s.askBackward(op.Shift) }, dy)
	case tensor.Keep:
		b.derive(x, (*step).keepBackward, dy)
	case tensor.Pooling:
		if op == tensor.Max {
			b.derive(x, (*step).maxBackward, dy, b.value(x), forward.out)
		} else {
			b.derive(x, func(s *step) { s.meanBackward(op) }, dy)
		}
	default:
		panic(fmt.Sprintf("cpu: no gradient for %T", op))
	}
}

func (b backward) layerGradients(weight *parameter, bias *tensor.Param, x, dy *value) {
	if weight.trained { // first, as it may need a step before the one that they share
		b.weightGradient(weight, x, dy)
	}
	b.vectorGradient(b.vector(bias, dy.width, 0), dy)
}

// goingBack asks for a matrix to be packed for gradients as well.
func (p *parameter) goingBack() *parameter {
	if p.backward == nil {
		p.backward = new(kernel.Weights)
	}
	return p
}
