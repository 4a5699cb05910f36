package learn

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/tameez/tameez/internal/memory"
	"github.com/tameez/tameez/internal/parallel"
)

const (
	// groups is the number of classes of words, by their numbers' remainders.
	groups = 16
	// mostPairs bounds the memory of the counts, at 12 bytes a pair.
	mostPairs = 1 << 25

	// A count is held as its logarithm, in levels from lowestLog upward.
	lowestLog, levelsPerUnit, levels = -5, 128, 1 << 12
)

// pair is two words, the first no later in the vocabulary than the second, and how often they stand close.
type pair struct {
	a, b  int32
	level uint16
}

func levelOf(count float64) uint16 {
	return uint16(min((math.Log(count)-lowestLog)*levelsPerUnit+0.5, levels-1))
}

func logOf(level uint16) float32 { return float32(level)/levelsPerUnit + lowestLog }

// cells holds pairs by the groups of their two words.
type cells [groups][groups][]pair

// counter sums the contexts of one word at a time, so it needs no table of all pairs.
type counter struct {
	*Task
	// line is the texts with a gap after each. places[starts[w]:starts[w+1]] is where word w stands in it.
	line, places []int32
	starts       []int
}

const gap = -1

func (t *Task) newCounter() (*counter, error) {
	size := 1 + len(t.Words) + len(t.Ends)
	if size > math.MaxInt32 {
		return nil, errors.New("GloVe takes at most two billion words; bring less text")
	}
	if err := memory.Check("counting pairs of words", 8*int64(size)); err != nil {
		return nil, err
	}
	c := &counter{Task: t, line: append(make([]int32, 0, size), gap), places: make([]int32, len(t.Words)), starts: make([]int, len(t.Counts)+1)}
	for word, count := range t.Counts {
		c.starts[word+1] = c.starts[word] + count
	}
	next, from := slices.Clone(c.starts), 0
	for _, to := range t.Ends {
		for _, word := range t.Words[from:to] {
			c.places[next[word]], c.line = int32(len(c.line)), append(c.line, word)
			next[word]++
		}
		c.line, from = append(c.line, gap), to
	}
	return c, nil
}

// eachPair finds the pairs whose second word is of a group. Words d apart count 1/d.
func (c *counter) eachPair(ctx context.Context, group int, found func(pair)) {
	sums := make([]float64, len(c.Counts))
	var met []int32
	for b := int32(group); int(b) < len(c.Counts) && ctx.Err() == nil; b += groups {
		for _, place := range c.places[c.starts[b]:c.starts[b+1]] {
			for _, way := range [...]int{-1, 1} {
				for distance := 1; distance <= c.Window; distance++ {
					a := c.line[int(place)+way*distance]
					if a == gap {
						break
					}
					if a <= b {
						if sums[a] == 0 {
							met = append(met, a)
						}
						sums[a] += 1 / float64(distance)
					}
				}
			}
		}
		for _, a := range met {
			found(pair{a, b, levelOf(sums[a])})
			sums[a] = 0
		}
		met = met[:0]
	}
}

// countPairs counts twice: first to find how rare a pair may be if at most limit are to stay, then to keep those.
func (t *Task) countPairs(ctx context.Context, limit int) (*cells, error) {
	c, err := t.newCounter()
	if err != nil {
		return nil, err
	}
	tallies := new([groups][levels][groups]int32)
	parallel.For(t.Job.Threads, groups, 1, func(group, _ int) {
		c.eachPair(ctx, group, func(p pair) { tallies[group][p.level][p.a%groups]++ })
	})
	var sizes [groups][groups]int
	kept, all, least := 0, 0, levels
	for level := levels - 1; level >= 0; level-- {
		for b := range groups {
			for _, n := range tallies[b][level] {
				all += int(n)
			}
		}
		if all > limit {
			continue
		}
		kept, least = all, level
		for b := range groups {
			for a, n := range tallies[b][level] {
				sizes[b][a] += int(n)
			}
		}
	}
	if kept < all {
		t.Job.Tell(fmt.Sprintf("GloVe learns from the commonest %d of %d pairs of words, to bound its memory", kept, all))
	}
	if err := memory.Check("counting pairs of words", 12*int64(kept)); err != nil {
		return nil, err
	}
	pairs := new(cells)
	parallel.For(t.Job.Threads, groups, 1, func(b, _ int) {
		for a, size := range sizes[b] {
			pairs[b][a] = make([]pair, 0, size)
		}
		c.eachPair(ctx, b, func(p pair) {
			if int(p.level) >= least {
				pairs[b][p.a%groups] = append(pairs[b][p.a%groups], p)
			}
		})
	})
	return pairs, ctx.Err()
}
