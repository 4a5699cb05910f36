package gbdt

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/tameez/tameez/internal/engine/kernel"
	"github.com/tameez/tameez/internal/model"
)

// drawRows sets how much each training row counts in a round, which is zero if it is left out.
func (b *booster) drawRows(round int) {
	share, weight, top := b.RowShare, float32(1), uint32(math.MaxUint32)
	// At first the gradients say little about a row, so GOSS waits as LightGBM's does.
	if b.GOSS.Top > 0 && round >= int(1/b.Rate) {
		share = b.GOSS.Other / (1 - b.GOSS.Top)
		weight, top = float32(1/share), b.rankRows()
	}
	b.ranges(len(b.counts), func(from, to int) {
		random := rand.NewPCG(b.job.Seed, uint64(round+1)<<32|uint64(from))
		for row := from; row < to; row++ {
			b.counts[row] = weight * float32(bit(random.Uint64()>>32 < uint64(share*(1<<32))))
			if b.sizes != nil && b.sizes[row] >= top {
				b.counts[row] = 1
			}
		}
	})
}

// rankRows measures each row's slopes, and gives the least size among the top share.
func (b *booster) rankRows() uint32 {
	rows, outputs := len(b.counts), b.fit.logits.Columns
	if b.sizes == nil {
		b.sizes = make([]uint32, 3*rows)
	}
	for row := range rows {
		var size float64
		for _, s := range b.slopes[row*outputs:][:outputs] {
			size += math.Abs(float64(s.gradient) * float64(s.hessian))
		}
		b.sizes[row], b.sizes[rows+row] = keyOf(float32(size)), keyOf(float32(size))
	}
	return sortKeys(b.sizes[rows:2*rows], b.sizes[2*rows:])[rows-max(1, int(b.GOSS.Top*float64(rows)))]
}

// drawColumns gives the columns that one tree may use.
func (b *booster) drawColumns() []*column {
	drawn := b.random.Perm(len(b.columns))[:b.drawnOf(len(b.columns))]
	slices.Sort(drawn)
	return model.Pick(b.columns, drawn)
}

func (s Settings) drawnOf(columns int) int {
	return min(columns, max(1, int(math.Round(s.ColumnShare*float64(columns)))))
}

// newRoot rounds the drawn rows' slopes for one output to whole numbers, in units as fine as
// their totals allow. Whole numbers add up the same in any order, and subtract exactly.
func (b *booster) newRoot(output int) *leaf {
	outputs := b.fit.logits.Columns
	gradients, hessians := 1e-30, 1e-30
	for row, count := range b.counts {
		s := b.slopes[row*outputs+output]
		gradients, hessians = gradients+math.Abs(float64(count*s.gradient)), hessians+float64(count*s.hessian)
	}
	b.units = units{(1 << 30) / gradients, (1 << 30) / hessians}

	var total kernel.Sum
	learnt, passed, learning := b.entries[0], b.entries[1], 0
	for row, count := range b.counts {
		s, taken := b.slopes[row*outputs+output], bit(count*b.fit.all[row*outputs+output] > 0)
		sum := kernel.NewSum(int32(math.RoundToEven(float64(count*s.gradient)*b.gradient)), int32(math.Ceil(float64(count*s.hessian)*b.hessian)))
		learnt[learning], passed[row-learning] = kernel.Entry{Sum: sum, Row: uint32(row)}, kernel.Entry{Row: uint32(row)}
		total, learning = total+sum, learning+int(taken)
	}
	for row := len(b.counts); row < len(passed); row++ {
		passed[row-learning] = kernel.Entry{Row: uint32(row)}
	}
	return &leaf{rows: [2][]kernel.Entry{learnt[:learning], passed[:len(passed)-learning]}, sum: total}
}
