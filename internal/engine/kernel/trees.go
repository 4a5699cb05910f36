package kernel

import "unsafe"

// Sum is a gradient above a hessian, as two whole numbers that one addition serves.
// Hessians are never negative and add up to less than 2^31, so nothing carries between the two.
type Sum uint64

// NewSum packs a gradient and a hessian.
func NewSum(gradient, hessian int32) Sum { return Sum(gradient)<<32 | Sum(hessian) }

// Gradient is the upper half.
func (s Sum) Gradient() int32 { return int32(s >> 32) }

// Hessian is the lower half.
func (s Sum) Hessian() int32 { return int32(s) }

// HistogramColumns is how many columns share a Histogram, which then fits the nearest cache.
const HistogramColumns = 16

// Histogram holds the sums of a leaf's rows by bin, and then by column.
type Histogram [256][HistogramColumns]Sum

// NewHistograms makes empty histograms, placed as Aligned places them.
func NewHistograms(n int) []Histogram {
	return view[Histogram](Aligned(n * int(unsafe.Sizeof(Histogram{})) / 4))
}

// Leaf is what the cuts of a leaf are scored by, in the units of its sums.
type Leaf struct {
	Gradient, Hessian int32
	// Most is the largest hessian that one side may have.
	Most int32
	// L2 is at least 1 and at most 2^40, which keeps scores finite.
	L1, L2 float32
}

// Score is higher for a cut that lowers the loss more, and zero for one that is not allowed.
func (l *Leaf) Score(left Sum) float32 {
	right := NewSum(l.Gradient, l.Hessian) - left
	if max(left.Hessian(), right.Hessian()) > l.Most {
		return 0
	}
	// The conversions keep a compiler from fusing steps, so that every set gives the same bits.
	a, b := l.pull(left.Gradient()), l.pull(right.Gradient())
	c, d := float32(left.Hessian())+l.L2, float32(right.Hessian())+l.L2
	return (float32(a*a*d) + float32(b*b*c)) / (c * d)
}

func (l *Leaf) pull(gradient int32) float32 {
	if pull := float32(max(gradient, -gradient)) - l.L1; pull > 0 {
		return pull
	}
	return 0
}

// SubtractBins takes the first bins of src from those of dst.
func (s *Set) SubtractBins(dst, src *Histogram, bins int) {
	_ = dst[bins-1]
	s.subtractBins(&dst[0][0], &src[0][0], bins)
}

// BestCuts gives each column's highest Score, with bins joining the left side in turn over a range.
func (s *Set) BestCuts(h *Histogram, from, to int, l *Leaf, scores *Scores) {
	for column := 0; column < HistogramColumns; column += s.lanes {
		s.bestCuts(&scores[column][0], &h[from:to][0][column], to-from, l)
	}
}

// Scores holds a score for each column of a histogram, twice over.
type Scores [HistogramColumns][2]float32

func portableSubtractBins(dst, src *Sum, n int) {
	out := unsafe.Slice(dst, n*HistogramColumns)
	for i, sum := range unsafe.Slice(src, len(out)) {
		out[i] -= sum
	}
}

func portableBestCuts(dst *float32, bins *Sum, n int, l *Leaf) {
	sums, out := unsafe.Slice(bins, (n-1)*HistogramColumns+portableLanes), unsafe.Slice(dst, 2*portableLanes)
	for column := range portableLanes {
		var left Sum
		var best float32
		for i := column; i < len(sums); i += HistogramColumns {
			if sums[i] != 0 {
				left += sums[i]
				best = max(best, l.Score(left))
			}
		}
		out[2*column], out[2*column+1] = best, best
	}
}
