package cpu

import (
	"math"

	"github.com/tameez/tameez/internal/engine/kernel"
	"github.com/tameez/tameez/internal/engine/tensor"
)

// attentionScratch is what a worker needs for one head.
type attentionScratch struct {
	glance                                          glance
	queries, scores, exact, table, products, biases []float32
	buckets                                         []int
	// These are for gradients.
	dropped, slopes, turned []float32
}

func scratch(memory *[]float32, rows, stride int) kernel.Matrix {
	return kernel.Matrix{Data: kernel.Grown(memory, (kernel.Pad(rows)+kernel.SpareRows)*stride), Stride: stride}
}

// glance is one head's look from up to a block of queries at the keys of their text. Its scores
// have a row for each key and a column for each query, so softmax needs no sums across a vector.
type glance struct {
	head, size int
	// It has count queries from the given row on, the first of them at position in the text.
	row, count, position int
	// It sees so many keys from the row start on. Their head begins at the column shared.
	start, sees, shared int
	// queries is transposed.
	queries, keys, values, scores kernel.Matrix
	seed                          uint64
}

// byQuery and byKey find a glance's part of a matrix with a row for each query, or each key.
func (g *glance) byQuery(m kernel.Matrix) kernel.Matrix { return m.From(g.row, g.head*g.size) }
func (g *glance) byKey(m kernel.Matrix) kernel.Matrix   { return m.From(g.start, g.shared) }

func (g *glance) allScores(m kernel.Matrix) []float32 { return m.Data[:g.sees*m.Stride] }

func (s *step) attend(op tensor.Attention) {
	s.split, s.units = byUnits, op.Heads
	s.run = func(w *worker, from, to int) {
		out := w.matrix(s.out)
		w.eachGlance(s, &op, from, to, func(g *glance) {
			if op.Dropout > 0 {
				w.Dropout(g.allScores(g.scores), g.allScores(g.scores), op.Dropout, g.seed)
			}
			w.exactProduct(g.byQuery(out), g.scores, g.values, kernel.Shape{Rows: g.count, Depth: g.sees, Columns: g.size, Transposed: true})
		})
		if from == 0 {
			w.clearColumns(s.out, s.out.width, s.out.stride)
		}
	}
}

func (w *worker) clearColumns(v *value, from, to int) {
	for row := 0; row < w.count(v.rows) && from < to; row++ {
		clear(w.matrix(v).Row(row)[from:to])
	}
}

// eachGlance hands over each glance of a range of an attention step's heads, with its scores weighed.
func (w *worker) eachGlance(s *step, op *tensor.Attention, fromHead, toHead int, use func(*glance)) {
	g := &w.attention.glance
	for text := range w.texts.Ends {
		from, to, _ := w.within(s.out.rows, text)
		for head := fromHead; head < toHead; head++ {
			for row := from; row < to; row += kernel.Block {
				*g = w.glance(s, op, text, head, row)
				w.weigh(g, op, s.in[3:])
				use(g)
			}
		}
	}
}

func (w *worker) glance(s *step, op *tensor.Attention, text, head, row int) glance {
	queries, keys, values := s.in[0], s.in[1], s.in[2]
	start, end := w.texts.Span(text)
	from, to, position := w.within(queries.rows, text)
	g := glance{head: head, size: queries.width / op.Heads, row: row, count: min(to-row, kernel.Block), position: position + row - from, start: start, sees: end - start}
	if op.Causal {
		g.sees = g.position + g.count
	}
	if op.Dropout > 0 {
		g.seed = mix(w.seed, s.number, head, row)
	}
	g.shared = head / (queries.width / keys.width) * g.size
	g.keys, g.values = g.byKey(w.matrix(keys)), g.byKey(w.matrix(values))
	g.queries, g.scores = scratch(&w.attention.queries, g.size, kernel.Block), scratch(&w.attention.scores, g.sees, kernel.Block)
	w.Transpose(g.queries, g.byQuery(w.matrix(queries)), g.count, g.size)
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

// exactProduct is a product that leaves alone the next head's columns.
func (w *worker) exactProduct(dst, a, b kernel.Matrix, shape kernel.Shape) {
	if !w.Overruns(shape.Columns) {
		w.Product(dst, a, b, shape)
		return
	}
	wide := scratch(&w.attention.exact, shape.Rows, kernel.Pad(shape.Columns))
	for row := range shape.Rows {
		copy(wide.Row(row), dst.From(row, 0).Data[:shape.Columns])
	}
	w.Product(wide, a, b, shape)
	for row := range shape.Rows {
		copy(dst.From(row, 0).Data, wide.Row(row)[:shape.Columns])
	}
}
