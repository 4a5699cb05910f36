package catalog

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/text/normalize"
)

// family is a way to join an encoder with a classifier.
type family struct {
	encoder, classifier string
	validate            func(Recipe) error
	load                func(Manifest, source, *normalize.Normalizer) (model.Predictor, error)
	// fit is nil for a family that is made of other models.
	fit func(context.Context, Training, *normalize.Normalizer) (model.Predictor, []model.Trial, error)
	// embed is nil for a family that gives no vectors.
	embed func(Recipe, source, *normalize.Normalizer) (savedEmbedder, error)
}

// families is the one place that lists the kinds of model.
var families []family

func init() { // an embedding may be borrowed from a model, so the table leads back to itself
	families = []family{
		{"ngram", "linear", validateNgramLinear, loadNgramLinear, fitNgramLinear, nil},
		{"transformer", "neural", validateTransformerNeural, loadTransformerNeural, fitTransformerNeural, embedTransformer},
		{"vectors", "neural", validateVectorsNeural, loadVectorsNeural, fitVectorsNeural, embedWords},
		{"models", "ensemble", validateEnsemble, loadEnsemble, nil, nil},
		denseFamily(meanOfWords, regression), denseFamily(meanOfWords, trees),
		denseFamily(frozenTransformer, regression), denseFamily(frozenTransformer, trees),
	}
}

func familyOf(r Recipe) (family, error) {
	var known []string
	for _, f := range families {
		if f.encoder == r.Encoder && f.classifier == r.Classifier {
			return f, nil
		}
		known = append(known, f.encoder+" with "+f.classifier)
	}
	return family{}, fmt.Errorf("the encoder %q does not go with the classifier %q; choose from %s",
		r.Encoder, r.Classifier, strings.Join(known, ", "))
}

// trainable is familyOf for a recipe that is to be trained.
func trainable(r Recipe) (family, error) {
	f, err := familyOf(r)
	if err == nil && f.classifier == "neural" && r.Neural == nil {
		err = errors.New("a checkpoint as it came has no recipe to train by: use --recipe xlmr --set transformer.checkpoint=ORG/NAME, or the checkpoint's folder")
	}
	return f, err
}
