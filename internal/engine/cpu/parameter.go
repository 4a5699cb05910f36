package cpu

import (
	"slices"
	"sync/atomic"

	"github.com/tameez/tameez/internal/engine/kernel"
	"github.com/tameez/tameez/internal/engine/tensor"
	"github.com/tameez/tameez/internal/parallel"
)

const shelves = 16

// parameter is a weight in each form that steps read it in. Its values are a matrix, of one row for a vector.
type parameter struct {
	name        string
	rows, width int
	source      tensor.Values

	// vector is set for a bias or a gain, and is padded.
	isVector bool
	vector   []float32
	// forward is set for the matrix of a linear layer, and backward if gradients pass through that.
	format            kernel.Format
	forward, backward *kernel.Weights
	// compact leaves those two empty: a step packs them at each use.
	compact bool
	// balance, if set, scales its columns. It is then packed only once that is settled.
	balance *balance

	trained bool
	// pieces holds a trained weight, pieceRows at a time. That is one row for a table that is only
	// looked up, and a row has no piece until it is used.
	pieces    []*piece
	pieceRows int
	// touched lists those rows of such a table that the step has used, each on the shelf for its number.
	touched [shelves][]*piece
}

func (c *compiler) parameter(p *tensor.Param) *parameter {
	if c.byName[p.Name] == nil {
		made := &parameter{name: p.Name, rows: 1, width: p.Size(), source: c.weights[p.Name], pieceRows: 1, trained: c.trains != nil && c.trains(p.Name)}
		if len(p.Shape) > 1 {
			made.rows, made.width = p.Shape[0], p.Size()/p.Shape[0]
		}
		c.parameters, c.byName[p.Name] = append(c.parameters, made), made
	}
	return c.byName[p.Name]
}

// vector finds a bias or a gain. A nil one is filled with otherwise.
func (c *compiler) vector(p *tensor.Param, width int, otherwise float32) *parameter {
	if p == nil {
		return &parameter{vector: padded(width, otherwise)}
	}
	found := c.parameter(p)
	found.isVector = true
	return found
}

func padded(width int, value float32) []float32 {
	row := kernel.Aligned(kernel.Pad(width))
	copy(row, slices.Repeat([]float32{value}, width))
	return row
}

// format keeps a layer with few outputs, such as the logits, exact: it costs next to nothing.
func (c *compiler) format(weight *tensor.Param, rows tensor.Rows) kernel.Format {
	if p := c.parameter(weight); p.forward == nil {
		if p.format, p.forward = formats[c.Precision], new(kernel.Weights); rows.Kind != tensor.Tokens && rows.Kind != tensor.Part && rows.Kind != tensor.Fixed && p.rows < kernel.Block {
			p.format = kernel.Float32
		}
		_, small := p.source.(tensor.Compact)
		p.pieceRows, p.compact = kernel.Block, small && c.trains != nil && !p.trained
	}
	return c.byName[weight.Name].format
}

// matrix finds the weights of a linear layer.
func (c *compiler) matrix(weight *tensor.Param, rows tensor.Rows) *parameter {
	c.format(weight, rows)
	return c.parameter(weight)
}

// kept keeps a matrix packed even if its source is compact.
func (p *parameter) kept() *parameter {
	p.compact = false
	return p
}

func (p *parameter) stride() int { return kernel.Pad(p.width) }

// Read gives the values as they now stand, which makes a parameter tensor.Values.
func (p *parameter) Read(dst []float32, from int) {
	for len(dst) > 0 {
		row, column := from/p.width, from%p.width
		n := min(len(dst), p.width-column)
		if p.pieces != nil && p.pieces[row/p.pieceRows] != nil {
			copy(dst[:n], p.pieces[row/p.pieceRows].values[row%p.pieceRows*p.stride()+column:])
		} else {
			p.source.Read(dst[:n], from)
		}
		dst, from = dst[n:], from+n
	}
}

