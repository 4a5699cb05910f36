package main

import (
	"math/rand/v2"
	"slices"
)

const seed = 1

// corpus is everything that the model is made from and checked on.
type corpus struct {
	// public and held have their sources' own labels. Nothing is fitted to held.
	public, held []row
	train, val   []row
	// mentions holds the rows of val that name a group and are not abusive.
	mentions []row

	sourceRows  []int // of each source, in all parts
	writtenRows int
}

// gather reads the sources, sets a twelfth aside for validation and another for the
// checks, and adds written and augmented rows to the rest.
func gather(data string) (*corpus, error) {
	w, err := readWritten(writtenFiles)
	if err != nil {
		return nil, err
	}
	c, reader := &corpus{writtenRows: len(w.rows)}, newReader(w.names)
	for _, s := range sources {
		rows, err := s.read(data)
		if err != nil {
			return nil, err
		}
		c.sourceRows = append(c.sourceRows, len(rows))
		for _, r := range rows {
			c.place(r, reader.read(r.text))
		}
	}
	rng := rand.New(rand.NewPCG(seed, 0))
	c.train = slices.Concat(c.train, w.filled(rng))
	c.train = slices.Concat(c.train, augment(rng, c.train, w.names, reader))
	c.train = slices.Concat(c.train, romanized(rng, c.train))
	return c, nil
}

func (c *corpus) place(r row, found clues) {
	const parts, valPart, heldPart = 12, 0, 1
	relabelled := found.relabel(r)
	switch bucket(r.text, parts) {
	case heldPart:
		c.held = append(c.held, r)
	case valPart:
		if found.namesGroup && relabelled.targets[abusive] == 0 {
			c.mentions = append(c.mentions, r)
		}
		c.val = append(c.val, relabelled)
	default:
		c.public, c.train = append(c.public, r), append(c.train, relabelled)
	}
}
