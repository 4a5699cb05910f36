package wordvec

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tameez/tameez/internal/encoder/wordvec/learn"
)

// Corpus is texts whose words are numbered by first use. The zero value is an empty one.
type Corpus struct {
	Words  []string
	Counts []int
	// IDs holds the texts one after another, and Ends the place where each of them ends.
	IDs  []int32
	Ends []int

	index map[string]int32
}

// Add adds one text, which may be empty. It keeps none of the caller's memory.
func (c *Corpus) Add(words []string) {
	if c.index == nil {
		c.index = map[string]int32{}
	}
	for _, word := range words {
		id, known := c.index[word]
		if !known {
			id, word = int32(len(c.Words)), strings.Clone(word)
			c.index[word], c.Words, c.Counts = id, append(c.Words, word), append(c.Counts, 0)
		}
		c.Counts[id]++
		c.IDs = append(c.IDs, id)
	}
	c.Ends = append(c.Ends, len(c.IDs))
}

// common gives the words used at least so often, commonest first, and the texts without the others.
func (c *Corpus) common(least int) ([]string, learn.Texts) {
	var ids []int32
	total := 0
	for id, count := range c.Counts {
		if count >= least {
			ids, total = append(ids, int32(id)), total+count
		}
	}
	slices.SortFunc(ids, func(a, b int32) int { return cmp.Or(c.Counts[b]-c.Counts[a], int(a-b)) })
	words, ranks := make([]string, len(ids)), make([]int32, len(c.Words))
	texts := learn.Texts{Counts: make([]int, len(ids)), Words: make([]int32, 0, total), Ends: make([]int, len(c.Ends))}
	for rank, id := range ids {
		words[rank], texts.Counts[rank], ranks[id] = c.Words[id], c.Counts[id], int32(rank)+1
	}
	from := 0
	for i, to := range c.Ends {
		for _, id := range c.IDs[from:to] {
			if ranks[id] > 0 {
				texts.Words = append(texts.Words, ranks[id]-1)
			}
		}
		texts.Ends[i], from = len(texts.Words), to
	}
	return words, texts
}
