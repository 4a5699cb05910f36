package gbdt

import (
	"bytes"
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
	ruler *ruler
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
	columns, rows := make([]*column, fit.Width), fit.Rows()+val.Rows()
	buffers := make(chan []uint32, parallel.Threads(job.Threads))
	parallel.For(cap(buffers), fit.Width, lanes, func(from, to int) {
		if ctx.Err() != nil {
			return
		}
		var keys []uint32
		select {
		case keys = <-buffers:
		default:
			keys = make([]uint32, (lanes+1)*len(sample))
		}
		for i, edges := range edgesOf(fit, sample, from, to, bins, keys) {
			own := &strip{codes: make([]uint8, paddedRows(rows)), height: len(edges) + 2}
			columns[from+i] = &column{index: from + i, edges: edges, ruler: newRuler(edges), strip: own}
		}
		buffers <- keys
	})
	fill(ctx, job.Threads, columns, fit, 0)
	fill(ctx, job.Threads, columns, val, fit.Rows())
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	for _, c := range columns {
		c.missing = bytes.IndexByte(c.codes[:fit.Rows()], missingBin) >= 0
	}
	return slices.DeleteFunc(columns, func(c *column) bool { return len(c.edges) == 0 && !c.missing }), nil
}

// edgesOf takes a range of columns together, as they share each row's cache line.
func edgesOf(x model.Vectors, sample []int, from, to, bins int, keys []uint32) [][]float32 {
	counts := make([]int, to-from)
	for _, row := range sample {
		for i, value := range x.Row(row)[from:to] {
			if !isMissing(value) {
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

// fill bins rows, from a place in the columns' strips.
func fill(ctx context.Context, threads int, columns []*column, x model.Vectors, at int) {
	parallel.For(threads, x.Rows(), rowGrain, func(first, last int) {
		for from := first; from < last && ctx.Err() == nil; from += tile {
			for _, c := range columns {
				c.ruler.measure(c.codes[at+from:at+min(from+tile, last)], x.Data[from*x.Width+c.index:], x.Width)
			}
		}
	})
}
