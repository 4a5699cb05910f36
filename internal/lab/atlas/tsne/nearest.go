package tsne

import (
	"context"
	"math"
	"slices"
	"sync"

	"github.com/tameez/tameez/internal/engine/kernel"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/parallel"
)

// neighbour is a squared distance above a row's number, so neighbours sort by distance and then by row.
type neighbour uint64

func newNeighbour(squared float32, row int) neighbour {
	return neighbour(math.Float32bits(max(squared, 0)))<<32 | neighbour(row)
}

func (n neighbour) squared() float32 { return math.Float32frombits(uint32(n >> 32)) }
func (n neighbour) row() int         { return int(uint32(n)) }

// nearest finds exactly the k other rows that are nearest to each row, the nearest first.
func nearest(ctx context.Context, kernels *kernel.Set, x model.Vectors, k, threads int) ([][]neighbour, error) {
	const stripRows = 48
	n := x.Rows()
	// Each panel holds a block of rows as its columns, so that it stays in the cache for a whole strip.
	panels, squares := kernel.NewMatrix(kernel.Pad(n)/kernel.Block*x.Width, kernel.Block), make([]float32, n)
	for i := range n {
		_, squares[i], _ = kernels.Products(x.Row(i), x.Row(i))
		for j, value := range x.Row(i) {
			panels.Row(i/kernel.Block*x.Width + j)[i%kernel.Block] = -2 * value
		}
	}
	strips := sync.Pool{New: func() any { return new(kernel.NewMatrix(stripRows, kernel.Pad(n))) }}
	near := make([][]neighbour, n)
	return near, parallel.Try(threads, n, stripRows, func(from, to int) error {
		if err := ctx.Err(); err != nil {
			return err
		}
		w, products := kernel.Worker{Set: kernels}, strips.Get().(*kernel.Matrix)
		defer strips.Put(products)
		for first := 0; first < n; first += kernel.Block {
			w.Product(products.From(0, first), kernel.Matrix{Data: x.Data[from*x.Width:], Stride: x.Width},
				panels.From(first/kernel.Block*x.Width, 0), kernel.Shape{Rows: to - from, Depth: x.Width, Columns: kernel.Block})
		}
		for i := from; i < to; i++ {
			near[i] = least(products.Row(i - from)[:n], squares, i, k)
		}
		return nil
	})
}

// least picks a row's k neighbours, given minus twice its product with every row. It keeps them in a heap, the farthest on top.
func least(products, squares []float32, self, k int) []neighbour {
	heap := slices.Repeat([]neighbour{newNeighbour(math.MaxFloat32, 0)}, k)
	own, bound := squares[self], heap[0].squared()
	for row, product := range products {
		if squared := product + squares[row] + own; squared < bound && row != self {
			replaceTop(heap, newNeighbour(squared, row))
			bound = heap[0].squared()
		}
	}
	slices.Sort(heap)
	return heap
}

func replaceTop(heap []neighbour, entry neighbour) {
	at := 0
	for child := 1; child < len(heap); at, child = child, 2*child+1 {
		if child+1 < len(heap) && heap[child+1] > heap[child] {
			child++
		}
		if heap[child] <= entry {
			break
		}
		heap[at] = heap[child]
	}
	heap[at] = entry
}
