package gbdt

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/tameez/tameez/internal/engine/kernel"
)

// leastHessian keeps a leaf from a huge step on rows that are all but settled.
const leastHessian = 1e-3

// grower grows trees one after another, and keeps its memory between them.
type grower struct {
	Settings
	*crew
	kernels *kernel.Set
	// panels has room for every strip, and used are those of this tree.
	panels, used []panel
	searches     [][2]search
	idle         [][]kernel.Histogram
	spare        [2][]kernel.Entry
	units
}

// units says what a gradient of one and a hessian of one come to in a kernel.Sum.
type units struct{ gradient, hessian float64 }

// leaf is a leaf of a growing tree.
type leaf struct {
	// rows are those that the tree learns from, and those that only pass down it.
	rows        [2][]kernel.Entry
	sum         kernel.Sum
	node, depth int
	// histograms has one for each panel, while the leaf may yet be split.
	histograms []kernel.Histogram
	limits     kernel.Leaf
	choice     choice
	cut        cut
	gain       float64
}

// grow fits a tree to a root's rows with some columns. The leaves' rows are parts of the root's.
func (g *grower) grow(ctx context.Context, root *leaf, columns []*column) (tree, []*leaf, error) {
	t, leaves := tree{{}}, []*leaf{root}
	g.used = arrange(g.panels, columns)
	if g.mayDivide(root) {
		g.each(len(g.used), func(i int) { g.used[i].gather(g.kernels) })
		g.examine(root, nil)
	}
	for len(leaves) < g.Leaves && leaves[0].gain > 0 {
		if err := ctx.Err(); err != nil {
			return nil, nil, err
		}
		parent := leaves[0]
		small, large := g.divide(parent, len(t))
		t[parent.node] = parent.branch(len(t))
		t, leaves = append(t, node{}, node{}), leaves[1:]
		if len(small.rows[0]) > len(large.rows[0]) {
			small, large = large, small
		}
		large.histograms = parent.histograms
		if len(leaves)+2 < g.Leaves && (g.mayDivide(small) || g.mayDivide(large)) {
			g.examine(small, large)
		}
		for _, child := range []*leaf{small, large} {
			at, _ := slices.BinarySearchFunc(leaves, child.gain, func(l *leaf, gain float64) int { return cmp.Compare(gain, l.gain) })
			leaves = slices.Insert(leaves, at, child)
		}
		// A leaf will never be split if more are ahead of it than there are splits to come.
		for rank, l := range leaves {
			if l.gain == 0 || rank >= g.Leaves-len(leaves) {
				g.release(l)
			}
		}
	}
	for _, l := range leaves {
		g.release(l)
		if len(leaves) > 1 {
			t[l.node].value = float32(-g.Rate * g.step(l.sum))
		}
	}
	return t, leaves, nil
}

func (g *grower) release(l *leaf) {
	if l.histograms != nil {
		g.idle, l.histograms = append(g.idle, l.histograms), nil
	}
}

// mayDivide sets a leaf's limits, and reports whether they leave room for two children.
func (g *grower) mayDivide(l *leaf) bool {
	hessian := float64(l.sum.Hessian())
	least := math.Ceil(max((float64(g.LeastRows)-0.5)*hessian/float64(len(l.rows[0])), leastHessian*g.hessian))
	if l.depth >= g.Depth || len(l.rows[0])/2 < g.LeastRows || 2*least > hessian || len(g.used) == 0 {
		return false
	}
	l.limits = kernel.Leaf{
		Gradient: l.sum.Gradient(), Hessian: l.sum.Hessian(), Most: int32(hessian - least),
		L1: float32(g.L1 * g.gradient), L2: float32(min(max(g.L2*g.hessian, 1), 1<<40)),
	}
	return true
}

// examine finds the best cut of small by counting its rows, and that of its sibling, which comes
// with their parent's histograms, by subtraction.
func (g *grower) examine(small, large *leaf) {
	if last := len(g.idle) - 1; last >= 0 {
		small.histograms, g.idle = g.idle[last], g.idle[:last]
	} else {
		small.histograms = kernel.NewHistograms(len(g.panels))
	}
	pair, wanted := [2]*leaf{small, large}, [2]bool{g.mayDivide(small), large != nil && g.mayDivide(large)}
	g.each(len(g.used), func(i int) {
		p := &g.used[i]
		clear(small.histograms[i][:p.height])
		g.kernels.CountRows(&small.histograms[i], p.rows, small.rows[0])
		if wanted[1] {
			g.kernels.SubtractBins(&large.histograms[i], &small.histograms[i], p.height)
		}
		for side, l := range pair {
			if s := &g.searches[i][side]; wanted[side] {
				s.best = p.choose(g.kernels, &l.histograms[i], &l.limits, &s.scores)
				s.best.panel = i
			}
		}
	})
	for side, l := range pair {
		if wanted[side] {
			for i := range g.used {
				l.choice = l.choice.or(g.searches[i][side].best)
			}
			g.settle(l)
		}
	}
}

// settle finds the cut in a leaf's chosen column, and its gain if that is more than rounding.
func (g *grower) settle(l *leaf) {
	if l.choice.score == 0 {
		return
	}
	l.cut, _ = l.choice.bestCut(&l.histograms[l.choice.panel], l.choice.lane, &l.limits)
	before := g.worth(l.sum)
	if gain := g.worth(l.cut.left) + g.worth(l.sum-l.cut.left) - before; gain > 1e-9*before {
		l.gain = gain
	}
}

// step is the penalised Newton step of a leaf, with its gradient's sign.
func (g *grower) step(s kernel.Sum) float64 {
	gradient := float64(s.Gradient()) / g.gradient
	return math.Copysign(max(math.Abs(gradient)-g.L1, 0), gradient) / g.curvature(s)
}

func (g *grower) curvature(s kernel.Sum) float64 { return float64(s.Hessian())/g.hessian + g.L2 }

// worth is twice the loss that a leaf's step saves.
func (g *grower) worth(s kernel.Sum) float64 { return g.step(s) * g.step(s) * g.curvature(s) }

// divide makes a leaf's two children, whose nodes will follow one another from first.
func (g *grower) divide(l *leaf, first int) (left, right *leaf) {
	left = &leaf{sum: l.cut.left, node: first, depth: l.depth + 1}
	right = &leaf{sum: l.sum - l.cut.left, node: first + 1, depth: l.depth + 1}
	sides := l.choice.sides(l.cut)
	g.each(len(l.rows), func(i int) {
		left.rows[i], right.rows[i] = partition(l.rows[i], g.spare[i], l.choice.codes, &sides)
	})
	return left, right
}

// partition keeps the order of each side. It writes every entry to both, to spare a branch.
func partition(entries, spare []kernel.Entry, codes []uint8, sides *[maxBins + 1]uint8) (left, right []kernel.Entry) {
	rights := 0
	for i, e := range entries {
		entries[i-rights], spare[rights] = e, e
		rights += int(sides[codes[e.Row]])
	}
	lefts := len(entries) - rights
	copy(entries[lefts:], spare)
	return entries[:lefts], entries[lefts:]
}

// branch is the node that makes a leaf's cut on values rather than bins.
func (l *leaf) branch(left int) node {
	n := node{column: l.choice.index, left: left, missingLeft: l.cut.missingLeft, value: float32(math.NaN())}
	if l.cut.bin < l.choice.lastBin() {
		n.value = l.choice.edges[l.cut.bin-1]
	}
	return n
}
