package linear

import (
	"math"

	"github.com/tameez/tameez/internal/parallel"
)

const (
	// smoothing is the count that every feature starts with on either side.
	smoothing = 0.5
	// leastEvidence keeps a feature that is evenly spread, which may still matter beside others.
	leastEvidence = 0.25
	// mostCurvature bounds how steeply the loss can depend on one column. A feature that common
	// is settled by the data, however it is regularised, and unchecked it slows every step.
	mostCurvature = 10
)

// emphasise sets the columns' scales. Each lane regularises a feature less the more unevenly
// it falls on that lane's yes and no rows, after Wang and Manning's naive-Bayes scaling.
func (b *block) emphasise(power totals) {
	if b.x.standardised {
		for column := range b.squaredScale {
			b.squaredScale[column] = ones
		}
		return
	}
	if b.x.flagged != nil {
		b.scaleFlags()
	}
	columns, bound := b.x.counted().Columns(), b.curvatureBound()
	yes, no := b.byColumn[:columns], b.squaredScale[:columns]
	yesTotal, noTotal := b.count(yes, b.up), b.count(no, b.down)
	curvaturePerUse, _ := b.overRows(func(r int, sum, _ *totals) {
		for l := range sum {
			sum[l] += float64((b.up[r][l]+b.down[r][l])*b.x.RowScale[r]*b.x.RowScale[r]) / float64(b.x.Rows())
		}
	})
	parallel.For(b.threads, len(yes), 4096, func(from, to int) {
		for column := from; column < to; column++ {
			scale := b.x.ColumnScale[column]
			for l, p := range &power {
				evidence := 1.0
				if p > 0 {
					ratio := (float64(yes[column][l]) + smoothing) * noTotal[l] / ((float64(no[column][l]) + smoothing) * yesTotal[l])
					evidence = math.Pow(leastEvidence+math.Abs(math.Log(ratio)), 2*p)
				}
				squared := float64(scale*scale) * evidence
				uses := float64(yes[column][l] + no[column][l])
				b.squaredScale[column][l] = float32(squared / (1 + squared*uses*curvaturePerUse[l]/bound))
			}
		}
	})
}

// curvatureBound is mostCurvature for the block's loss.
func (b *block) curvatureBound() float64 {
	if b.lean != nil { // the logistic loss bends at most an eighth as much as the squared hinge
		return 8 * mostCurvature
	}
	return mostCurvature
}

// count adds up each column over the rows, weighing a row by its cost against the mean cost.
// It returns the smoothed total of those counts.
func (b *block) count(byColumn, costs []lanes) (total totals) {
	all, _ := b.overRows(func(r int, sum, _ *totals) {
		for l := range sum {
			sum[l] += float64(b.up[r][l] + b.down[r][l])
		}
	})
	for l, sum := range all {
		perRow := float32(float64(len(costs)) / max(sum, tiny))
		for r := range costs {
			b.scaled[r][l] = costs[r][l] * perRow
		}
	}
	b.x.counted().TransposeTimes(byColumn, b.scaled, nil)
	for column := range byColumn {
		for l, count := range &byColumn[column] {
			total[l] += float64(count) + smoothing
		}
	}
	return total
}
