package ngram

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/tameez/tameez/internal/engine/kernel"
	"github.com/tameez/tameez/internal/engine/sparse"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/parallel"
	"github.com/tameez/tameez/internal/text/normalize"
)

// Encoder is a vocabulary of features, each with its scale.
type Encoder struct {
	text       *normalize.Normalizer
	settings   Settings
	vocabulary index
	scale      []float32
}

// New returns an encoder with no features yet.
func New(text *normalize.Normalizer, s Settings) *Encoder {
	return &Encoder{text: text, settings: s, vocabulary: newIndex(nil)}
}

// Inherit starts the vocabulary as that of a trained model, and returns the model's weights.
func (e *Encoder) Inherit(p *Projection) (weights []float32) {
	e.vocabulary, e.scale = newIndex(slices.Clone(p.vocabulary.keys)), nil
	for row := range slices.Chunk(p.rows, p.width) {
		scale := float32(math.Sqrt(float64(row[0])))
		e.scale = append(e.scale, scale)
		for _, scaled := range row[1:] {
			weights = append(weights, scaled/scale)
		}
	}
	return weights
}

// Fit adds the features of train to the vocabulary, and encodes train and val.
func (e *Encoder) Fit(ctx context.Context, job model.Job, train, val []model.Comment) (trainX, valX sparse.Matrix, err error) {
	var trainSet, valSet *collection
	var valErr error
	parallel.Do(job.Threads,
		func() { trainSet, err = collect(ctx, job, e.text, e.settings, train) },
		func() { valSet, valErr = collect(ctx, model.Job{}, e.text, e.settings, val) })
	if err = cmp.Or(err, valErr); err != nil {
		return trainX, valX, err
	}
	e.adopt(trainSet)
	parallel.Do(job.Threads,
		func() { trainX = e.normalised(trainSet.product(e, job.Threads)) },
		func() { valX = e.normalised(valSet.product(e, job.Threads)) })
	return trainX, valX, nil
}

// adopt adds the features that are common enough, commonest first, so that the weights
// in most use lie together in memory.
func (e *Encoder) adopt(c *collection) {
	weights, rows := e.settings.weights(), float64(c.rows.Rows())
	// What an inherited vocabulary lacks is at least as rare as anything that it has.
	var least [families]float32
	for feature, key := range e.vocabulary.keys {
		least[familyOf(key)] = max(least[familyOf(key)], e.scale[feature])
	}
	counts := c.featureCounts()
	chosen := commonestFirst(counts, uint32(max(e.settings.MinCount, 1)))
	if limit := e.settings.MaxFeatures; limit > 0 && len(chosen) > limit {
		chosen = chosen[:limit]
	}
	for _, feature := range chosen {
		key := c.features.keys[feature]
		if _, isNew := e.vocabulary.add(key); isNew {
			rarity := 1 + math.Log((1+rows)/(1+min(float64(counts[feature]), rows)))
			e.scale = append(e.scale, max(weights[familyOf(key)]*float32(rarity), least[familyOf(key)]))
		}
	}
}

// normalised scales each row of a product to unit length.
func (e *Encoder) normalised(p *sparse.Product) sparse.Matrix {
	squares, lengths := make([]kernel.Lanes, p.Columns()), make([]kernel.Lanes, p.Rows())
	for feature, scale := range e.scale {
		squares[feature][0] = scale * scale
	}
	p.Times(lengths, squares, nil)
	rowScale := make([]float32, p.Rows())
	for r := range rowScale {
		rowScale[r] = inverseLength(lengths[r][0])
	}
	return sparse.Matrix{Product: p, RowScale: rowScale, ColumnScale: e.scale}
}

func inverseLength(squared float32) float32 {
	if squared == 0 {
		return 0
	}
	return float32(1 / math.Sqrt(float64(squared)))
}
