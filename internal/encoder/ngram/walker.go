package ngram

import (
	"cmp"
	"hash/maphash"
	"math/bits"

	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/text/normalize"
)

// walker takes comments apart, for training and scoring alike, and remembers the chunks
// that it has met.
type walker struct {
	extractor
	// meet is given the features of each new chunk, in the order of the chunks' numbers.
	meet func(keys []uint64)

	// The last comment: its distinct chunks, and the features that no one chunk holds.
	chunks []uint32
	loose  []uint64

	numbers   index
	known     []knownChunk
	comment   uint64
	seeds     [2]maphash.Seed // for comments and for contexts; random, so that no collision can be planned
	chunkKeys []uint64
}

type knownChunk struct {
	first, last edge
	// A repeat within a comment counts once, so that spam neither shouts nor dilutes.
	seenIn    uint64
	seenAfter uint64
}

func newWalker(text *normalize.Normalizer, s Settings, meet func(keys []uint64)) *walker {
	return &walker{
		extractor: extractor{Settings: s, text: text},
		meet:      meet,
		numbers:   newIndex(nil),
		seeds:     [2]maphash.Seed{maphash.MakeSeed(), maphash.MakeSeed()},
	}
}

// walk fills w.chunks and w.loose.
func (w *walker) walk(c *model.Comment) {
	w.comment++
	w.chunks, w.loose = w.chunks[:0], w.loose[:0]
	previous := boundary
	for start, end := w.text.NextChunk(c.Text, 0); start < end; start, end = w.text.NextChunk(c.Text, end) {
		chunk, repeated := w.visit(c.Text[start:end], false)
		if chunk.first.word == 0 {
			continue
		}
		if !repeated || chunk.seenAfter != previous.word {
			w.loose = w.appendPairs(w.loose, &previous, &chunk.first)
		}
		chunk.seenAfter, previous = previous.word, chunk.last
	}
	if previous != boundary {
		w.loose = w.appendPairs(w.loose, &previous, &boundary)
	}
	if w.Shapes > 0 {
		w.loose = append(w.loose, shape.pair(0, uint64(bits.Len(uint(len(w.chunks))))))
	}
	if w.Words > 0 && w.text.Steps().LanguageTag {
		language := cmp.Or(c.Language, string(w.text.Normalize(c.Text).Language))
		w.loose = append(w.loose, word.pair(0, hashString(language)))
	}
	if w.Context > 0 {
		for start, end := w.text.NextChunk(c.Context, 0); start < end; start, end = w.text.NextChunk(c.Context, end) {
			w.visit(c.Context[start:end], true)
		}
	}
}

func (w *walker) visit(text string, inContext bool) (chunk *knownChunk, repeated bool) {
	seed := w.seeds[0]
	if inContext {
		seed = w.seeds[1]
	}
	number, isNew := w.numbers.add(maphash.String(seed, text))
	if isNew {
		var met knownChunk
		if inContext {
			w.chunkKeys = w.appendContextChunk(w.chunkKeys[:0], text)
		} else {
			w.chunkKeys, met.first, met.last = w.appendChunk(w.chunkKeys[:0], text)
		}
		w.known = append(w.known, met)
		w.meet(w.chunkKeys)
	}
	chunk = &w.known[number]
	if repeated = chunk.seenIn == w.comment; !repeated {
		chunk.seenIn = w.comment
		w.chunks = append(w.chunks, number)
	}
	return chunk, repeated
}

// forget drops every chunk, so that numbering starts again.
func (w *walker) forget() {
	w.numbers.clear()
	w.known = w.known[:0]
}
