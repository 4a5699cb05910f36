package linear

import (
	"sync"

	"github.com/tameez/tameez/internal/engine/kernel"
	"github.com/tameez/tameez/internal/engine/sparse"
)

// product multiplies a matrix with eight vectors at once, as a sparse.Product does.
type product interface {
	Rows() int
	Columns() int
	Times(byRow, byColumn, scale []lanes)
	TransposeTimes(byColumn, byRow, scale []lanes)
}

// matrix is the features as conjugate gradients see them.
type matrix struct {
	product
	RowScale, ColumnScale []float32
	// interceptFreedom is the squared length of the intercept's column: enough to leave the
	// intercept all but unregularised, and too little to slow the steps.
	interceptFreedom float64
	// standardised says that the columns are no counts, and are regularised alike.
	standardised bool
	// flagged is the product, if that has flags.
	flagged *flagged
}

func sparseMatrix(x sparse.Matrix) matrix {
	return matrix{product: x.Product, RowScale: x.RowScale, ColumnScale: x.ColumnScale, interceptFreedom: 500}
}

const (
	// widestVector is the most values that a kernel takes at once.
	widestVector = 16
	// stripRows is how many dense rows are multiplied at a time, and stay in cache meanwhile.
	stripRows = 96
)

func padColumns(columns int) int { return (columns + widestVector - 1) / widestVector * widestVector }

// scratch is one goroutine's kernels and their room.
type scratch struct {
	kernel.Worker
	right, sums []float32
}

var scratches sync.Pool

// borrow gives a scratch, to be put back in scratches.
func borrow() *scratch {
	if s, ok := scratches.Get().(*scratch); ok {
		return s
	}
	set, err := kernel.Default()
	if err != nil { // training reports it, and a score need not fail for it
		set = kernel.Runnable()[0]
	}
	return &scratch{Worker: kernel.Worker{Set: set}}
}

// times gives a product that is valid until the next.
func (s *scratch) times(a, b kernel.Matrix, shape kernel.Shape) kernel.Matrix {
	stride := padColumns(shape.Columns)
	sums := kernel.Matrix{Data: kernel.Grown(&s.sums, shape.Rows*stride), Stride: stride}
	s.Product(sums, a, b, shape)
	return sums
}
