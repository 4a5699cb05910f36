package cpu

import (
	"math"
	"slices"

	"github.com/tameez/tameez/internal/engine/kernel"
	"github.com/tameez/tameez/internal/engine/tensor"
)

// attentionScratch is what a worker needs for one head.
type attentionScratch struct {
	queries, scores, mixed, table, products, biases []float32
	buckets                                         []int
}

func scratch(memory *[]float32, rows, stride int) kernel.Matrix {
	return kernel.Matrix{Data: kernel.Grown(memory, (kernel.Pad(rows)+kernel.SpareRows)*stride), Stride: stride}
}

// glance is one head's look from up to a block of queries at the keys of their text. Its scores
// have a row for each key and a column for each query, so softmax needs no sums across a vector.
type glance struct {
	head, size int
	// queries is transposed. keys and values begin at the text's first token and the head's first column.
	queries, keys, values kernel.Matrix
	scores                kernel.Matrix
	// It has count queries, from the given position on, and sees so many keys.
	count, position, sees int
}

func (s *step) attend(op tensor.Attention) {
	s.split, s.units = byHeads, op.Heads
	s.run = func(w *worker, fromHead, toHead int) {
		out := w.matrix(s.out)
		for text := range w.texts.Ends {
			from, to, _ := w.within(s.out.rows, text)
			for head := fromHead; head < toHead; head++ {
				for row := from; row < to; row += kernel.Block {
					g := w.glance(s, &op, text, head, row)
					w.weigh(&g, &op, s.in[3:])
					w.mix(out.From(row, head*g.size), &g)
				}
			}
			for row := from; row < to && fromHead == 0; row++ {
				clear(out.Row(row)[s.out.width:])
			}
		}
	}
}

func (w *worker) glance(s *step, op *tensor.Attention, text, head, row int) glance {
	queries, keys, values := s.in[0], s.in[1], s.in[2]
	start, end := w.texts.Span(text)
	from, to, position := w.within(queries.rows, text)
	g := glance{head: head, size: queries.width / op.Heads, count: min(to-row, kernel.Block), position: position + row - from, sees: end - start}
	if op.Causal {
		g.sees = g.position + g.count
	}
	shared := head / (queries.width / keys.width) * g.size
	g.keys, g.values = w.matrix(keys).From(start, shared), w.matrix(values).From(start, shared)
	g.queries, g.scores = scratch(&w.attention.queries, g.size, kernel.Block), scratch(&w.attention.scores, g.sees, kernel.Block)
	w.Transpose(g.queries, w.matrix(queries).From(row, head*g.size), g.count, g.size)
	return g
}

// weigh fills a glance's scores with the share of each query's attention that each key gets.
func (w *worker) weigh(g *glance, op *tensor.Attention, tables []*value) {
	w.Product(g.scores, g.keys, g.queries, kernel.Shape{Rows: g.sees, Depth: g.size, Columns: g.count})
	for i, term := range op.Terms {
		w.addTerm(g, op, term, w.matrix(tables[i]))
	}
	for key := g.position + 1; op.Causal && key < g.sees; key++ {
		for query := range key - g.position {
			g.scores.Row(key)[query] = -math.MaxFloat32
		}
	}
	w.SoftmaxDown(g.scores, g.sees, g.count, op.Scale)
}

// mix sums the values by their scores.
func (w *worker) mix(dst kernel.Matrix, g *glance) {
	shape := kernel.Shape{Rows: g.count, Depth: g.sees, Columns: g.size, Transposed: true}
	if !w.Overruns(g.size) {
		w.Product(dst, g.scores, g.values, shape)
		return
	}
	mixed := scratch(&w.attention.mixed, g.count, kernel.Pad(g.size))
	w.Product(mixed, g.scores, g.values, shape)
	for row := range g.count {
		copy(dst.From(row, 0).Data, mixed.Row(row)[:g.size])
	}
}

// diagonals lists the bucket of each diagonal of a glance's scores. That of a key and a query
// is at g.diagonal(key) + query.
func (w *worker) diagonals(g *glance, buckets tensor.Buckets) []int {
	list := w.attention.buckets[:0]
	for i := range g.sees + g.count - 1 {
		list = append(list, buckets.At(g.sees-1-g.position-i))
	}
	w.attention.buckets = list
	return list
}

func (g *glance) diagonal(key int) int { return g.sees - 1 - key }

func (w *worker) addTerm(g *glance, op *tensor.Attention, term tensor.Term, table kernel.Matrix) {
	buckets := w.diagonals(g, op.Buckets)
	if term == tensor.HeadBias {
		biases := kernel.Grown(&w.attention.biases, kernel.Pad(g.sees)+kernel.Block)
		for i, bucket := range buckets {
			biases[i] = table.Row(bucket)[g.head] / op.Scale
		}
		for key := range g.sees {
			w.Add(g.scores.Row(key), g.scores.Row(key), biases[g.diagonal(key):])
		}
		return
	}
	// Only the rows of the table that this text reaches are multiplied.
	lowest := slices.Min(buckets)
	reached, rows := slices.Max(buckets)-lowest+1, table.From(lowest, g.head*g.size)
	var products kernel.Matrix
	var byKey, byQuery, byBucket int
	if term == tensor.QueryProduct {
		products = scratch(&w.attention.products, reached, kernel.Block)
		w.Product(products, rows, g.queries, kernel.Shape{Rows: reached, Depth: g.size, Columns: g.count})
		byQuery, byBucket = 1, products.Stride
	} else {
		columns := scratch(&w.attention.table, g.size, kernel.Pad(reached))
		w.Transpose(columns, rows, reached, g.size)
		products = scratch(&w.attention.products, g.sees, columns.Stride)
		w.Product(products, g.keys, columns, kernel.Shape{Rows: g.sees, Depth: g.size, Columns: reached})
		byKey, byBucket = products.Stride, 1
	}
	for key := range g.sees {
		scores := g.scores.Row(key)
		for query, bucket := range buckets[g.diagonal(key):][:g.count] {
			scores[query] += products.Data[key*byKey+query*byQuery+(bucket-lowest)*byBucket]
		}
	}
}
