package cpu

import (
	"math"
	"slices"

	"github.com/tameez/tameez/internal/engine/kernel"
	"github.com/tameez/tameez/internal/engine/tensor"
)

// balance moves size from the columns of a layer's input to the weights that they meet, which
// leaves their products as they are. A few columns hold most of such an input's energy, whatever the
// text, and int8 would spend its steps on those.
type balance struct {
	// inputs multiplies the columns, and weights is its inverse.
	inputs, weights []float32
	readers         []*parameter
}

// planBalances gives a balance to each tensor that int8 layers read, unless one of them reads another too.
func (c *compiler) planBalances(order []*tensor.Tensor) map[*tensor.Tensor]*balance {
	readers, uses := map[*tensor.Tensor][]*parameter{}, map[*parameter]int{}
	for _, t := range order {
		if op, ok := t.Op.(tensor.Linear); ok && t.Rows.Kind != tensor.Fixed && c.format(op.Weight, t.Rows) == kernel.Int8 {
			p := c.parameter(op.Weight)
			readers[t.In[0]], uses[p] = append(readers[t.In[0]], p), uses[p]+1
		}
	}
	balances := map[*tensor.Tensor]*balance{}
	for t, list := range readers {
		if !slices.ContainsFunc(list, func(p *parameter) bool { return uses[p] > 1 }) {
			balances[t] = &balance{readers: list}
			for _, p := range list {
				p.balance = balances[t]
			}
		}
	}
	return balances
}

// probe is a few short texts of arbitrary tokens.
func (l limits) probe() *tensor.Batch {
	const texts, length = 4, 10
	b := &tensor.Batch{}
	for range texts {
		b.Answers = append(b.Answers, tensor.Answer{Token: len(b.IDs) + l.reach})
		for range min(length, l.length) {
			if b.IDs = append(b.IDs, int32((1000+37*len(b.IDs))%l.ids)); l.parts {
				b.Types = append(b.Types, int32(len(b.IDs)%2))
			}
		}
		b.Ends = append(b.Ends, len(b.IDs))
	}
	return b
}

// settleBalances takes the probe through a program a step at a time. As it reaches each balance,
// it measures the columns and packs the weights that wait for that.
func (c *compiler) settleBalances(p *Program) {
	steps, j, probe := c.steps, newJob(p), p.limits.probe()
	for len(steps) > 0 && steps[len(steps)-1].balance == nil {
		steps = steps[:len(steps)-1]
	}
	j.load(probe, 0, len(probe.Ends))
	j.layOut()
	j.parts = 1
	w, packers := &worker{Worker: kernel.Worker{Set: c.Kernels}, job: j}, c.newWorkers()
	for _, s := range steps {
		if b := s.balance; b != nil {
			b.measure(j.matrix(s.in[0]), j.count(s.in[0].rows), s.in[0].width)
			for _, reader := range b.readers {
				shareOut(packers, blocks(reader.rows), func(w *worker, i int) { reader.pack(w, reader.forward, nil, i, i+1) })
				reader.Evict()
			}
		}
		w.do(stage{s}, 0)
	}
}

// measure splits each column's size evenly between the two sides. Adding the median keeps a
// column that happens to be small here from being blown up.
func (b *balance) measure(sample kernel.Matrix, rows, width int) {
	squares := make([]float64, width)
	for row := range rows {
		for column, x := range sample.Row(row)[:width] {
			squares[column] += float64(x) * float64(x)
		}
	}
	median := slices.Sorted(slices.Values(squares))[width/2]
	b.inputs, b.weights = padded(width, 1), padded(width, 1)
	for column := 0; column < width && median > 0; column++ {
		b.weights[column] = float32(math.Sqrt(math.Sqrt(squares[column]/median + 1)))
		b.inputs[column] = 1 / b.weights[column]
	}
}
