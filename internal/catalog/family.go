package catalog

import (
	"context"
	"fmt"
	"strings"

	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/text/normalize"
)

// family is a way to join an encoder with a classifier.
type family struct {
	encoder, classifier string
	validate            func(Recipe) error
	fit                 func(context.Context, Training, *normalize.Normalizer) (model.Predictor, []model.Trial, error)
	load                func(Manifest, model.Files, *normalize.Normalizer) (model.Predictor, error)
}

// families is the one place that lists the kinds of model.
var families = []family{
	{"ngram", "linear", validateNgramLinear, fitNgramLinear, loadNgramLinear},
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
