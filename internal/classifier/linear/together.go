package linear

import (
	"context"

	"github.com/tameez/tameez/internal/engine/kernel"
	"github.com/tameez/tameez/internal/parallel"
)

// solveTogether gives each pair of a candidate and an output a lane of a block, so that
// trying eight settings costs what one does.
func (p problem) solveTogether(ctx context.Context, candidates []candidate, judge func(candidate)) error {
	x, outputs := p.x, p.fit.Targets.Columns
	pairs := len(candidates) * outputs
	b := newBlock(x, p.Loss, p.Threads)
	valSums := make([]lanes, p.valX.Rows())
	var current candidate
	for first := 0; first < pairs; first += kernel.Width {
		var used []lane
		var emphasis totals
		clear(b.up)
		clear(b.down)
		for l := range min(kernel.Width, pairs-first) {
			c, output := candidates[(first+l)/outputs], (first+l)%outputs
			used, emphasis[l] = append(used, lane{output, float32(c.inherit)}), c.emphasis
			p.Price(p.fit, output, func(r int, yes, no float64) { b.up[r][l], b.down[r][l] = float32(c.c*yes), float32(c.c*no) })
		}
		b.emphasise(emphasis)
		p.startFromPrior(b, used)
		steps, err := b.solve(ctx, p.Tolerance, p.MaxSteps, func(step int) {
			p.Report("fitting", first/kernel.Width*p.MaxSteps+step, parallel.Ranges(pairs, kernel.Width)*p.MaxSteps)
		})
		if err != nil {
			return err
		}

		scaledWeights, intercepts := b.solution()
		p.addPrior(scaledWeights, used)
		p.valX.Times(valSums, scaledWeights, nil)
		for l, lane := range used {
			output := lane.output
			if output == 0 {
				current = p.begin(candidates[(first+l)/outputs])
			}
			intercept := intercepts[l] + lane.inherit*p.prior.Intercepts[output]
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

// lane says what one lane of a block is solving.
type lane struct {
	output  int
	inherit float32
}

// startFromPrior sets a block's margins to the prior's.
func (p problem) startFromPrior(b *block, used []lane) {
	clear(b.byColumn)
	p.addPrior(b.byColumn, used)
	b.x.Times(b.margin, b.byColumn, nil)
	for r, scale := range b.x.RowScale {
		for l, lane := range used {
			b.margin[r][l] = scale*b.margin[r][l] + lane.inherit*p.prior.Intercepts[lane.output]
		}
	}
}

func (p problem) addPrior(scaledWeights []lanes, used []lane) {
	outputs := len(p.prior.Intercepts)
	for feature, scale := range p.x.ColumnScale {
		for l, lane := range used {
			scaledWeights[feature][l] += scale * lane.inherit * p.prior.ByFeature[feature*outputs+lane.output]
		}
	}
}
