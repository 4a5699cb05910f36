package linear

import (
	"slices"

	"github.com/tameez/tameez/internal/engine/sparse"
)

// Flags are columns of zeros and ones that follow those of a sparse matrix. They are not scaled
// with its rows, so that one means the same in a short comment as in a long one.
type Flags struct {
	Ones    sparse.Pattern
	Columns int
	// Weight is what they are regularised as if they had been multiplied by.
	Weight float64
}

// of lists the ones of a row.
func (f *Flags) of(row int) []uint32 {
	if f.Columns == 0 {
		return nil
	}
	return f.Ones.Row(row)
}

// flagged is a product with flags beside it. The solver scales whole rows, so the flags are
// divided by those scales beforehand.
type flagged struct {
	counts, flags product
	weight        float32
	undo, byRow   []lanes
}

// withFlags gives x with the flags' columns after its own.
func (x matrix) withFlags(f Flags, threads int) matrix {
	if f.Columns == 0 {
		return x
	}
	var each sparse.Pattern
	for column := range uint32(f.Columns) {
		each.Add(column)
		each.EndRow()
	}
	both := &flagged{counts: x.product, flags: sparse.NewProduct(f.Ones, each, f.Columns, threads), weight: float32(f.Weight),
		undo: make([]lanes, x.Rows()), byRow: make([]lanes, x.Rows())}
	x.RowScale = slices.Clone(x.RowScale)
	for r, scale := range x.RowScale {
		if scale == 0 { // the row has no counts, so any scale will do, and a small one sways emphasise least
			x.RowScale[r] = 1.0 / 1024
		}
		for l := range both.undo[r] {
			both.undo[r][l] = 1 / x.RowScale[r]
		}
	}
	x.product, x.flagged, x.ColumnScale = both, both, slices.Concat(x.ColumnScale, slices.Repeat([]float32{1}, f.Columns))
	return x
}

// counted is the matrix without its flags.
func (x matrix) counted() product {
	if x.flagged != nil {
		return x.flagged.counts
	}
	return x.product
}

func (f *flagged) Rows() int    { return f.counts.Rows() }
func (f *flagged) Columns() int { return f.counts.Columns() + f.flags.Columns() }

func (f *flagged) Times(byRow, byColumn, scale []lanes) {
	f.counts.Times(byRow, byColumn, nil)
	f.flags.Times(f.byRow, byColumn[f.counts.Columns():], f.undo)
	for r := range f.byRow {
		for l, sum := range &f.byRow[r] {
			byRow[r][l] += sum
		}
	}
	multiply(byRow, scale)
}

func (f *flagged) TransposeTimes(byColumn, byRow, scale []lanes) {
	first := f.counts.Columns()
	f.counts.TransposeTimes(byColumn, byRow, scale)
	copy(f.byRow, byRow)
	multiply(f.byRow, f.undo)
	f.flags.TransposeTimes(byColumn[first:], f.byRow, nil)
	if scale != nil {
		multiply(byColumn[first:], scale[first:])
	}
}

// scaleFlags is emphasise for the flags, which only bounds their curvature.
func (b *block) scaleFlags() {
	f := b.x.flagged
	for r := range f.byRow {
		for l := range f.byRow[r] {
			f.byRow[r][l] = b.up[r][l] + b.down[r][l]
		}
	}
	scales, squared := b.squaredScale[f.counts.Columns():], f.weight*f.weight
	bound := float32(5 * b.curvatureBound()) // they are too few to slow the steps much
	f.flags.TransposeTimes(scales, f.byRow, nil)
	for column := range scales {
		for l, cost := range &scales[column] {
			scales[column][l] = squared / (1 + squared*cost/bound)
		}
	}
}
