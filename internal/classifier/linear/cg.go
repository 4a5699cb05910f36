package linear

import (
	"context"
	"math"

	"github.com/tameez/tameez/internal/engine/kernel"
	"github.com/tameez/tameez/internal/parallel"
)

type (
	lanes = kernel.Lanes
	// totals holds a sum over rows for each lane.
	totals [kernel.Width]float64
)

var ones = lanes{1, 1, 1, 1, 1, 1, 1, 1}

// block solves eight problems on one matrix X at once. Each minimises
//
//	½‖w‖² + Σᵢ upᵢ·max(0, 1−mᵢ)² + downᵢ·max(0, 1+mᵢ)²,  with margins m = m₀ + Xw,
//
// or the same with the logistic loss, upᵢ·log(1+e⁻ᵐ) + downᵢ·log(1+eᵐ),
// by conjugate gradients with an exact line search. The best w is a mix of the rows,
// Xᵀα, so every vector is kept by row, beside its product with K = XXᵀ: there are far
// fewer rows than features, and a step needs one pass over X and one over Xᵀ.
// X's columns are scaled lane by lane, and centred.
type block struct {
	x       matrix
	threads int
	// The problems: what each row costs as a positive and as a negative, and the
	// square of each column's scale.
	up, down, squaredScale []lanes

	alpha, margin         []lanes
	gradient, kGradient   []lanes
	direction, kDirection []lanes
	scaled, byColumn      []lanes
	firstIntercept        lanes
	// lean is the tanh of half of each margin: its sigmoid, from -1 to 1.
	// Only a block with the logistic loss has it.
	lean []lanes
}

func newBlock(x matrix, loss string, threads int) *block {
	b := &block{x: x, threads: threads}
	for _, v := range []*[]lanes{&b.up, &b.down, &b.alpha, &b.margin, &b.gradient, &b.kGradient, &b.direction, &b.kDirection, &b.scaled} {
		*v = make([]lanes, x.Rows())
	}
	b.squaredScale, b.byColumn = make([]lanes, x.Columns()), make([]lanes, x.Columns())
	if loss == Logistic {
		b.lean = make([]lanes, padRows(x.Rows()))
	}
	return b
}

// solve starts from b.margin, and runs until in every lane a step lowers the objective
// by less than tolerance of it.
func (b *block) solve(ctx context.Context, tolerance float64, maxSteps int, progress func(step int)) (steps int, err error) {
	for _, v := range [][]lanes{b.alpha, b.kGradient, b.direction, b.kDirection} {
		clear(v)
	}
	b.centreMargins()
	var previous, recentGain totals
	sum, overlap := b.advance(lanes{})
	for done := false; !done && steps < maxSteps; steps++ {
		if err := ctx.Err(); err != nil {
			return steps, err
		}
		progress(steps)
		intercept := b.mixRows(b.gradient, sum, b.kGradient)
		// Near the best point, the objective is half the sum of α's sizes.
		squared, objective := b.overRows(func(r int, squared, objective *totals) {
			gradient, product, scale := &b.gradient[r], &b.kGradient[r], b.x.RowScale[r]
			for l := range product {
				product[l] = scale*product[l] + intercept[l]
				squared[l] += float64(gradient[l] * product[l])
				objective[l] += math.Abs(float64(b.alpha[r][l])) / 2
			}
		})
		if b.lean != nil {
			objective = b.logisticSize()
		}
		var momentum lanes
		for l := range momentum {
			if previous[l] > 0 { // Polak and Ribière's rule
				momentum[l] = float32(max(0, (squared[l]-overlap[l])/previous[l]))
			}
		}
		step := b.lineSearch(momentum)
		sum, overlap = b.advance(step)
		previous, done = squared, true
		for l := range step {
			gain := float64(step[l]) * squared[l] / 2
			recentGain[l] = (recentGain[l] + gain) / 2 // single steps gain unevenly
			done = done && recentGain[l] <= tolerance*objective[l]
		}
	}
	return steps, nil
}

// centreMargins moves the intercept to about where it would be with no other weights.
func (b *block) centreMargins() {
	if b.lean != nil {
		b.centreLogistic()
		return
	}
	slope, curve := b.overRows(func(r int, slope, curve *totals) {
		for l, margin := range &b.margin[r] {
			first, second := hinge(margin, b.up[r][l], b.down[r][l])
			slope[l], curve[l] = slope[l]+float64(first), curve[l]+float64(second)
		}
	})
	for l := range b.firstIntercept {
		b.firstIntercept[l] = float32(-slope[l] / max(curve[l], tiny))
		for r := range b.margin {
			b.margin[r][l] += b.firstIntercept[l]
		}
	}
}

// tiny keeps an unused lane from dividing by zero.
const tiny = 1e-20

