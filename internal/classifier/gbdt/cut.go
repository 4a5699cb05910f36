package gbdt

import "github.com/tameez/tameez/internal/engine/kernel"

// choice is a column, where it lies among the panels, and the score of its best cut.
type choice struct {
	*column
	panel, lane int
	score       float32
}

// or gives the better of two choices, and of equal ones the first column.
func (c choice) or(other choice) choice {
	if other.score > c.score || other.score == c.score && c.score > 0 && other.index < c.index {
		return other
	}
	return c
}

// cut sends a column's bins up to bin to the left, where they make a sum.
type cut struct {
	bin         int
	missingLeft bool
	left        kernel.Sum
}

// search is the room that one panel needs to choose a column for a leaf.
type search struct {
	scores [2]kernel.Scores
	best   choice
}

// choose finds the panel's best column. All plain columns are scored at once.
func (p *panel) choose(kernels *kernel.Set, h *kernel.Histogram, l *kernel.Leaf, scores *[2]kernel.Scores) (best choice) {
	kernels.BestCuts(h, missingBin+1, p.height, l, &scores[0])
	if p.missing {
		kernels.BestCuts(h, missingBin, p.height, l, &scores[1])
	}
	for lane, columns := range p.columns {
		for _, c := range columns {
			score := scores[0][lane][0]
			if c.bundle {
				_, score = c.bestCut(h, lane, l)
			} else if c.missing {
				score = max(score, scores[1][lane][0])
			}
			best = best.or(choice{column: c, lane: lane, score: score})
		}
	}
	return best
}

// bestCut tries each cut of one column, with any missing values on either side. If the leaf has
// none, those that come later go to the heavier side.
func (c *column) bestCut(h *kernel.Histogram, lane int, l *kernel.Leaf) (best cut, score float32) {
	var zeros, missing, left kernel.Sum
	if c.bundle {
		zeros = kernel.NewSum(l.Gradient, l.Hessian)
		for code := range c.edges {
			zeros -= h[int(c.firstCode)+code][lane]
		}
	} else {
		missing = h[missingBin][lane]
	}
	for bin := 1; bin <= c.lastBin(); bin++ {
		if bin == int(c.zeroBin) {
			left += zeros
		} else {
			left += h[c.code(bin)][lane]
		}
		if s := l.Score(left); s > score {
			best, score = cut{bin, missing == 0 && left.Hessian() > l.Hessian/2, left}, s
		}
		if missing != 0 {
			if s := l.Score(left + missing); s > score {
				best, score = cut{bin, true, left + missing}, s
			}
		}
	}
	return best, score
}
