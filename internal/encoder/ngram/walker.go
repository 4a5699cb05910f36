package ngram

import (
	"cmp"
	"hash/maphash"
	"math/bits"
	"slices"
	"strings"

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

	spans             []span
	hashes, chunkKeys []uint64
	found             []uint32
	fetched           uint32
}

type span struct{ start, end int }

type knownChunk struct {
	first, last edge
	// A repeat within a comment counts once, so that spam neither shouts nor dilutes.
	seenIn, seenAfter uint32
}

func newWalker(text *normalize.Normalizer, s Settings, meet func(keys []uint64)) *walker {
	return &walker{
		extractor: newExtractor(text, s), meet: meet, numbers: newIndex(nil),
		textSeed: maphash.MakeSeed(), contextSeed: maphash.MakeSeed(),
	}
}

// walk fills w.chunks and w.loose.
func (w *walker) walk(c *model.Comment) {
	phrases := w.walkText(c.Text)
	if slices.ContainsFunc(phrases, func(p normalize.Phrase) bool { return p.Allowed }) {
		w.walkText(withoutAllowed(c.Text, phrases))
	}
	for _, phrase := range phrases {
		if w.loose = w.appendTerm(w.loose, phrase.Term); phrase.Term == nil && !phrase.Allowed && w.Lexicon > 0 {
			w.loose = append(w.loose, cleanPhrase)
		}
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

// walkText lists a text's chunks and the pairs between them, and finds its phrases.
func (w *walker) walkText(text string) []normalize.Phrase {
	w.comment++
	numbers, previous := w.number(text, false), &boundary
	w.chunks, w.loose = w.chunks[:0], w.loose[:0]
	from, to := len(numbers), 0 // the chunks that may hold phrases
	for i, number := range numbers {
		chunk, repeated := w.visit(number)
		if chunk.first == (edge{}) {
			continue
		}
		if !repeated || chunk.seenAfter != previous.word {
			w.loose = w.appendPairs(w.loose, previous, &chunk.first)
		}
		if chunk.first.holdsPhrase || w.startPhrase(previous, &chunk.first) {
			from, to = min(from, max(i-1, 0)), min(i+w.longestPhrase, len(numbers))
		}
		chunk.seenAfter, previous = previous.word, &chunk.last
	}
	if previous != &boundary {
		w.loose = w.appendPairs(w.loose, previous, &boundary)
	}
	if from >= to {
		return nil
	}
	start := w.spans[from].start
	phrases := w.text.Phrases(text[start:w.spans[to-1].end])
	for i := range phrases {
		phrases[i].Start, phrases[i].End = start+phrases[i].Start, start+phrases[i].End
	}
	return phrases
}

// withoutAllowed cuts the allowed phrases out of a text, so that their words do not count.
func withoutAllowed(text string, phrases []normalize.Phrase) string {
	var rest strings.Builder
	done := 0
	for _, phrase := range phrases {
		if phrase.Allowed {
			rest.WriteString(text[done:phrase.Start] + " ")
			done = phrase.End
		}
	}
	return rest.String() + text[done:]
}

// number lists the numbers of a text's chunks, valid until the next call.
func (w *walker) number(text string, inContext bool) []uint32 {
	seed := w.textSeed
	if inContext {
		seed = w.contextSeed
	}
	w.spans, w.hashes = w.spans[:0], w.hashes[:0]
	for start, end := w.text.NextChunk(text, 0); start < end; start, end = w.text.NextChunk(text, end) {
		w.spans, w.hashes = append(w.spans, span{start, end}), append(w.hashes, maphash.String(seed, text[start:end]))
	}
	w.found = w.numbers.addAll(w.found, w.hashes)
	for _, number := range w.found {
		if int(number) < len(w.known) {
			w.fetched += w.known[number].seenIn // as in index.fetch
		}
	}
	for i, number := range w.found {
		if int(number) == len(w.known) {
			w.learn(text[w.spans[i].start:w.spans[i].end], inContext)
		}
	}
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
