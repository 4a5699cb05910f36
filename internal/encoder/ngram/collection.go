package ngram

import (
	"context"
	"errors"

	"github.com/tameez/tameez/internal/engine/sparse"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/text/normalize"
)

// maxEntries keeps positions in a pattern within 32 bits.
const maxEntries = 1 << 31

// collection is a set of comments taken apart, before any vocabulary applies.
// A part is a chunk, or a feature that belongs to no chunk.
type collection struct {
	rows     sparse.Pattern // comment to parts
	parts    sparse.Pattern // part to features
	features index
	uses     []uint32 // of each part
	scratch  []uint32
}

func collect(ctx context.Context, job model.Job, text *normalize.Normalizer, s Settings, comments []model.Comment) (*collection, error) {
	c := &collection{features: newIndex(nil)}
	var chunkPart, loosePart, looseNumbers []uint32
	loose := newIndex(nil)
	w := newWalker(text, s, func(keys []uint64) { chunkPart = append(chunkPart, c.addPart(keys)) })
	for i := range comments {
		if i%1024 == 0 {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			job.Report("reading n-grams", i, len(comments))
		}
		w.walk(&comments[i])
		for _, chunk := range w.chunks {
			c.use(chunkPart[chunk])
		}
		looseNumbers = loose.addAll(looseNumbers, w.loose)
		for at, number := range looseNumbers {
			if int(number) == len(loosePart) {
				loosePart = append(loosePart, c.addPart(w.loose[at:at+1]))
			}
			c.use(loosePart[number])
		}
		c.rows.EndRow()
		if max(c.rows.Entries(), c.parts.Entries()) > maxEntries {
			return nil, errors.New("the training text is past the limit of two billion n-grams: train on a sample")
		}
	}
	return c, nil
}

func (c *collection) addPart(keys []uint64) uint32 {
	c.scratch = c.features.addAll(c.scratch, keys)
	for _, feature := range c.scratch {
		c.parts.Add(feature)
	}
	c.parts.EndRow()
	c.uses = append(c.uses, 0)
	return uint32(len(c.uses) - 1)
}

func (c *collection) use(part uint32) {
	c.rows.Add(part)
	c.uses[part]++
}

func (c *collection) featureCounts() []uint32 {
	counts := make([]uint32, len(c.features.keys))
	for part, uses := range c.uses {
		for _, feature := range c.parts.Row(part) {
			counts[feature] += uses
		}
	}
	return counts
}

// product restates the collection in an encoder's vocabulary, and uses it up.
func (c *collection) product(e *Encoder, threads int) *sparse.Product {
	columns := make([]uint32, len(c.features.keys))
	for feature, key := range c.features.keys {
		var known bool
		if columns[feature], known = e.vocabulary.find(key); !known {
			columns[feature] = sparse.Dropped
		}
	}
	c.parts.Renumber(columns)

	places := make([]uint32, len(c.uses))
	for part := range places {
		if places[part] = sparse.Dropped; len(c.parts.Row(part)) == 0 {
			c.uses[part] = 0
		}
	}
	kept := commonestFirst(c.uses, 1)
	for place, part := range kept {
		places[part] = uint32(place)
	}
	c.rows.Renumber(places)
	return sparse.NewProduct(c.rows, c.parts.Select(kept), len(e.scale), threads)
}

// commonestFirst lists the positions whose count is at least atLeast, by falling count.
// It is a counting sort, in which all very large counts tie.
func commonestFirst(counts []uint32, atLeast uint32) []uint32 {
	const top = 1<<16 - 1
	next := make([]uint32, top+2)
	for _, count := range counts {
		if count >= atLeast {
			next[top-min(count, top)+1]++
		}
	}
	for rank := range top + 1 {
		next[rank+1] += next[rank]
	}
	order := make([]uint32, next[top+1])
	for position, count := range counts {
		if count >= atLeast {
			rank := top - min(count, top)
			order[next[rank]] = uint32(position)
			next[rank]++
		}
	}
	return order
}
