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

// chunkStore remembers chunks by a hash of their bytes, and adds up those of one comment.
type chunkStore interface {
	// begin starts a comment.
	begin()
	// expect announces chunks, so that the waits for memory can overlap.
	expect(hashes []uint64)
	// recall adds a chunk to the comment, if it is known.
	recall(hash uint64) (ends, bool)
	// learn adds a new chunk to the comment.
	learn(hash uint64, e ends, keys []uint64)
}

// The hashes of chunks have random seeds, so that nobody can plan a collision.
var textSeed, contextSeed = maphash.MakeSeed(), maphash.MakeSeed()

// walker takes comments apart, for training and scoring alike.
type walker struct {
	extractor
	store chunkStore
	// trace, if not nil, is told where the features outside any chunk come from.
	trace *tracer

	// A repeat within a comment counts once, so that spam neither shouts nor dilutes.
	// distinct numbers the comment's chunks, and met describes them.
	distinct index
	met      []metChunk

	spans               []span
	hashes, keys, loose []uint64
}

type span struct{ start, end int }

type metChunk struct {
	ends
	// after is the word that it last followed.
	after uint32
}

func newWalker(text *normalize.Normalizer, s Settings, store chunkStore) *walker {
	return &walker{extractor: newExtractor(text, s), store: store}
}

// walk passes a comment's chunks to the store. It returns the features that no one chunk
// holds, valid until the next call.
func (w *walker) walk(c *model.Comment) []uint64 {
	text := plainSpaces(c.Text)
	phrases := w.walkText(text)
	if slices.ContainsFunc(phrases, func(p normalize.Phrase) bool { return p.Allowed }) {
		if w.trace != nil {
			w.trace.allowed = phrases
		}
		w.walkText(withoutAllowed(text, phrases))
	}
	for _, phrase := range phrases {
		if w.loose = w.appendTerm(w.loose, phrase.Term); phrase.Term == nil && !phrase.Allowed && w.Lexicon > 0 {
			w.loose = append(w.loose, cleanPhrase)
		}
		if w.trace != nil {
			w.trace.blame(span{phrase.Start, phrase.End})
		}
	}
	if w.Shapes > 0 {
		w.loose = append(w.loose, shape.pair(0, uint32(bits.Len(uint(len(w.met))))))
	}
	if w.Words > 0 && w.text.Steps().LanguageTag {
		language := cmp.Or(c.Language, string(w.text.Normalize(c.Text).Language))
		w.loose = append(w.loose, word.key(hashString("<"+language+">")))
	}
	if w.Context > 0 && c.Context != "" {
		context := plainSpaces(c.Context)
		w.split(context, contextSeed)
		for i, s := range w.spans {
			w.meet(w.hashes[i], context[s.start:s.end], true)
		}
	}
	return w.loose
}

// walkText starts a comment with a text's chunks and the pairs between them, and finds its phrases.
func (w *walker) walkText(text string) []normalize.Phrase {
	w.store.begin()
	w.distinct.reset()
	w.met, w.loose = w.met[:0], w.loose[:0]
	w.split(text, textSeed)
	previous := boundary
	from, to := len(w.spans), 0 // the chunks that may hold phrases
	for i, s := range w.spans {
		chunk, repeated := w.meet(w.hashes[i], text[s.start:s.end], false)
		if chunk.first == (edge{}) {
			continue
		}
		if !repeated || chunk.after != previous.word {
			w.loose = w.appendPairs(w.loose, &previous, &chunk.first)
		}
		if chunk.first.phrase&holdsPhrase != 0 || w.startPhrase(&previous, &chunk.first) {
			from, to = min(from, max(i-1, 0)), min(i+w.longestPhrase, len(w.spans))
		}
		if chunk.after, previous = previous.word, chunk.last; w.trace != nil {
			w.trace.follow(w.hashes[i], s.start)
		}
	}
	if previous != boundary {
		if w.loose = w.appendPairs(w.loose, &previous, &boundary); w.trace != nil {
			w.trace.finish()
		}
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

// split fills w.spans and w.hashes with a text's chunks.
func (w *walker) split(text string, seed maphash.Seed) {
	w.spans, w.hashes = w.spans[:0], w.hashes[:0]
	for start, end := w.text.NextChunk(text, 0); start < end; start, end = w.text.NextChunk(text, end) {
		w.spans, w.hashes = append(w.spans, span{start, end}), append(w.hashes, maphash.String(seed, text[start:end]))
	}
	w.store.expect(w.hashes)
}

// meet adds a chunk to the comment, unless it is a repeat. The result is valid until the next call.
func (w *walker) meet(hash uint64, text string, inContext bool) (chunk *metChunk, repeated bool) {
	number, isNew := w.distinct.add(hash)
	if isNew {
		e, known := w.store.recall(hash)
		if !known {
			if inContext {
				w.keys = w.appendContextChunk(w.keys[:0], text)
			} else {
				w.keys, e = w.appendChunk(w.keys[:0], text)
			}
			w.store.learn(hash, e, w.keys)
		}
		w.met = append(w.met, metChunk{ends: e})
	}
	return &w.met[number], !isNew
}

var oddSpaces = [...]string{"\u00a0", "\u202f", "\u3000"}

// plainSpaces replaces the spaces that editors and web pages put for ordinary ones. Chunks
// end only at those, and a comment's score depends on its chunks.
func plainSpaces(text string) string {
	for _, space := range oddSpaces {
		if strings.Contains(text, space) {
			text = strings.ReplaceAll(text, space, " ")
		}
	}
	return text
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
