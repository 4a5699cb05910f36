package gbdt

import (
	"context"
	"math/rand/v2"
	"slices"

	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/parallel"
)

// edgeRows is about the most rows that edges are found from.
const edgeRows = 200_000

// column is one feature in bins. Bin 1 holds the values below edges[0].
type column struct {
	index int
	edges []float32
	// missing says that a training row has no value.
	missing bool
	*strip
	// In a bundle, zeroBin has no code, and the other bins have codes from firstCode.
	zeroBin, firstCode uint8
}

// strip holds a byte for each row: one column's bin, or the code of a bundle.
type strip struct {
	codes []uint8
	// height is above the highest code.
	height int
	bundle bool
}

// lastBin holds the highest values.
func (c *column) lastBin() int { return len(c.edges) + 1 }

// newColumns bins the training rows, and after them the validation rows, which so pass down each
// tree as it grows. It leaves out the columns that cannot be split.
func newColumns(ctx context.Context, job model.Job, bins int, fit, val model.Vectors) ([]*column, error) {
	var sample []int
	random := rand.New(rand.NewPCG(job.Seed, 0))
	for row := range fit.Rows() {
		if random.IntN(fit.Rows()) < edgeRows {
			sample = append(sample, row)
		}
	}
	columns := make([]*column, fit.Width)
	parallel.For(job.Threads, fit.Width, lanes, func(from, to int) {
		if ctx.Err() != nil {
			return
		}
		group := columns[from:to]
		for i, edges := range edgesOf(fit, sample, from, to, bins) {
			codes := make([]uint8, paddedRows(fit.Rows()+val.Rows()))
			group[i] = &column{index: from + i, edges: edges, strip: &strip{codes: codes, height: len(edges) + 2}}
		}
		fill(group, fit, 0)
		fill(group, val, fit.Rows())
		for _, c := range group {
			c.missing = slices.Contains(c.codes[:fit.Rows()], missingBin)
		}
	})
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(columns, func(c *column) bool { return len(c.edges) == 0 && !c.missing }), nil
}

// edgesOf takes a range of columns together, as they share each row's cache line.
func edgesOf(x model.Vectors, sample []int, from, to, bins int) [][]float32 {
	keys, counts := make([]uint32, (to-from+1)*len(sample)), make([]int, to-from)
	for _, row := range sample {
		for i, value := range x.Row(row)[from:to] {
			if value == value {
				keys[i*len(sample)+counts[i]] = keyOf(value)
				counts[i]++
			}
		}
	}
	edges, spare := make([][]float32, to-from), keys[(to-from)*len(sample):]
	for i, count := range counts {
		edges[i] = findEdges(sortKeys(keys[i*len(sample):][:count], spare), bins)
	}
	return edges
}

// fill bins rows of neighbouring columns, from a place in their strips.
func fill(group []*column, x model.Vectors, at int) {
	var rulers [lanes]ruler
	for i, c := range group {
		rulers[i].set(c.edges)
	}
	const tile = 64
	for from := 0; from < x.Rows(); from += tile {
		for i, c := range group {
			r, values, codes := &rulers[i], x.Data[from*x.Width+c.index:], c.codes[at+from:at+min(from+tile, x.Rows())]
			for row := range codes {
				codes[row] = r.bin(values[row*x.Width])
			}
		}
	}
}
