package linear

import (
	"math"
	"unsafe"

	"github.com/tameez/tameez/internal/engine/kernel"
	"github.com/tameez/tameez/internal/parallel"
)

// padRows rounds up to the rows whose lanes fill whole blocks of the kernels.
func padRows(rows int) int { return kernel.Pad(rows*kernel.Width) / kernel.Width }

// flat is the values of some lanes, one after another.
func flat(rows []lanes) []float32 { return unsafe.Slice(&rows[0][0], len(rows)*kernel.Width) }

// leanAt sets b.lean for the margins that are a step along the direction.
func (b *block) leanAt(step lanes) {
	parallel.For(b.threads, len(b.lean), 1024, func(from, to int) {
		for r := from; r < min(to, len(b.margin)); r++ {
			lean, margin, along := &b.lean[r], &b.margin[r], &b.kDirection[r]
			for l, by := range &step {
				lean[l] = (margin[l] + by*along[l]) / 2
			}
		}
		s, values := borrow(), flat(b.lean[from:to])
		s.Tanh(values, values)
		scratches.Put(s)
	})
}

// logistic gives the first and second derivative of one row's loss.
func logistic(lean, up, down float32) (slope, curve float32) {
	chance := (1 + lean) / 2
	return (up+down)*chance - up, (up + down) * chance * (1 - chance)
}

// advanceLogistic is advance for the logistic loss.
func (b *block) advanceLogistic(step lanes) (sum, overlap totals) {
	b.leanAt(step)
	return b.overRows(func(r int, sum, overlap *totals) {
		alpha, margin, lean, up, down := &b.alpha[r], &b.margin[r], &b.lean[r], &b.up[r], &b.down[r]
		direction, kDirection, gradient, kGradient := &b.direction[r], &b.kDirection[r], &b.gradient[r], &b.kGradient[r]
		for l, by := range &step {
			alpha[l] += by * direction[l]
			margin[l] += by * kDirection[l]
			slope, _ := logistic(lean[l], up[l], down[l])
			gradient[l] = alpha[l] + slope
			sum[l] += float64(gradient[l])
			overlap[l] += float64(gradient[l] * kGradient[l])
		}
	})
}

// logisticSize stands for the objective: it is the cost of the mistakes that are to be expected.
// α is no guide here, as with more rows than columns most of it has no effect and is never settled.
func (b *block) logisticSize() totals {
	size, _ := b.overRows(func(r int, size, _ *totals) {
		up, down := &b.up[r], &b.down[r]
		for l, lean := range &b.lean[r] {
			size[l] += float64(up[l]*(1-lean)+down[l]*(1+lean)) / 2
		}
	})
	return size
}

// centreLogistic is centreMargins for the logistic loss: a search along the intercept alone.
func (b *block) centreLogistic() {
	for r := range b.kDirection {
		b.kDirection[r] = ones
	}
	// A faint penalty keeps the intercept finite where all rows agree.
	faint, _ := b.overRows(func(r int, sum, _ *totals) {
		for l := range sum {
			sum[l] += 1e-6 * float64(b.up[r][l]+b.down[r][l])
		}
	})
	b.leanAt(lanes{})
	b.firstIntercept = b.searchLogistic(totals{}, faint)
	for r := range b.margin {
		for l, first := range &b.firstIntercept {
			b.margin[r][l] += first
		}
	}
	clear(b.kDirection)
}

// searchLogistic finds the lowest point along the direction by Newton's method. The loss is flat
// far from zero, where that method leaps too far, so each lane keeps bounds, and halves them then.
// It starts from b.lean at the present margins.
func (b *block) searchLogistic(penaltySlope, penaltyCurve totals) (step lanes) {
	const mostTries, settled = 60, 0.05
	var low, high, lastMove totals
	for l := range low {
		low[l], high[l], lastMove[l] = math.Inf(-1), math.Inf(1), math.Inf(1)
	}
	for try, done := 0, false; !done && try < mostTries; try++ {
		if try > 0 {
			b.leanAt(step)
		}
		lossSlope, lossCurve := b.overRows(func(r int, slope, curve *totals) {
			lean, up, down := &b.lean[r], &b.up[r], &b.down[r]
			for l, along := range &b.kDirection[r] {
				first, second := logistic(lean[l], up[l], down[l])
				slope[l] += float64(first * along)
				curve[l] += float64(second * along * along)
			}
		})
		done = true
		for l := range step {
			at := float64(step[l])
			slope, curve := penaltySlope[l]+at*penaltyCurve[l]+lossSlope[l], penaltyCurve[l]+lossCurve[l]
			if curve <= 0 || lastMove[l] <= settled*math.Abs(at) {
				continue
			}
			if slope < 0 {
				low[l] = at
			} else {
				high[l] = at
			}
			next := at - slope/curve
			if slow := math.Abs(next-at) > lastMove[l]/2; finite(high[l]-low[l]) && (slow || next < low[l] || next > high[l]) {
				next = (low[l] + high[l]) / 2
			}
			step[l], lastMove[l] = float32(next), math.Abs(next-at)
			done = done && lastMove[l] <= settled*math.Abs(next)
		}
	}
	return step
}
