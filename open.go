package tameez

import (
	"context"
	"slices"
	"sync"

	"github.com/tameez/tameez/internal/catalog"
	"github.com/tameez/tameez/internal/encoder/transformer"
	"github.com/tameez/tameez/internal/encoder/words"
	"github.com/tameez/tameez/internal/encoder/wordvec"
	"github.com/tameez/tameez/internal/engine/cpu"
	"github.com/tameez/tameez/internal/model"
)

// OpenOptions say how a transformer is to run. A zero field takes the default, or what the
// model was saved with. One that does not apply to the model is an error.
type OpenOptions struct {
	// Precision is "int8", the default, "bfloat16" or "float32".
	Precision string
	// LongText is "windows", the default, to read all of a long text, or "cut" to read only its start.
	LongText string
	// Window is the most tokens that are read at once.
	Window int
	// Positive is the one of a checkpoint's two classes to flag, and Harmless the one of more
	// that is no cause for alarm. By default their names decide. Vectors have no use for them.
	Positive, Harmless string
	// Threads caps the cores in use, for loading and for each call afterwards.
	Threads int
	// Progress, if not nil, is told how many bytes of a file have been downloaded.
	Progress func(file string, done, total int64)
}

func (o OpenOptions) inner() catalog.Options {
	return catalog.Options{
		Precision: cpu.Precision(o.Precision), LongText: transformer.LongText(o.LongText), Window: o.Window,
		Positive: o.Positive, Harmless: o.Harmless, Threads: o.Threads, Progress: o.Progress,
	}
}

// Open loads whatever "tameez score --model" takes: a model folder, that of a checkpoint or a PEFT adapter, or
// ORG/NAME[@REVISION] on the Hugging Face hub, which is downloaded unless it is cached.
func Open(ctx context.Context, name string, o OpenOptions) (*Model, error) {
	inner, err := catalog.Open(ctx, name, o.inner())
	if err != nil {
		return nil, err
	}
	return &Model{inner, o.Threads}, nil
}

// Embedder turns texts into vectors. It never changes, and is safe for concurrent use.
type Embedder struct {
	inner      model.Embedder
	threads    int
	neighbours func() (words.Neighbours, error)
}

// OpenEmbedder finds a model as [Open] does, and loads it to give vectors. A checkpoint needs no head for that.
// It also takes a file of word2vec, GloVe or fastText, and a folder of vectors from "tameez pretrain".
func OpenEmbedder(ctx context.Context, name string, o OpenOptions) (*Embedder, error) {
	inner, err := catalog.OpenEmbedder(ctx, name, o.inner())
	if err != nil {
		return nil, err
	}
	return &Embedder{inner, o.Threads, sync.OnceValues(func() (words.Neighbours, error) {
		known, err := catalog.AsWords(inner)
		if err != nil {
			return words.Neighbours{}, err
		}
		return known.Neighbours(context.WithoutCancel(ctx), o.Threads)
	})}, nil
}

// Width is the number of values in each vector.
func (e *Embedder) Width() int { return e.inner.Width() }

// Embed gives a vector for each text, in order. It fails for the same reasons as [Model.Score].
func (e *Embedder) Embed(ctx context.Context, texts []string) ([][]float32, error) {
	width := e.Width()
	values := make([]float32, len(texts)*width)
	err := inBatches(ctx, e.inner.Cost(), e.threads, len(texts), func(from, to, threads int) error {
		comments := make([]model.Comment, to-from)
		for i := range comments {
			comments[i].Text = texts[from+i]
		}
		return e.inner.Embed(ctx, comments, values[from*width:to*width], threads)
	})
	if err != nil {
		return nil, err
	}
	return slices.Collect(slices.Chunk(values, width)), nil
}

// Neighbour is a Word, with the cosine of its vector and another as its Similarity.
type Neighbour = wordvec.Neighbour

// Nearest gives up to so many of the words that are used like a text, the nearest first.
// It needs word vectors, and gives none for a text that they know nothing of.
func (e *Embedder) Nearest(ctx context.Context, text string, count int) ([]Neighbour, error) {
	neighbours, err := e.neighbours()
	if err != nil {
		return nil, err
	}
	return neighbours.Nearest(ctx, text, count)
}
