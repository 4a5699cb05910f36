package ngram

import (
	"errors"
	"math"
	"slices"
	"sync"

	"github.com/tameez/tameez/internal/hub/safetensors"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/parallel"
	"github.com/tameez/tameez/internal/text/normalize"
)

const (
	// cacheBytes is shared out among the cores, so that memory does not grow with their number.
	cacheBytes = 30 << 20
	// chunkBytes is about what a cached chunk takes besides its sums.
	chunkBytes         = 60
	fewestCachedChunks = 1 << 13
)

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
	walker   *walker
	capacity int
	// A known chunk's row is the sum of its features' rows, then the count of its recent uses.
	chunkRows []float32
	total     []float32
	found     []uint32
}

func (p *Projection) newProjector() *projector {
	w := &projector{
		Projection: p,
		capacity:   max(cacheBytes/parallel.Threads(0)/(chunkBytes+4*p.width), fewestCachedChunks),
		total:      make([]float32, p.width),
	}
	w.walker = newWalker(p.text, p.settings, func(keys []uint64) {
		start := len(w.chunkRows)
		w.chunkRows = append(roomFor(w.chunkRows, p.width+1), make([]float32, p.width+1)...)
		w.addFeatures(w.chunkRows[start:][:p.width], keys)
	})
	return w
}

func (w *projector) project(c *model.Comment, out []float64) {
	if len(w.walker.known) >= w.capacity || w.walker.comment > math.MaxInt32 {
		w.evict()
	}
	w.walker.walk(c)
	total := w.total
	clear(total)
	addRows(total, w.chunkRows, w.width+1, w.walker.chunks)
	for _, chunk := range w.walker.chunks {
		w.chunkRows[int(chunk)*(w.width+1)+w.width]++
	}
	w.addFeatures(total, w.walker.loose)
	scale := inverseLength(total[0])
	for output := range out {
		out[output] = float64(scale * total[1+output])
	}
}

// evict frees at least a third of the cache. It keeps the chunks that came back, the oldest
// first, since most new words are never seen again.
func (w *projector) evict() {
	var kept []uint32
	stride := w.width + 1
	for chunk := 0; chunk < len(w.walker.known) && len(kept) < w.capacity*2/3; chunk++ {
		if row := w.chunkRows[chunk*stride:][:stride]; row[w.width] > 1 {
			row[w.width] = 1
			copy(w.chunkRows[len(kept)*stride:], row)
			kept = append(kept, uint32(chunk))
		}
	}
	w.chunkRows = w.chunkRows[:len(kept)*stride]
	w.walker.retain(kept)
}

func (w *projector) addFeatures(sum []float32, keys []uint64) {
	w.found = w.vocabulary.findAll(w.found, keys)
	addRows(sum, w.rows, len(sum), w.found)
}

// addRows adds the first len(sum) numbers of the chosen rows to sum. It goes two columns at
// a time, so that the sums stay in registers and the reads of the rows overlap.
func addRows(sum, rows []float32, stride int, chosen []uint32) {
	for first := 0; first < len(sum); first += 2 {
		second := min(first+1, len(sum)-1)
		a, b := sum[first], sum[second]
		for _, r := range chosen {
			a, b = a+rows[int(r)*stride+first], b+rows[int(r)*stride+second]
		}
		sum[first], sum[second] = a, b
	}
}
