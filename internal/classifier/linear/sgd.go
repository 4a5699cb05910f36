package linear

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/tameez/tameez/internal/parallel"
)

// descend fits each candidate and output by stochastic gradient descent on the hinge loss.
func (p problem) descend(ctx context.Context, fit, val *Data, candidates []candidate, judge func(candidate)) error {
	outputs := p.fit.Targets.Columns
	for i, c := range candidates {
		p.Report("fitting", i, len(candidates))
		c = p.begin(c)
		epochs := make([]int, outputs)
		parallel.For(p.Threads, outputs, 1, func(output, _ int) {
			d := &descent{weights: make([]float64, p.x.Columns()), shrink: 1, intercept: c.inherit * float64(p.prior.Intercepts[output])}
			for feature := range d.weights {
				d.weights[feature] = c.inherit * float64(p.prior.ByFeature[feature*outputs+output])
			}
			epochs[output] = d.run(ctx, p, fit, output, c.c)
			for feature, weight := range d.weights {
				c.ByFeature[feature*outputs+output] = float32(d.shrink * weight)
			}
			c.Intercepts[output] = float32(d.intercept)
			for r := range val.X.Rows() {
				c.valLogits.Row(r)[output] = d.margin(val, r)
			}
		})
		if err := ctx.Err(); err != nil {
			return err
		}
		c.steps = slices.Max(epochs)
		judge(c)
	}
	return nil
}

// descent is one output's classifier. Its true weights are shrink times weights, so
// that decay costs one multiplication.
type descent struct {
	weights           []float64
	shrink, intercept float64
	columns           []uint32 // of the row that margin last saw
}

func (d *descent) margin(data *Data, r int) float64 {
	x := &data.X
	d.columns = x.AppendRow(d.columns[:0], r)
	sum := 0.0
	for _, column := range d.columns {
		sum += d.weights[column] * float64(x.ColumnScale[column])
	}
	margin := d.shrink*sum*float64(x.RowScale[r]) + d.intercept
	for _, flag := range data.Flags.of(r) {
		margin += d.shrink * d.weights[x.Columns()+int(flag)]
	}
	return margin
}

// run follows Bottou's schedule, and stops after five epochs without a gain in the loss.
func (d *descent) run(ctx context.Context, p problem, fit *Data, output int, c float64) (epochs int) {
	const (
		patience      = 5
		firstRate     = 1.0
		interceptRate = 0.01 // every row moves the intercept, but few move a weight
	)
	type row struct {
		number  int
		yes, no float64
	}
	var rows []row
	x := &fit.X
	p.Price(p.fit, output, func(r int, yes, no float64) { rows = append(rows, row{r, yes, no}) })
	random := rand.New(rand.NewPCG(p.Seed, uint64(output)))
	decay := 1 / (c * float64(len(rows)))
	clock := 1 + 1/(firstRate*decay)
	bestLoss, stalled := math.Inf(1), 0
	for ; epochs < p.MaxSteps && stalled < patience && ctx.Err() == nil; epochs++ {
		random.Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
		loss := 0.0
		for _, r := range rows {
			margin, pull := d.margin(fit, r.number), 0.0
			if margin < 1 {
				pull, loss = r.yes, loss+r.yes*(1-margin)
			}
			if margin > -1 {
				pull, loss = pull-r.no, loss+r.no*(1+margin)
			}
			rate := 1 / (decay * clock)
			d.shrink *= 1 - rate*decay
			d.intercept += interceptRate * rate * pull
			for _, column := range d.columns {
				d.weights[column] += rate * pull * float64(x.RowScale[r.number]*x.ColumnScale[column]) / d.shrink
			}
			for _, flag := range fit.Flags.of(r.number) {
				d.weights[x.Columns()+int(flag)] += rate * pull * fit.Flags.Weight * fit.Flags.Weight / d.shrink
			}
			clock++
		}
		if loss /= float64(len(rows)); loss > bestLoss-p.Tolerance {
			stalled++
		} else {
			stalled = 0
		}
		bestLoss = min(bestLoss, loss)
	}
	return epochs
}
