package train

import (
	"math"

	"github.com/tameez/tameez/internal/model"
)

// A straight line is often too stiff: one slur settles a comment, while nothing proves one
// clean. So the line's result is bent, by an amount given at each of some evenly spaced logits.
const (
	knots = 9
	// KnotSpacing is the distance between those logits.
	KnotSpacing = 1.5
	// stiffness is what a difference between neighbouring bends costs, in rows' worth of loss.
	stiffness = 6.0
	// steepestFall keeps the bent line rising.
	steepestFall = 0.9 * KnotSpacing
)

// knotAt finds the knot at or below a logit, and how far along it is to the next.
func knotAt(logit float64) (knot int, along float64) {
	position := min(max(logit/KnotSpacing+knots/2, 0), knots-1)
	knot = min(int(position), knots-2)
	return knot, position - float64(knot)
}

func bent(logit float64, bends []float64) float64 {
	if bends == nil || math.IsNaN(logit) {
		return logit
	}
	knot, along := knotAt(logit)
	return logit + (1-along)*bends[knot] + along*bends[knot+1]
}

// fitBends bends one output's line to held-out rows, by damped Newton steps on all knots at once.
func fitBends(line Scaling, logits model.Matrix, held model.Examples, output int) []float64 {
	const rounds = 25
	bends := make([]float64, knots)
	for range rounds {
		var slope, curve [knots]float64
		for k, bend := range bends {
			slope[k], curve[k] = interceptPull*bend, interceptPull
			for _, neighbour := range []int{k - 1, k + 1} {
				if neighbour >= 0 && neighbour < knots {
					slope[k], curve[k] = slope[k]+stiffness*(bend-bends[neighbour]), curve[k]+2*stiffness
				}
			}
		}
		for r := range held.Len() {
			if target := held.Targets.At(r, output); model.Known(target) {
				straight := line.Slope*logits.At(r, output) + line.Intercept
				score := model.Sigmoid(bent(straight, bends))
				miss, spread := held.Weight(r)*(score-target), held.Weight(r)*score*(1-score)
				k, along := knotAt(straight)
				slope[k], slope[k+1] = slope[k]+(1-along)*miss, slope[k+1]+along*miss
				curve[k], curve[k+1] = curve[k]+(1-along)*spread, curve[k+1]+along*spread
			}
		}
		for k := range bends {
			if bends[k] -= min(max(slope[k]/curve[k], -1), 1); k > 0 {
				bends[k] = max(bends[k], bends[k-1]-steepestFall)
			}
		}
	}
	return bends
}
