package model

import "time"

// Cost is how long a model takes over one byte of text. A model with a cost spreads even one
// comment over its threads, so it is best given one call at a time, and not too long a one.
type Cost time.Duration

// Negligible is the cost of a model that takes microseconds over a comment. Such a model
// is fastest on large batches side by side, with one thread each.
const Negligible Cost = 0

// step is long enough to keep the cores full, and short enough for output to keep moving.
const step = 500 * time.Millisecond

// Step gives how many of the first comments to take in one call: at least one, if there are any.
func (c Cost) Step(comments []Comment) int {
	if c == Negligible {
		return len(comments)
	}
	left := step
	for i := range comments {
		if left -= time.Duration(c) * time.Duration(comments[i].size()); left <= 0 {
			return i + 1
		}
	}
	return len(comments)
}

// CostOf is the cost of a model that took so long over some comments. It is never Negligible.
func CostOf(comments []Comment, took time.Duration) Cost {
	bytes := 1
	for i := range comments {
		bytes += comments[i].size()
	}
	return max(Cost(took)/Cost(bytes), 1)
}

// size counts a few bytes more than the comment has, as an empty one is not free.
func (c *Comment) size() int { return len(c.Text) + len(c.Context) + 8 }
