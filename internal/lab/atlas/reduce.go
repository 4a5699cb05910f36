package atlas

import (
	"context"

	"github.com/tameez/tameez/internal/engine/kernel"
	"github.com/tameez/tameez/internal/engine/sparse"
	"github.com/tameez/tameez/internal/lab/atlas/subspace"
	"github.com/tameez/tameez/internal/model"
)

// reduce projects the rows of a sparse matrix on its strongest directions, as latent semantic analysis does.
func reduce(ctx context.Context, kernels *kernel.Set, x *sparse.Matrix) (model.Vectors, error) {
	const width, rounds = 64, 3
	reduced := model.NewVectors(x.Rows(), width)
	if x.Columns() == 0 {
		return reduced, nil
	}
	byRow, byColumn := subspace.Start(width, x.Rows()), subspace.Zeros(width, x.Columns())
	for round := range rounds {
		if err := ctx.Err(); err != nil {
			return reduced, err
		}
		subspace.Orthonormalise(kernels, byRow)
		multiply(byColumn, byRow, x.ColumnScale, x.RowScale, x.TransposeTimes)
		if round == rounds-1 {
			subspace.Orthonormalise(kernels, byColumn)
		}
		multiply(byRow, byColumn, x.RowScale, x.ColumnScale, x.Times)
	}
	for r := range x.Rows() {
		for i := range width {
			reduced.Row(r)[i] = byRow.Row(i)[r]
		}
	}
	return reduced, nil
}

// multiply takes each vector of src through a scaled product, as many at a time as there are lanes.
func multiply(dst, src model.Vectors, dstScale, srcScale []float32, times func(dst, src, scale []kernel.Lanes)) {
	in, out := make([]kernel.Lanes, len(srcScale)), make([]kernel.Lanes, len(dstScale))
	for first := 0; first < src.Rows(); first += kernel.Width {
		for lane := range kernel.Width {
			for i, value := range src.Row(first + lane)[:len(in)] {
				in[i][lane] = value * srcScale[i]
			}
		}
		times(out, in, nil)
		for lane := range kernel.Width {
			row := dst.Row(first + lane)
			for i, scale := range dstScale {
				row[i] = out[i][lane] * scale
			}
		}
	}
}
