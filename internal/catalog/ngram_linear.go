package catalog

import (
	"cmp"
	"context"
	"slices"
	"sync/atomic"

	"github.com/tameez/tameez/internal/classifier/linear"
	"github.com/tameez/tameez/internal/encoder/meta"
	"github.com/tameez/tameez/internal/encoder/ngram"
	"github.com/tameez/tameez/internal/hub/safetensors"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/parallel"
	"github.com/tameez/tameez/internal/text/normalize"
)

// ngramLinear is a linear classifier on n-grams and, if meta is not nil, feature columns.
type ngramLinear struct {
	projection *ngram.Projection
	meta       *meta.Encoder
	// rest holds the intercepts, and the weights of the feature columns.
	rest linear.Weights
}

func validateNgramLinear(r Recipe) error { return cmp.Or(r.Ngram.Validate(), r.Linear.Validate()) }

func fitNgramLinear(ctx context.Context, t Training, text *normalize.Normalizer) (model.Predictor, []model.Trial, error) {
	encoder := ngram.New(text, *t.Recipe.Ngram)
	var base *ngramLinear
	var inherited []float32
	if t.From != nil {
		base = t.From.predictor.(*ngramLinear) // the recipe is the base's own
		inherited = encoder.Inherit(base.projection)
	}
	fitX, valX, err := encoder.Fit(ctx, t.Job, t.Train.Comments, t.Val.Comments)
	fitFlags, fitErr := t.flagsOf(t.Train.Comments)
	valFlags, valErr := t.flagsOf(t.Val.Comments)
	if err := cmp.Or(err, fitErr, valErr); err != nil {
		return nil, nil, err
	}
	var prior linear.Weights
	if base != nil {
		prior = base.prior(inherited, fitX.Columns()).Mix(inheritance(t.From.Task, t.Task))
	}
	weights, trials, err := linear.Fit(ctx, t.Job, *t.Recipe.Linear, prior,
		linear.Data{X: fitX, Flags: fitFlags, Examples: t.Train}, linear.Data{X: valX, Flags: valFlags, Examples: t.Val})
	if err != nil {
		return nil, nil, err
	}
	outputs := len(weights.Intercepts)
	rest := linear.Weights{ByFeature: slices.Clone(weights.ByFeature[fitX.Columns()*outputs:]), Intercepts: weights.Intercepts}
	return &ngramLinear{encoder.Project(weights.ByFeature, outputs), t.Meta, rest}, trials, nil
}

func loadNgramLinear(m Manifest, from source, text *normalize.Normalizer) (model.Predictor, error) {
	n, outputs := &ngramLinear{meta: m.meta}, len(m.Outputs())
	tensors, err := safetensors.Parse(from.files[weightsFile])
	if err == nil {
		n.projection, err = ngram.LoadProjection(tensors, text, *m.Recipe.Ngram, outputs)
	}
	if err == nil {
		n.rest, err = linear.Load(tensors, n.meta.Width(false), outputs)
	}
	if err == nil {
		err = tensors.Done()
	}
	if err != nil {
		return nil, damagedFile(weightsFile, err)
	}
	return n, nil
}

func (n *ngramLinear) Files() model.Files {
	var tensors safetensors.File
	n.projection.Save(&tensors)
	n.rest.Save(&tensors)
	return model.Files{weightsFile: tensors.Bytes()}
}

func (*ngramLinear) Cost() model.Cost { return model.Negligible }

func (n *ngramLinear) Logits(ctx context.Context, comments []model.Comment, out model.Matrix, threads int) error {
	var failure atomic.Pointer[error]
	parallel.For(threads, len(comments), 256, func(from, to int) {
		if ctx.Err() != nil {
			return
		}
		n.projection.Apply(comments, out, from, to)
		for r := from; r < to; r++ {
			for output, intercept := range n.rest.Intercepts {
				out.Row(r)[output] += float64(intercept)
			}
		}
		if n.meta != nil {
			if err := n.addMeta(comments, out, from, to); err != nil {
				failure.Store(new(err))
			}
		}
	})
	if err := failure.Load(); err != nil {
		return *err
	}
	return ctx.Err()
}
