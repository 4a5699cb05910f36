package linear

import (
	"context"

	"github.com/tameez/tameez/internal/engine/kernel"
	"github.com/tameez/tameez/internal/parallel"
)

// solveTogether gives each pair of a candidate and an output a lane of a block, so that
// trying eight settings costs what one does.
func (p problem) solveTogether(ctx context.Context, candidates []candidate, judge func(candidate)) error {
	x, outputs := p.fit.X, p.fit.Targets.Columns
	pairs := len(candidates) * outputs
	b := newBlock(x, p.Threads)
	valSums := make([]lanes, p.valX.Rows())
	var current candidate
	for first := 0; first < pairs; first += kernel.Width {
		var laneOutputs []int
		var emphasis totals
		clear(b.up)
		clear(b.down)
		for l := range min(kernel.Width, pairs-first) {
			c, output := candidates[(first+l)/outputs], (first+l)%outputs
			laneOutputs, emphasis[l] = append(laneOutputs, output), c.emphasis
			p.costs(output, func(r int, yes, no float64) { b.up[r][l], b.down[r][l] = float32(c.c*yes), float32(c.c*no) })
		}
		b.emphasise(emphasis)
		p.startFromPrior(b, laneOutputs)
		steps, err := b.solve(ctx, p.Tolerance, p.MaxSteps, func(step int) {
			p.Report("fitting", first/kernel.Width*p.MaxSteps+step, parallel.Ranges(pairs, kernel.Width)*p.MaxSteps)
		})
		if err != nil {
			return err
		}

		scaledWeights, intercepts := b.solution()
		p.addPrior(scaledWeights, laneOutputs)
		p.valX.Times(valSums, scaledWeights, nil)
		for l, output := range laneOutputs {
			if output == 0 {
				current = p.begin(candidates[(first+l)/outputs])
			}
			intercept := intercepts[l] + p.prior.Intercepts[output]
			current.steps, current.Intercepts[output] = max(current.steps, steps), intercept
			for feature, scale := range x.ColumnScale {
				current.ByFeature[feature*outputs+output] = scaledWeights[feature][l] / scale
			}
			for r, scale := range p.valX.RowScale {
				current.valLogits.Row(r)[output] = float64(scale*valSums[r][l] + intercept)
			}
			if output == outputs-1 {
				judge(current)
			}
		}
	}
	return nil
}

// startFromPrior sets a block's margins to the prior's.
func (p problem) startFromPrior(b *block, laneOutputs []int) {
	clear(b.byColumn)
	p.addPrior(b.byColumn, laneOutputs)
	b.x.Times(b.margin, b.byColumn, nil)
	for r, scale := range b.x.RowScale {
		for l, output := range laneOutputs {
			b.margin[r][l] = scale*b.margin[r][l] + p.prior.Intercepts[output]
		}
	}
}

func (p problem) addPrior(scaledWeights []lanes, laneOutputs []int) {
	outputs := len(p.prior.Intercepts)
	for feature, scale := range p.fit.X.ColumnScale {
		for l, output := range laneOutputs {
			scaledWeights[feature][l] += scale * p.prior.ByFeature[feature*outputs+output]
		}
	}
}
