package words

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/tameez/tameez/internal/encoder/window"
	"github.com/tameez/tameez/internal/encoder/wordvec"
	"github.com/tameez/tameez/internal/engine/cpu"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/text/normalize"
)

// Embedder gives a vector for each text: the mean of its words', or a deep method's own.
type Embedder struct{ runner }

// NewEmbedder computes in float32, as a tree's choice may turn on the last digit.
func NewEmbedder(e *Embedding, text *normalize.Normalizer, threads int) (*Embedder, error) {
	compiled, err := window.Compile(e.graph(true), e.weights(), cpu.Options{Precision: cpu.Float32, Threads: threads})
	return &Embedder{runner{compiled, e, framing{length: longest}, text, new(sync.Pool)}}, err
}

// Width is the number of values in a vector.
func (e *Embedder) Width() int { return e.Runner.Width() }

// Cost is negligible, so batches are best run side by side.
func (*Embedder) Cost() model.Cost { return model.Negligible }

// Embed fills out with a vector for each comment's text.
func (e *Embedder) Embed(ctx context.Context, comments []model.Comment, out []float32, threads int) error {
	return e.run(ctx, comments, threads, func(first int) window.Gather { return window.Average(out[first*e.Width():], e.Width()) })
}

// Vocabulary gives the vector of each word that the embedding knows, as it is when it stands alone.
func (e *Embedder) Vocabulary(ctx context.Context, threads int) (*wordvec.Vectors, error) {
	wordOf := methods[e.Method].word
	if wordOf == nil {
		return e.table, nil
	}
	var known []string
	for _, key := range e.table.Words {
		if word := wordOf(key); word != "" {
			known = append(known, word)
		}
	}
	r, vectors := &reader{Embedding: e.Embedding, framing: e.framing}, make([]float32, 0, len(known)*e.Width())
	for some := range slices.Chunk(known, 4096) {
		for _, word := range some {
			r.frame(&r.pack.Batch, []string{word}, nil)
			r.pack.Note(0, 0)
		}
		if err := e.Flush(ctx, &r.pack, threads, func(_, _ int, vector []float32) { vectors = append(vectors, vector...) }); err != nil {
			return nil, err
		}
	}
	return wordvec.New(known, e.Width(), vectors), nil
}

// Steps gives the text steps of an embedder that has any.
func (e *Embedder) Steps() normalize.Steps { return e.text.Steps() }

// Neighbours finds the words that are used like a text. It is safe for concurrent use.
type Neighbours struct {
	*Embedder
	vocabulary *wordvec.Vectors
}

// Neighbours works out the vocabulary's vectors, once for any number of searches.
func (e *Embedder) Neighbours(ctx context.Context, threads int) (Neighbours, error) {
	vocabulary, err := e.Vocabulary(ctx, threads)
	return Neighbours{e, vocabulary}, err
}

// Nearest gives up to so many words other than the text itself, the nearest first. A text with no known word or part of one has none.
func (n Neighbours) Nearest(ctx context.Context, text string, count int) ([]wordvec.Neighbour, error) {
	r := reader{Embedding: n.Embedding, splitter: splitter{text: n.text}}
	words := r.appendWords(nil, text)
	if !slices.ContainsFunc(words, r.knows) {
		return nil, nil
	}
	vector := make([]float32, n.Width())
	err := n.Embed(ctx, []model.Comment{{Text: text}}, vector, 1)
	return n.vocabulary.Nearest(vector, count, strings.Join(words, " ")), err
}
