package cpu

import (
	"slices"

	"github.com/tameez/tameez/internal/engine/kernel"
	"github.com/tameez/tameez/internal/engine/tensor"
)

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
	r := w.reach(g, term, buckets)
	if rows := r.rows(g, table); term == tensor.QueryProduct {
		w.Product(r.products, rows, g.queries, kernel.Shape{Rows: r.count, Depth: g.size, Columns: g.count})
	} else {
		columns := scratch(&w.attention.table, g.size, r.products.Stride)
		w.Transpose(columns, rows, r.count, g.size)
		w.Product(r.products, g.keys, columns, kernel.Shape{Rows: g.sees, Depth: g.size, Columns: r.count})
	}
	for key := range g.sees {
		scores := g.scores.Row(key)
		for query, bucket := range buckets[g.diagonal(key):][:g.count] {
			scores[query] += *r.product(key, query, bucket)
		}
	}
}

// reach is the rows of a table that a glance's distances reach, and their products with its
// queries (a row for each bucket) or its keys (a row for each key).
type reach struct {
	lowest, count            int
	products                 kernel.Matrix
	byKey, byQuery, byBucket int
}

func (w *worker) reach(g *glance, term tensor.Term, buckets []int) reach {
	r := reach{lowest: slices.Min(buckets)}
	if r.count = slices.Max(buckets) - r.lowest + 1; term == tensor.QueryProduct {
		r.products = scratch(&w.attention.products, r.count, kernel.Block)
		r.byQuery, r.byBucket = 1, r.products.Stride
	} else {
		r.products = scratch(&w.attention.products, g.sees, kernel.Pad(r.count))
		r.byKey, r.byBucket = r.products.Stride, 1
	}
	return r
}

func (r *reach) rows(g *glance, table kernel.Matrix) kernel.Matrix {
	return table.From(r.lowest, g.head*g.size)
}

func (r *reach) product(key, query, bucket int) *float32 {
	return &r.products.Data[key*r.byKey+query*r.byQuery+(bucket-r.lowest)*r.byBucket]
}
