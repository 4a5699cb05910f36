package explain

import (
	"context"
	"math"

	"github.com/tameez/tameez/internal/encoder/window"
	"github.com/tameez/tameez/internal/model"
)

// mostSteps bounds Options.Samples for IG.
const mostSteps = 1000

// integrate sums the integrated gradients of the tokens onto their words.
func (x explainer) integrate(ctx context.Context, c model.Comment, e *Explanation) (err error) {
	in := window.Integral{
		Score: x.scoreOf, Logits: len(x.model.Calibration), Threads: x.Threads,
		Visit: func(start, end int, weight float64) { share(e.Words, start, end, weight) },
	}
	in.Points, in.Weights = gaussLegendre(x.samples(50, 50, 16))
	e.Base, err = x.model.Integrate(ctx, c, in)
	return err
}

// gaussLegendre gives the rule of so many points for an integral from 0 to 1.
func gaussLegendre(n int) (points, weights []float64) {
	for i := range n {
		root, slope := -math.Cos(math.Pi*(float64(i)+0.75)/(float64(n)+0.5)), 0.0
		for range 6 { // Newton's method on the polynomial
			value, before := 1.0, 0.0
			for k := 1.0; k <= float64(n); k++ {
				value, before = ((2*k-1)*root*value-(k-1)*before)/k, value
			}
			slope = float64(n) * (root*value - before) / (root*root - 1)
			root -= value / slope
		}
		points, weights = append(points, (1+root)/2), append(weights, 1/((1-root*root)*slope*slope))
	}
	return points, weights
}
