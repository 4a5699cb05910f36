package ngram

import (
	"errors"
	"slices"
	"sync"

	"github.com/tameez/tameez/internal/hub/safetensors"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/parallel"
	"github.com/tameez/tameez/internal/text/normalize"
)

// cachedChunks is shared out among the cores, so that memory does not grow with their number.
const cachedChunks, fewestCachedChunks = 1 << 19, 1 << 14

// Projection multiplies comments' vectors with fixed weights, without building the vectors.
// It is safe for concurrent use.
type Projection struct {
	text       *normalize.Normalizer
	settings   Settings
	vocabulary index
	// A feature's row holds the square of its scale, then its scaled weight for each output.
	rows    []float32
	width   int
	workers sync.Pool
}

// Project joins the encoder with a weight for each feature and output.
func (e *Encoder) Project(weights []float32, outputs int) *Projection {
	rows := make([]float32, 0, len(e.scale)*(1+outputs))
	for feature, scale := range e.scale {
		rows = append(rows, scale*scale)
		for _, weight := range weights[feature*outputs:][:outputs] {
			rows = append(rows, scale*weight)
		}
	}
	return &Projection{text: e.text, settings: e.settings, vocabulary: e.vocabulary, rows: rows, width: 1 + outputs}
}

// Save puts the projection's tensors in f.
func (p *Projection) Save(f *safetensors.File) {
	safetensors.Put(f, "ngram.keys", p.vocabulary.keys, len(p.vocabulary.keys))
	safetensors.Put(f, "ngram.rows", p.rows, len(p.vocabulary.keys), p.width)
}

// LoadProjection takes a projection's tensors from f.
func LoadProjection(f *safetensors.File, text *normalize.Normalizer, s Settings, outputs int) (*Projection, error) {
	keys, err := safetensors.Take[uint64](f, "ngram.keys", safetensors.AnySize)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(keys, func(key uint64) bool { return familyOf(key) >= families }) {
		return nil, errors.New(`tensor "ngram.keys" holds an unknown kind of feature`)
	}
	rows, err := safetensors.Take[float32](f, "ngram.rows", len(keys), 1+outputs)
	if err != nil {
		return nil, err
	}
	return &Projection{text: text, settings: s, vocabulary: newIndex(keys), rows: rows, width: 1 + outputs}, nil
}

// Apply sets rows from to to of out to the products of those comments.
func (p *Projection) Apply(comments []model.Comment, out model.Matrix, from, to int) {
	w, ok := p.workers.Get().(*projector)
	if !ok {
		w = p.newProjector()
	}
	defer p.workers.Put(w)
	for i := from; i < to; i++ {
		w.project(&comments[i], out.Row(i))
	}
}

// projector is one goroutine's share of a Projection.
type projector struct {
	*Projection
	walker    *walker
	capacity  int
	chunkRows []float32 // the sum of each known chunk's rows
	total     []float32
	found     []uint32
}

func (p *Projection) newProjector() *projector {
	w := &projector{
		Projection: p,
		capacity:   max(cachedChunks/parallel.Threads(0), fewestCachedChunks),
		total:      make([]float32, p.width),
	}
	w.walker = newWalker(p.text, p.settings, func(keys []uint64) {
		w.chunkRows = append(w.chunkRows, make([]float32, p.width)...)
		w.addFeatures(w.chunkRows[len(w.chunkRows)-p.width:], keys)
	})
	return w
}

func (w *projector) project(c *model.Comment, out []float64) {
	if len(w.walker.known) >= w.capacity {
		w.walker.forget()
		w.chunkRows = w.chunkRows[:0]
	}
	w.walker.walk(c)
	clear(w.total)
	addRows(w.total, w.chunkRows, w.walker.chunks)
	w.addFeatures(w.total, w.walker.loose)
	scale := inverseLength(w.total[0])
	for output := range out {
		out[output] = float64(scale * w.total[1+output])
	}
}

func (w *projector) addFeatures(sum []float32, keys []uint64) {
	w.found = w.found[:0]
	for _, key := range keys {
		if feature, ok := w.vocabulary.find(key); ok {
			w.found = append(w.found, feature)
		}
	}
	addRows(sum, w.rows, w.found)
}

func addRows(sum, rows []float32, which []uint32) {
	for _, r := range which {
		for i, value := range rows[int(r)*len(sum):][:len(sum)] {
			sum[i] += value
		}
	}
}