// Evict implements tensor.Values.
func (p *parameter) Evict() { p.source.Evict() }

// packedWords is the room that the two packed forms take.
func (p *parameter) packedWords() (forward, backward int) {
	if p.forward != nil && !p.compact {
		forward = p.format.Size(p.width, p.rows)
	}
	if p.backward != nil && !p.compact {
		backward = p.format.Size(p.rows, p.width)
	}
	return forward, backward
}

// pack fills a range of blocks of rows into the packed forms, either of which may be nil.
func (p *parameter) pack(w *worker, forward, backward *kernel.Weights, from, to int) {
	for top := from * kernel.Block; top < to*kernel.Block; top += kernel.Block {
		rows, count := kernel.Matrix{Stride: p.stride()}, min(p.rows-top, kernel.Block)
		if p.trained {
			rows.Data = p.pieces[top/kernel.Block].values
		} else {
			rows.Data = kernel.Grown(&w.spare, count*rows.Stride)
			for i := range count {
				if readRow(rows.Row(i), p.source, top+i, p.width); p.balance != nil {
					w.Multiply(rows.Row(i), rows.Row(i), p.balance.weights)
				}
			}
		}
		if forward != nil {
			w.Pack(forward, rows, top, count)
		}
		if backward != nil {
			w.PackDown(backward, rows, top, count, 0, rows.Stride)
		}
	}
}

func blocks(n int) int { return kernel.Pad(n) / kernel.Block }

// weightWords is the room that loadWeights takes, and the constants.
func (c *compiler) weightWords() (words int64) {
	for _, p := range c.parameters {
		forward, backward := p.packedWords()
		words += int64(forward) + int64(backward)
	}
	for _, v := range c.constants {
		words += int64(v.rows.Count * v.stride)
	}
	return words
}

// loadWeights reads and packs every weight. The packed forms lie in one stretch in the order of
// their use, so that fetching ahead carries on from each to the next.
func (c *compiler) loadWeights() {
	for t, v := range c.constants {
		v.constant = c.evaluate(t)
	}
	var total int
	for _, p := range c.parameters {
		forward, backward := p.packedWords()
		total += forward + backward
	}
	room := kernel.Aligned(total)
	for _, p := range c.parameters {
		if forward, backward := p.packedWords(); forward > 0 {
			if *p.forward = kernel.NewWeights(p.format, p.width, p.rows, room); backward > 0 {
				*p.backward = kernel.NewWeights(p.format, p.rows, p.width, room[len(room)-backward:])
			}
			room = room[forward : len(room)-backward]
		}
	}
	c.eachWith(len(c.parameters), func(w *worker, i int) { c.parameters[i].load(w) })
}

func (p *parameter) load(w *worker) {
	switch {
	case p.isVector && p.trained:
		p.vector = p.pieces[0].values
	case p.isVector:
		p.vector = padded(p.width, 0)
		p.source.Read(p.vector[:p.width], 0)
	case p.forward != nil && !p.compact && p.balance == nil:
		p.pack(w, p.forward, p.backward, 0, blocks(p.rows))
	}
	p.source.Evict()
}

// eachWith shares out n pieces of work between threads, each with a new worker for its scratch memory.
func (o Options) eachWith(n int, work func(w *worker, i int)) { shareOut(o.newWorkers(), n, work) }

func (o Options) newWorkers() []*worker {
	workers := make([]*worker, parallel.Threads(o.Threads))
	for i := range workers {
		workers[i] = &worker{Worker: kernel.Worker{Set: o.Kernels}}
	}
	return workers
}

func shareOut(workers []*worker, n int, work func(w *worker, i int)) {
	var claimed atomic.Int64
	parallel.For(len(workers), len(workers), 1, func(thread, _ int) {
		for i := claimed.Add(1); i <= int64(n); i = claimed.Add(1) {
			work(workers[thread], int(i-1))
		}
	})
}
