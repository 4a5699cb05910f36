package explain

import (
	"context"
	"math"
	"slices"

	"github.com/tameez/tameez/internal/encoder/window"
	"github.com/tameez/tameez/internal/model"
)

// mostSteps bounds Options.Samples for IG.
const mostSteps = 1000

// stretch is the integral over part of the path.
type stretch struct {
	from, to float64
	// start is the score at from, and miss how far the weights are from adding up to its rise.
	start, miss float64
	words       []Word
}

// integrate sums the integrated gradients of the tokens onto their words. A score can leap
// between two steps, so unless the steps are given it halves the worst stretch until the weights add up.
func (x explainer) integrate(ctx context.Context, c model.Comment, e *Explanation) error {
	const tolerance, finerSteps, mostStretches = 0.01, 10, 16
	whole, err := x.integrateOver(ctx, c, e.Words, 0, 1, x.samples(50, 50, finerSteps))
	stretches := []stretch{whole}
	for miss := whole.miss; err == nil && x.Samples == 0 && miss > tolerance && len(stretches) < mostStretches; {
		worst := 0
		for i, s := range stretches {
			if s.miss > stretches[worst].miss {
				worst = i
			}
		}
		old, second := stretches[worst], stretch{}
		middle := (old.from + old.to) / 2
		if stretches[worst], err = x.integrateOver(ctx, c, e.Words, old.from, middle, finerSteps); err == nil {
			second, err = x.integrateOver(ctx, c, e.Words, middle, old.to, finerSteps)
		}
		stretches, miss = append(stretches, second), miss-old.miss+stretches[worst].miss+second.miss
	}
	for _, s := range stretches {
		for i, word := range s.words {
			e.Words[i].Weight += word.Weight
		}
	}
	e.Base = whole.start
	return err
}

func (x explainer) integrateOver(ctx context.Context, c model.Comment, words []Word, from, to float64, steps int) (stretch, error) {
	s, sum := stretch{from: from, to: to, words: slices.Clone(words)}, 0.0
	in := window.Integral{From: from, To: to, Score: x.scoreOf, Logits: len(x.model.Calibration), Threads: x.Threads}
	in.Visit = func(start, end int, weight float64) {
		share(s.words, start, end, weight)
		sum += weight
	}
	in.Points, in.Weights = gaussLegendre(steps)
	ends, err := x.model.Integrate(ctx, c, in)
	s.start, s.miss = ends[0], math.Abs(ends[1]-ends[0]-sum)
	return s, err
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
