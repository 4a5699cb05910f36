package ngram

import (
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/tameez/tameez/internal/hub/safetensors"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/text/normalize"
)

// Projection multiplies comments' vectors with fixed weights, without building the vectors.
// It is safe for concurrent use.
type Projection struct {
	text       *normalize.Normalizer
	settings   Settings
	vocabulary index
	// A feature's row holds the square of its scale, then its scaled weight for each output.
	rows             []float32
	width            int
	cache            atomic.Pointer[cache]
	workers, tracers sync.Pool
}

func newProjection(text *normalize.Normalizer, s Settings, vocabulary index, rows []float32, outputs int) *Projection {
	p := &Projection{text: text, settings: s, vocabulary: vocabulary, rows: rows, width: 1 + outputs}
	p.cache.Store(newCache(firstCacheBytes, p.width))
	return p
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
	return newProjection(e.text, e.settings, e.vocabulary, rows, outputs)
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
	return newProjection(text, s, newIndex(keys), rows, outputs), nil
}

// Apply sets rows from to to of out to the products of those comments.
func (p *Projection) Apply(comments []model.Comment, out model.Matrix, from, to int) {
	w, ok := p.workers.Get().(*projector)
	if !ok {
		w = &projector{Projection: p, total: make([]float32, p.width), chunk: make([]float32, p.width+p.width%2)}
		w.walker = newWalker(p.text, p.settings, w)
	}
	defer p.workers.Put(w)
	w.chunks, w.learnt = p.cache.Load(), 0
	for i := from; i < to; i++ {
		w.addFeatures(w.total, w.walker.walk(&comments[i]))
		for output, sum := range w.total[1:] {
			out.Row(i)[output] = float64(inverseLength(w.total[0]) * sum)
		}
	}
	if w.chunks.outgrown(w.learnt) {
		p.cache.Store(newCache(cacheGrowth*w.chunks.bytes(), p.width))
	}
}

// projector is one goroutine's share of a Projection. As a chunkStore it adds up a comment's rows.
type projector struct {
	*Projection
	walker       *walker
	chunks       *cache
	learnt       int
	total, chunk []float32
	found        []uint32
}

func (w *projector) begin()                 { clear(w.total) }
func (w *projector) expect(hashes []uint64) { w.chunks.fetch(hashes) }

func (w *projector) recall(hash uint64) (ends, bool) {
	e, known := w.chunks.get(hash, w.chunk)
	if known {
		w.addChunk()
	}
	return e, known
}

func (w *projector) learn(hash uint64, e ends, keys []uint64) {
	clear(w.chunk)
	w.addFeatures(w.chunk[:w.width], keys)
	w.chunks.put(hash, e, w.chunk)
	w.addChunk()
	w.learnt++
}

func (w *projector) addChunk() {
	for i := range w.total {
		w.total[i] += w.chunk[i]
	}
}

// addFeatures adds the rows of the keys that the vocabulary has. It goes two columns at a
// time, so that the sums stay in registers and the reads of the rows overlap.
func (w *projector) addFeatures(sum []float32, keys []uint64) {
	w.found = w.vocabulary.findAll(w.found, keys)
	for first := 0; first < len(sum); first += 2 {
		second := min(first+1, len(sum)-1)
		a, b := sum[first], sum[second]
		for _, feature := range w.found {
			row := w.rows[int(feature)*len(sum):]
			a, b = a+row[first], b+row[second]
		}
		sum[first], sum[second] = a, b
	}
}
