package sparse

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tameez/tameez/internal/engine/kernel"
)

func randomPattern(random *rand.Rand, rows, columns, longest int) (p Pattern) {
	for range rows {
		for range random.IntN(longest + 1) {
			p.Add(random.Uint32N(uint32(columns)))
		}
		p.EndRow()
	}
	return p
}

// Small whole numbers add exactly, so the order of the sums does not matter.
func wholeLanes(random *rand.Rand, n int) []kernel.Lanes {
	all := make([]kernel.Lanes, n)
	for i := range n * kernel.Width {
		all[i/kernel.Width][i%kernel.Width] = float32(random.IntN(7) - 3)
	}
	return all
}

func TestProductsMatchTheMatrixMultipliedOut(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, rows := range []int{0, 1, 30_000} { // the last is shared out in several tasks
		const parts, columns = 20_000, 500
		p := NewProduct(randomPattern(random, rows, parts, 8), randomPattern(random, parts, columns, 8), columns, 2)
		byColumn, byRow := wholeLanes(random, columns), wholeLanes(random, rows)
		rowScale, columnScale := wholeLanes(random, rows), wholeLanes(random, columns)
		wantRows, wantColumns := make([]kernel.Lanes, rows), make([]kernel.Lanes, columns)
		for r := range rows {
			for _, c := range p.AppendRow(nil, r) {
				for l := range kernel.Width {
					wantRows[r][l] += byColumn[c][l] * rowScale[r][l]
					wantColumns[c][l] += byRow[r][l] * columnScale[c][l]
				}
			}
		}
		gotRows, gotColumns := wholeLanes(random, rows), wholeLanes(random, columns)
		p.Times(gotRows, byColumn, rowScale)
		p.TransposeTimes(gotColumns, byRow, columnScale)
		if !slices.Equal(gotRows, wantRows) || !slices.Equal(gotColumns, wantColumns) {
			t.Errorf("with %d rows a product is wrong", rows)
		}
	}
}

func TestRenumberAndSelect(t *testing.T) {
	var p Pattern
	for _, row := range [][]uint32{{0, 1, 2}, {1}, {2, 2}} {
		for _, column := range row {
			p.Add(column)
		}
		p.EndRow()
	}
	p.Renumber([]uint32{7, Dropped, 5})
	got := p.Select([]uint32{2, 1, 0})
	for r, want := range [][]uint32{{5, 5}, {}, {7, 5}} {
		if !slices.Equal(got.Row(r), want) {
			t.Errorf("row %d is %v, want %v", r, got.Row(r), want)
		}
	}
}