// advance takes a step and works out the gradient there. It returns the gradient's sum,
// and its inner product with the gradient before.
func (b *block) advance(step lanes) (sum, overlap totals) {
	if b.lean != nil {
		return b.advanceLogistic(step)
	}
	return b.overRows(func(r int, sum, overlap *totals) {
		alpha, margin, up, down := &b.alpha[r], &b.margin[r], &b.up[r], &b.down[r]
		direction, kDirection, gradient, kGradient := &b.direction[r], &b.kDirection[r], &b.gradient[r], &b.kGradient[r]
		for l, by := range &step {
			alpha[l] += by * direction[l]
			margin[l] += by * kDirection[l]
			slope, _ := hinge(margin[l], up[l], down[l])
			gradient[l] = alpha[l] + slope
			sum[l] += float64(gradient[l])
			overlap[l] += float64(gradient[l] * kGradient[l])
		}
	})
}

// mixRows makes a classifier of the rows, mixed in shares that add up to sum. It leaves its
// weights, times the columns' scales, in b.byColumn, and each row's sum of those in rowSums.
//
// The mean row is taken off every row. It is by far the strongest direction in text, and
// would slow every step; the intercept, with a column of its own, does its job.
func (b *block) mixRows(shares []lanes, sum totals, rowSums []lanes) (intercept lanes) {
	rows := float64(len(shares))
	var mean lanes
	for l := range mean {
		mean[l] = float32(sum[l] / rows)
	}
	b.overRows(func(r int, _, _ *totals) {
		share, scaled, scale := &shares[r], &b.scaled[r], b.x.RowScale[r]
		for l := range scaled {
			scaled[l] = scale * (share[l] - mean[l])
		}
	})
	b.x.TransposeTimes(b.byColumn, b.scaled, b.squaredScale)
	b.x.Times(rowSums, b.byColumn, nil)
	margins, _ := b.overRows(func(r int, total, _ *totals) {
		for l, rowSum := range &rowSums[r] {
			total[l] += float64(b.x.RowScale[r] * rowSum)
		}
	})
	for l := range intercept {
		intercept[l] = float32((b.x.interceptFreedom*sum[l] - margins[l]) / rows)
	}
	return intercept
}

// lineSearch turns the direction and finds how far to go along it, by Newton's method.
func (b *block) lineSearch(momentum lanes) (step lanes) {
	penaltySlope, penaltyCurve := b.overRows(func(r int, slope, curve *totals) {
		direction, product := &b.direction[r], &b.kDirection[r]
		for l, keep := range &momentum {
			direction[l] = keep*direction[l] - b.gradient[r][l]
			product[l] = keep*product[l] - b.kGradient[r][l]
			slope[l] += float64(b.alpha[r][l] * product[l])
			curve[l] += float64(direction[l] * product[l])
		}
	})
	if b.lean != nil {
		return b.searchLogistic(penaltySlope, penaltyCurve)
	}
	const newtonSteps = 2 // the loss is piecewise quadratic, so the second is all but exact
	for range newtonSteps {
		lossSlope, lossCurve := b.overRows(func(r int, slope, curve *totals) {
			for l, along := range &b.kDirection[r] {
				first, second := hinge(b.margin[r][l]+step[l]*along, b.up[r][l], b.down[r][l])
				slope[l] += float64(first * along)
				curve[l] += float64(second * along * along)
			}
		})
		for l := range step {
			if curve := penaltyCurve[l] + lossCurve[l]; curve > 0 {
				step[l] -= float32((penaltySlope[l] + float64(step[l])*penaltyCurve[l] + lossSlope[l]) / curve)
			}
		}
	}
	return step
}

// hinge gives the first and second derivative of one row's loss.
func hinge(margin, up, down float32) (slope, curve float32) {
	up, down = whereNegative(margin-1, up), whereNegative(-1-margin, down)
	return 2 * (up*(margin-1) + down*(margin+1)), 2 * (up + down)
}

// whereNegative is value if test is negative and otherwise zero, without a branch to mispredict.
func whereNegative(test, value float32) float32 {
	return math.Float32frombits(math.Float32bits(value) & uint32(int32(math.Float32bits(test))>>31))
}

// overRows gathers two sums over all rows, in an order that does not depend on the threads.
func (b *block) overRows(visit func(r int, first, second *totals)) (first, second totals) {
	const grain = 2048
	partial := make([][2]totals, parallel.Ranges(b.x.Rows(), grain))
	parallel.For(b.threads, b.x.Rows(), grain, func(from, to int) {
		sums := &partial[from/grain]
		for r := from; r < to; r++ {
			visit(r, &sums[0], &sums[1])
		}
	})
	for _, sums := range partial {
		for l := range first {
			first[l] += sums[0][l]
			second[l] += sums[1][l]
		}
	}
	return first, second
}

// solution gives the weights, times the columns' scales, and the intercepts.
// The weights are valid until the next solve.
func (b *block) solution() (weights []lanes, intercepts lanes) {
	sum, _ := b.overRows(func(r int, sum, _ *totals) {
		for l, alpha := range &b.alpha[r] {
			sum[l] += float64(alpha)
		}
	})
	intercepts = b.mixRows(b.alpha, sum, b.kGradient)
	for l, first := range b.firstIntercept {
		intercepts[l] += first
	}
	return b.byColumn, intercepts
}
