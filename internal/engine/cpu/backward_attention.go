package cpu

import (
	"github.com/tameez/tameez/internal/engine/kernel"
	"github.com/tameez/tameez/internal/engine/tensor"
)

// attentionBackward gives a gradient for each input of an attention step. It works the scores out
// again, which costs less than fetching them would.
func attentionBackward(forward *step, op tensor.Attention, dy *value) *step {
	queries, keys := forward.in[0], forward.in[1]
	s := newStep(queries, append([]*value{dy}, forward.in...)...)
	for _, in := range forward.in[1:] {
		s.also = append(s.also, newStep(in).out)
	}
	// A unit is a head of the keys, with all the heads of the queries that share it.
	sharing, results := queries.width/keys.width, s.results()
	s.split, s.units = byUnits, op.Heads/sharing
	s.run = func(w *worker, from, to int) {
		for _, v := range results {
			if w.clearColumns(v, v.width/s.units*from, v.width/s.units*to); from == 0 {
				w.clearColumns(v, v.width, v.stride)
			}
		}
		w.eachGlance(forward, &op, from*sharing, to*sharing, func(g *glance) {
			b := glanceBack{glance: g, queryRows: g.byQuery(w.matrix(queries)), toQueries: g.byQuery(w.matrix(s.out)), toKeys: g.byKey(w.matrix(s.also[0]))}
			b.slopes = w.scoreSlopes(g, &op, g.byQuery(w.matrix(dy)), g.byKey(w.matrix(s.also[1])))
			w.exactProduct(b.toQueries, b.slopes, g.keys, g.adding(g.count, g.sees, true))
			w.exactProduct(b.toKeys, b.slopes, b.queryRows, g.adding(g.sees, g.count, false))
			for i, term := range op.Terms {
				w.termBackward(&b, &op, term, w.matrix(forward.in[3+i]), w.matrix(s.also[2+i]))
			}
		})
	}
	return s
}

// glanceBack is a glance on its way back. slopes is the gradient of its unscaled scores.
type glanceBack struct {
	*glance
	queryRows, slopes, toQueries, toKeys kernel.Matrix
}

// adding is the shape of a product that is added to one head's columns.
func (g *glance) adding(rows, depth int, transposed bool) kernel.Shape {
	return kernel.Shape{Rows: rows, Depth: depth, Columns: g.size, Transposed: transposed, Add: true}
}

// scoreSlopes takes dy back through the mixing of the values, dropout and softmax.
func (w *worker) scoreSlopes(g *glance, op *tensor.Attention, dy, toValues kernel.Matrix) kernel.Matrix {
	slopes, turned := scratch(&w.attention.slopes, g.sees, kernel.Block), scratch(&w.attention.turned, g.size, kernel.Block)
	w.Transpose(turned, dy, g.count, g.size)
	w.Product(slopes, g.values, turned, kernel.Shape{Rows: g.sees, Depth: g.size, Columns: g.count})
	kept, all := g.scores, g.allScores(slopes)
	if op.Dropout > 0 {
		kept = scratch(&w.attention.dropped, g.sees, kernel.Block)
		w.Dropout(g.allScores(kept), g.allScores(g.scores), op.Dropout, g.seed)
	}
	w.exactProduct(toValues, kept, dy, g.adding(g.sees, g.count, false))

	w.Multiply(all, all, g.allScores(kept))
	sums, product := turned.Row(0), turned.Row(1)
	clear(sums)
	for key := range g.sees {
		w.AddScaled(sums, sums, slopes.Row(key), -op.Scale)
	}
	for key := range g.sees {
		w.Multiply(product, sums, g.scores.Row(key))
		w.AddScaled(slopes.Row(key), product, slopes.Row(key), op.Scale)
	}
	return slopes
}

func (w *worker) termBackward(b *glanceBack, op *tensor.Attention, term tensor.Term, table, toTable kernel.Matrix) {
	buckets := w.diagonals(b.glance, op.Buckets)
	if term == tensor.HeadBias {
		for key := range b.sees {
			for query, bucket := range buckets[b.diagonal(key):][:b.count] {
				toTable.Row(bucket)[b.head] += b.slopes.Row(key)[query] / op.Scale
			}
		}
		return
	}
	r := w.reach(b.glance, term, buckets)
	clear(r.products.Data)
	for key := range b.sees {
		for query, bucket := range buckets[b.diagonal(key):][:b.count] {
			*r.product(key, query, bucket) += b.slopes.Row(key)[query]
		}
	}
	rows, toRows, count, byQuery := b.keys, b.toKeys, b.sees, term == tensor.QueryProduct
	if byQuery {
		rows, toRows, count = b.queryRows, b.toQueries, b.count
	}
	w.exactProduct(toRows, r.products, r.rows(b.glance, table), b.adding(count, r.count, byQuery))
	w.exactProduct(r.rows(b.glance, toTable), r.products, rows, b.adding(r.count, count, !byQuery))
}
