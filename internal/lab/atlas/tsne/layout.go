package tsne

import (
	"context"
	"slices"

	"github.com/tameez/tameez/internal/parallel"
)

// exaggeration strengthens the links at first, which lets clusters form and pass each other.
const exaggeration = 12

type stage struct {
	steps              int
	strength, momentum float32
}

var stages = []stage{{250, exaggeration, 0.5}, {750, 1, 0.8}}

// layout is a map in the making.
type layout struct {
	points  []point
	links   []links
	tree    *tree
	threads int
	// The two parts of each point's gradient. Pushes are yet to be divided by the total of the likenesses.
	pulls, pushes []point
	likeness      []float32
	// acting is memory for each share of the leaves.
	acting [][]body
}

const leavesAtOnce = 8

func newLayout(points []point, links []links, threads int) *layout {
	n, t := len(points), newTree(len(points))
	return &layout{points, links, t, threads, make([]point, n), make([]point, n), make([]float32, n),
		make([][]body, parallel.Ranges(len(t.leaves), leavesAtOnce))}
}

// settle descends the gradient, with momentum and a gain for each coordinate.
func (l *layout) settle(ctx context.Context) error {
	const sortEvery, leastGain = 25, 0.01
	rate := 4 * max(float32(len(l.points))/exaggeration/4, 50)
	for _, s := range stages {
		moves, gains := make([]point, len(l.points)), slices.Repeat([]point{{1, 1}}, len(l.points))
		for step := range s.steps {
			if err := ctx.Err(); err != nil {
				return err
			}
			if step%sortEvery == 0 || step < sortEvery && step%5 == 0 {
				l.tree.sort(l.points)
			}
			share := float32(1 / l.measure())
			for i := range l.points {
				for axis := range 2 {
					slope, move, gain := s.strength*l.pulls[i][axis]-share*l.pushes[i][axis], &moves[i][axis], &gains[i][axis]
					if slope**move < 0 {
						*gain += 0.2
					} else {
						*gain = max(*gain*0.8, leastGain)
					}
					*move = s.momentum**move - rate**gain*slope
					l.points[i][axis] += *move
				}
			}
		}
	}
	return nil
}

// measure finds the forces on every point, and gives the total likeness of all pairs.
func (l *layout) measure() (total float64) {
	t := l.tree
	t.fit(l.points)
	parallel.For(l.threads, len(t.leaves), leavesAtOnce, func(from, to int) {
		acting := l.acting[from/leavesAtOnce]
		for _, at := range t.leaves[from:to] {
			leaf, g := &t.cells[at], group{}
			own := t.order[leaf.from:leaf.to]
			for lane, i := range own {
				g.x[lane], g.y[lane] = l.points[i][0], l.points[i][1]
			}
			acting = t.appendActing(acting[:0], leaf)
			repel(&g, acting)
			for lane, i := range own {
				l.pushes[i], l.likeness[i] = point{g.pushX[lane], g.pushY[lane]}, g.likeness[lane]-1 // less its own
			}
		}
		l.acting[from/leavesAtOnce] = acting
		// Any points will do for the pulls, and these have their links side by side in memory.
		for i := from * groupSize; i < min(to*groupSize, len(l.points)); i++ {
			l.pulls[i] = attract(l.points[i], l.points, l.links[i])
		}
	})
	for _, likeness := range l.likeness {
		total += float64(likeness)
	}
	return max(total, leastLikeness)
}

// leastLikeness is the rounding error of a point's likeness to itself, which is all that is left when a few points are far apart.
const leastLikeness = 1e-7
