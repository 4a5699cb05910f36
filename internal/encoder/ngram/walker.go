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

	numbers index
	known   []knownChunk
	comment uint32
	// Chunks are hashed with random seeds, so that nobody can plan a collision.
	textSeed, contextSeed maphash.Seed

	texts             []string
	hashes, chunkKeys []uint64
	found             []uint32
	fetched           uint32
}

type knownChunk struct {
	first, last edge
	// A repeat within a comment counts once, so that spam neither shouts nor dilutes.
	seenIn, seenAfter uint32
}

func newWalker(text *normalize.Normalizer, s Settings, meet func(keys []uint64)) *walker {
	return &walker{
		extractor: extractor{Settings: s, text: text}, meet: meet, numbers: newIndex(nil),
		textSeed: maphash.MakeSeed(), contextSeed: maphash.MakeSeed(),
	}
}

// walk fills w.chunks and w.loose.
func (w *walker) walk(c *model.Comment) {
	w.comment++
	w.chunks, w.loose = w.chunks[:0], w.loose[:0]
	previous := &boundary
	for _, number := range w.number(c.Text, false) {
		chunk, repeated := w.visit(number)
		if chunk.first == (edge{}) {
			continue
		}
		if !repeated || chunk.seenAfter != previous.word {
			w.loose = w.appendPairs(w.loose, previous, &chunk.first)
		}
		chunk.seenAfter, previous = previous.word, &chunk.last
	}
	if previous != &boundary {
		w.loose = w.appendPairs(w.loose, previous, &boundary)
	}
	if w.Shapes > 0 {
		w.loose = append(w.loose, shape.pair(0, uint32(bits.Len(uint(len(w.chunks))))))
	}
	if w.Words > 0 && w.text.Steps().LanguageTag {
		language := cmp.Or(c.Language, string(w.text.Normalize(c.Text).Language))
		w.loose = append(w.loose, word.key(hashString("<"+language+">")))
	}
	if w.Context > 0 && c.Context != "" {
		for _, number := range w.number(c.Context, true) {
			w.visit(number)
		}
	}
}

// number lists the numbers of a text's chunks, valid until the next call.
func (w *walker) number(text string, inContext bool) []uint32 {
	seed := w.textSeed
	if inContext {
		seed = w.contextSeed
	}
	w.texts, w.hashes = w.texts[:0], w.hashes[:0]
	for start, end := w.text.NextChunk(text, 0); start < end; start, end = w.text.NextChunk(text, end) {
		w.texts, w.hashes = append(w.texts, text[start:end]), append(w.hashes, maphash.String(seed, text[start:end]))
	}
	w.found = w.numbers.addAll(w.found, w.hashes)
	for _, number := range w.found {
		if int(number) < len(w.known) {
			w.fetched += w.known[number].seenIn // as in index.fetch
		}
	}
	for i, number := range w.found {
		if int(number) == len(w.known) {
			w.learn(w.texts[i], inContext)
		}
	}
	clear(w.texts) // the comment is not ours to keep
	return w.found
}

func (w *walker) learn(text string, inContext bool) {
	var chunk knownChunk
	if inContext {
		w.chunkKeys = w.appendContextChunk(w.chunkKeys[:0], text)
	} else {
		w.chunkKeys, chunk.first, chunk.last = w.appendChunk(w.chunkKeys[:0], text)
	}
	w.known = append(roomFor(w.known, 1), chunk)
	w.meet(w.chunkKeys)
}

func (w *walker) visit(number uint32) (chunk *knownChunk, repeated bool) {
	chunk = &w.known[number]
	if repeated = chunk.seenIn == w.comment; !repeated {
		chunk.seenIn = w.comment
		w.chunks = append(w.chunks, number)
	}
	return chunk, repeated
}

// retain forgets all but the given chunks, which must be in order, and numbers them afresh.
func (w *walker) retain(kept []uint32) {
	for to, from := range kept {
		w.known[to] = knownChunk{first: w.known[from].first, last: w.known[from].last}
	}
	w.known, w.comment = w.known[:len(kept)], 0
	w.numbers.retain(kept)
}
