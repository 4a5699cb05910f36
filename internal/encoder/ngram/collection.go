package ngram

import (
	"context"
	"errors"

	"github.com/tameez/tameez/internal/engine/sparse"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/text/normalize"
)

// maxEntries keeps positions in a pattern within 32 bits.
const maxEntries = 1<<31 - 2

// collection is a set of comments taken apart, before any vocabulary applies.
// A part is a chunk, or a feature that belongs to no chunk.
type collection struct {
	rows     sparse.Pattern // comment to parts
	parts    sparse.Pattern // part to features
	features index
	uses     []uint32 // of each part
}

func collect(ctx context.Context, job model.Job, text *normalize.Normalizer, s Settings, comments []model.Comment) (*collection, error) {
	c := &collector{collection: &collection{features: newIndex(nil)}, chunks: newIndex(nil), loose: newIndex(nil)}
	w := newWalker(text, s, c)
	for i := range comments {
		if i%1024 == 0 {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			job.Report("reading n-grams", i, len(comments))
		}
		c.finish(w.walk(&comments[i]))
		if max(c.rows.Entries(), c.parts.Entries()) > maxEntries {
			return nil, errors.New("the training text is past the limit of two billion n-grams: train on a sample")
		}
	}
	return c.collection, nil
}

// collector builds a collection. As a chunkStore it lists a comment's parts.
type collector struct {
	*collection
	chunks, loose index
	chunkParts    []chunkPart
	looseParts    []uint32

	row, numbers, scratch []uint32
}

type chunkPart struct {
	ends
	part uint32
}

func (c *collector) begin()                 { c.row = c.row[:0] }
func (c *collector) expect(hashes []uint64) { c.scratch = c.chunks.fetch(c.scratch, hashes) }

func (c *collector) recall(hash uint64) (ends, bool) {
	number, known := c.chunks.find(hash)
	if !known {
		return ends{}, false
	}
	c.row = append(c.row, c.chunkParts[number].part)
	return c.chunkParts[number].ends, true
}

func (c *collector) learn(hash uint64, e ends, keys []uint64) {
	c.chunks.add(hash)
	part := c.addPart(keys)
	c.chunkParts, c.row = append(roomFor(c.chunkParts, 1), chunkPart{e, part}), append(c.row, part)
}

// finish completes a comment's row with its loose features.
func (c *collector) finish(loose []uint64) {
	c.numbers = c.loose.addAll(c.numbers, loose)
	for i, number := range c.numbers {
		if int(number) == len(c.looseParts) {
			c.looseParts = append(c.looseParts, c.addPart(loose[i:i+1]))
		}
		c.row = append(c.row, c.looseParts[number])
	}
	for _, part := range c.row {
		c.rows.Add(part)
		c.uses[part]++
	}
	c.rows.EndRow()
}

func (c *collector) addPart(keys []uint64) uint32 {
	c.scratch = c.features.addAll(c.scratch, keys)
	for _, feature := range c.scratch {
		c.parts.Add(feature)
	}
	c.parts.EndRow()
	c.uses = append(c.uses, 0)
	return uint32(len(c.uses) - 1)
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
