package tsne

import (
	"math"

	"github.com/tameez/tameez/internal/parallel"
)

// perplexity is about the number of neighbours that a point heeds.
const perplexity = 30

// linksAtOnce is how many links the assembly takes at a time.
const linksAtOnce = 8

// links are the points that pull on one point, each with its strength, padded to a multiple of linksAtOnce.
type links struct {
	to       []uint32
	strength []float32
}

func (l *links) add(to int, strength float32) {
	l.to, l.strength = append(l.to, uint32(to)), append(l.strength, strength)
}

// affinities gives the joint probability of each pair of which either is a neighbour of the other.
func affinities(near [][]neighbour, threads int) []links {
	n := len(near)
	chances := make([][]float32, n)
	parallel.For(threads, n, 64, func(from, to int) {
		for i := from; i < to; i++ {
			chances[i] = gaussian(near[i], min(perplexity, max(float64(n-1)/3, 1)))
		}
	})
	all := make([]links, n)
	for i := range near {
		for at, other := range near[i] {
			half := chances[i][at] / float32(2*n)
			all[i].add(other.row(), half)
			all[other.row()].add(i, half)
		}
	}
	sums, room := make([]float32, n), n*(2*len(near[0])+linksAtOnce)
	free := links{make([]uint32, 0, room), make([]float32, 0, room)}
	for i, both := range all { // a pair of mutual neighbours is there twice
		for at, other := range both.to {
			sums[other] += both.strength[at]
		}
		all[i] = free
		for _, other := range both.to {
			if sums[other] > faintest {
				all[i].add(int(other), sums[other])
			}
			sums[other] = 0
		}
		for len(all[i].to)%linksAtOnce != 0 {
			all[i].add(i, 0)
		}
		free = links{all[i].to[len(all[i].to):], all[i].strength[len(all[i].to):]}
	}
	return all
}

// faintest keeps out strengths that move nothing, and whose products would be slow subnormal numbers.
const faintest = 1e-15

// gaussian gives the chance of picking each neighbour, under the width of kernel that has the wanted perplexity.
func gaussian(near []neighbour, wanted float64) []float32 {
	const steps, tolerance = 60, 1e-5
	gaps, weights := make([]float64, len(near)), make([]float64, len(near))
	widest := max(float64(near[len(near)-1].squared()-near[0].squared()), math.SmallestNonzeroFloat32)
	for i, other := range near {
		gaps[i] = float64(other.squared()-near[0].squared()) / widest
	}
	precision, low, high, total := 8.0, 0.0, math.Inf(1), 0.0
	for range steps {
		var sum, squares float64
		total = 0
		for i, gap := range gaps {
			weights[i] = math.Exp(-precision * gap)
			total, sum, squares = total+weights[i], sum+weights[i]*gap, squares+weights[i]*gap*gap
		}
		mean := sum / total
		excess := math.Log(total/wanted) + precision*mean
		if math.Abs(excess) < tolerance {
			break
		}
		if excess > 0 {
			low = precision
		} else {
			high = precision
		}
		// Newton's step on the entropy, or bisection where that would leave the bracket.
		if precision += excess / (precision * (squares/total - mean*mean)); !(precision > low && precision < min(high, 8*low+8)) {
			precision = min((low+high)/2, 4*low+4)
		}
	}
	chances := make([]float32, len(near))
	for i, weight := range weights {
		chances[i] = float32(weight / total)
	}
	return chances
}
