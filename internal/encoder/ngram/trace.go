package ngram

import (
	"slices"
	"strings"

	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/text/normalize"
)

// Part is a stretch of a comment's text, in bytes.
type Part struct{ Start, End int }

// Parts says where a comment's products come from. Base and all the rows of Shares add up to them.
type Parts struct {
	// Base is what the context gives.
	Base []float64
	// Shares has a row for each of Parts, which may overlap.
	Parts  []Part
	Shares model.Matrix
}

// Trace divides a comment's products among its tokens, its phrases and, for its length and language, the
// whole text. A pair's weight is halved between its tokens, and a chunk's is divided among its repeats.
func (p *Projection) Trace(c *model.Comment) Parts {
	t, ok := p.tracers.Get().(*tracer)
	if !ok {
		t = &tracer{projector: projector{Projection: p, total: make([]float32, p.width), chunk: make([]float32, p.width)}, base: make([]float32, p.width)}
		t.walker = newWalker(p.text, p.settings, t)
		t.walker.trace, t.walker.cuts = t, []cut{}
	}
	defer p.tracers.Put(t)
	t.allowed = nil
	t.walker.walk(c)
	t.blame(span{0, len(plainSpaces(c.Text))})

	scale, outputs := float64(inverseLength(t.total[0])), p.width-1
	parts := Parts{make([]float64, outputs), make([]Part, len(t.placed)), model.NewMatrix(len(t.placed), outputs)}
	add := func(dst []float64, sums []float32, by float64) {
		for i := range dst {
			dst[i] += by * float64(sums[1+i])
		}
	}
	add(parts.Base, t.base, scale)
	origin := origins(c.Text)
	for i, part := range t.placed {
		if parts.Parts[i] = (Part{part.start, part.end}); origin != nil {
			parts.Parts[i] = Part{origin[part.start], origin[part.end]}
		}
		if add(parts.Shares.Row(i), t.row(t.between, i), scale); part.chunk >= 0 {
			add(parts.Shares.Row(i), t.row(t.within, part.token), scale/float64(t.traced[part.chunk].repeats))
		}
	}
	return parts
}

// cut says where a token's own keys end among its chunk's, and then those of its pair with the token before.
type cut struct {
	span
	own, paired int
}

// tracer is a chunkStore that keeps each token's sums apart. It has no use for the cache, which holds only whole chunks'.
type tracer struct {
	projector
	base []float32
	// traced lists the distinct chunks, and tokens their tokens, each with a row of within.
	traced []tracedChunk
	tokens []span
	within []float32
	// placed lists the parts of the text, each with a row of between for the features outside any chunk.
	placed  []placed
	between []float32
	// blamed counts those features that have a place.
	blamed int
	// allowed holds the phrases yet to be passed that were cut from the text, and shift what those passed took out.
	allowed []normalize.Phrase
	shift   int
}

type tracedChunk struct{ first, tokens, repeats int }

// placed is a token of a chunk or, if chunk is negative, a longer stretch.
type placed struct {
	span
	chunk, token int
}

func (t *tracer) begin() {
	clear(t.total)
	clear(t.base)
	t.traced, t.tokens, t.within, t.placed, t.between = t.traced[:0], t.tokens[:0], t.within[:0], t.placed[:0], t.between[:0]
	t.blamed, t.shift = 0, 0
}

func (*tracer) expect([]uint64)            {}
func (*tracer) recall(uint64) (ends, bool) { return ends{}, false }

func (t *tracer) learn(_ uint64, _ ends, keys []uint64) {
	cuts, from := t.walker.cuts, 0
	t.traced, t.walker.cuts = append(t.traced, tracedChunk{first: len(t.tokens), tokens: len(cuts)}), cuts[:0]
	for _, c := range cuts {
		token := len(t.tokens)
		t.tokens, t.within = append(t.tokens, c.span), t.grown(t.within)
		t.divide(keys[from:c.own], t.row(t.within, token))
		if from = c.paired; c.paired > c.own {
			t.divide(keys[c.own:c.paired], t.row(t.within, token-1), t.row(t.within, token))
		}
	}
	t.divide(keys[from:], t.base) // a chunk of the context has no cuts
}

// follow places a chunk's tokens in the text, and halves the pairs that it has just formed with the token before.
func (t *tracer) follow(hash uint64, start int) {
	for ; len(t.allowed) > 0 && t.allowed[0].Start < start+t.shift; t.allowed = t.allowed[1:] {
		if passed := t.allowed[0]; passed.Allowed {
			t.shift += passed.End - passed.Start - len(" ")
		}
	}
	number, _ := t.walker.distinct.find(hash)
	chunk, first := &t.traced[number], len(t.placed)
	chunk.repeats++
	for token := chunk.first; token < chunk.first+chunk.tokens; token++ {
		at := span{start + t.shift + t.tokens[token].start, start + t.shift + t.tokens[token].end}
		t.placed, t.between = append(t.placed, placed{at, int(number), token}), t.grown(t.between)
	}
	t.divide(t.unblamed(), t.row(t.between, max(first-1, 0)), t.row(t.between, first))
}

// finish gives the last token its pair with the end of the text.
func (t *tracer) finish() { t.divide(t.unblamed(), t.row(t.between, len(t.placed)-1)) }

// blame gives a stretch of the text the latest features outside any chunk.
func (t *tracer) blame(at span) {
	t.placed, t.between = append(t.placed, placed{span: at, chunk: -1}), t.grown(t.between)
	t.divide(t.unblamed(), t.row(t.between, len(t.placed)-1))
}

func (t *tracer) unblamed() []uint64 {
	keys := t.walker.loose[t.blamed:]
	t.blamed += len(keys)
	return keys
}

// divide adds some features to the total, and an equal share of them to each of some rows.
func (t *tracer) divide(keys []uint64, rows ...[]float32) {
	if len(keys) == 0 {
		return
	}
	clear(t.chunk)
	t.addFeatures(t.chunk, keys)
	t.addChunk()
	each := 1 / float32(len(rows))
	for _, row := range rows {
		for i, sum := range t.chunk {
			row[i] += each * sum
		}
	}
}

func (t *tracer) row(rows []float32, i int) []float32 { return rows[i*t.width:][:t.width] }

func (t *tracer) grown(rows []float32) []float32 { return append(rows, make([]float32, t.width)...) }

// origins gives, for each offset in plainSpaces(text), that in text. It is nil if they are the same.
func origins(text string) (origin []int) {
	if len(plainSpaces(text)) == len(text) {
		return nil
	}
	for at := 0; at < len(text); at++ {
		origin = append(origin, at)
		if odd := slices.IndexFunc(oddSpaces[:], func(space string) bool { return strings.HasPrefix(text[at:], space) }); odd >= 0 {
			at += len(oddSpaces[odd]) - 1
		}
	}
	return append(origin, len(text))
}
