package catalog

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/tameez/tameez/internal/classifier/linear"
	"github.com/tameez/tameez/internal/encoder/ngram"
	"github.com/tameez/tameez/internal/hub/safetensors"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/parallel"
	"github.com/tameez/tameez/internal/text/normalize"
	"github.com/tameez/tameez/internal/train/loop"
)

const interceptsTensor = "linear.intercepts"

// ngramLinear is a linear classifier on n-grams.
type ngramLinear struct {
	projection *ngram.Projection
	intercepts []float32
}

func validateNgramLinear(r Recipe) error {
	if r.Ngram == nil || r.Linear == nil {
		return errors.New("the recipe needs an ngram and a linear section")
	}
	if r.Transformer != nil || r.Neural != nil || r.Train.BestBy != "" || r.Train.Settings != (loop.Settings{}) {
		return errors.New("the settings of a neural network do not apply to an n-gram model: leave them out, or choose a recipe such as minilm")
	}
	return cmp.Or(r.Ngram.Validate(), r.Linear.Validate())
}

func fitNgramLinear(ctx context.Context, t Training, text *normalize.Normalizer) (model.Predictor, []model.Trial, error) {
	encoder := ngram.New(text, *t.Recipe.Ngram)
	var prior linear.Weights
	if t.From != nil {
		base := t.From.predictor.(*ngramLinear) // the recipe is the base's own
		prior = linear.Weights{ByFeature: encoder.Inherit(base.projection), Intercepts: base.intercepts}.
			Mix(inheritance(t.From.Task, t.Task))
	}
	fitX, valX, err := encoder.Fit(ctx, t.Job, t.Train.Comments, t.Val.Comments)
	if err != nil {
		return nil, nil, err
	}
	weights, trials, err := linear.Fit(ctx, t.Job, *t.Recipe.Linear, prior,
		linear.Data{X: fitX, Examples: t.Train}, linear.Data{X: valX, Examples: t.Val})
	if err != nil {
		return nil, nil, err
	}
	return &ngramLinear{encoder.Project(weights.ByFeature, len(weights.Intercepts)), weights.Intercepts}, trials, nil
}

func loadNgramLinear(m Manifest, from source, text *normalize.Normalizer) (model.Predictor, error) {
	n, outputs := &ngramLinear{}, len(m.Outputs())
	tensors, err := safetensors.Parse(from.files[weightsFile])
	if err == nil {
		n.projection, err = ngram.LoadProjection(tensors, text, *m.Recipe.Ngram, outputs)
	}
	if err == nil {
		n.intercepts, err = safetensors.Take[float32](tensors, interceptsTensor, outputs)
	}
	if err == nil {
		err = tensors.Done()
	}
	if err != nil {
		return nil, damaged(fmt.Errorf("%s: %w", weightsFile, err))
	}
	return n, nil
}

func (n *ngramLinear) Files() model.Files {
	var tensors safetensors.File
	n.projection.Save(&tensors)
	safetensors.Put(&tensors, interceptsTensor, n.intercepts, len(n.intercepts))
	return model.Files{weightsFile: tensors.Bytes()}
}

func (*ngramLinear) Cost() model.Cost { return model.Negligible }

func (n *ngramLinear) Logits(ctx context.Context, comments []model.Comment, out model.Matrix, threads int) error {
	parallel.For(threads, len(comments), 256, func(from, to int) {
		if ctx.Err() != nil {
			return
		}
		n.projection.Apply(comments, out, from, to)
		for r := from; r < to; r++ {
			for output, intercept := range n.intercepts {
				out.Row(r)[output] += float64(intercept)
			}
		}
	})
	return ctx.Err()
}
