package catalog

import (
	"errors"
	"fmt"
	"io/fs"

	"github.com/tameez/tameez/internal/encoder/transformer"
	"github.com/tameez/tameez/internal/hub/mapped"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/text/normalize"
)

// noSteps leaves text as it is.
var noSteps = normalize.Steps{
	URLs: normalize.Keep, Mentions: normalize.Keep, Numbers: normalize.Keep, Hashtags: normalize.Keep,
	Emoji: normalize.Keep, Punctuation: normalize.Keep, HTMLEntities: normalize.Keep,
}

// transformerNeural is a transformer under the head of its checkpoint.
type transformerNeural struct {
	*transformer.Classifier
	opened map[string]*mapped.File
}

func validateTransformerNeural(r Recipe) error {
	switch {
	case r.Transformer == nil:
		return errors.New("the recipe needs a transformer section")
	case r.Text != noSteps:
		return errors.New("a transformer takes no text steps")
	}
	if err := r.Transformer.Validate(); err != nil {
		return fmt.Errorf("transformer: %w", err)
	}
	return nil
}

// loadTransformerNeural also settles the recipe, so that a saved copy depends on no default.
func loadTransformerNeural(m Manifest, from source, _ *normalize.Normalizer) (model.Predictor, error) {
	folder := recorder{from.checkpoint, map[string]*mapped.File{}}
	classifier, err := transformer.LoadClassifier(folder, *m.Recipe.Transformer, m.Task, from.threads)
	if err != nil {
		return nil, err
	}
	*m.Recipe.Transformer = classifier.Settings()
	return &transformerNeural{classifier, folder.opened}, nil
}

func embedTransformer(r Recipe, from source) (model.Embedder, error) {
	e, err := transformer.LoadEmbedder(from.checkpoint, *r.Transformer, from.threads)
	if err != nil {
		return nil, err
	}
	return e, nil
}

// Files gives the checkpoint's files as they are mapped, so they last only as long as t is reachable.
func (t *transformerNeural) Files() model.Files {
	files := model.Files{}
	for name, file := range t.opened {
		files[checkpointFolder+name] = file.Bytes()
	}
	return files
}

// recorder holds on to each file that is opened through it. Those are all that a copy of the
// model needs, and they can still be saved once their folder has been replaced or removed.
type recorder struct {
	folder fs.FS
	opened map[string]*mapped.File
}

func (r recorder) Open(name string) (fs.File, error) {
	if r.opened[name] == nil {
		file, err := mapped.Open(r.folder, name)
		if err != nil {
			return nil, err
		}
		r.opened[name] = file
	}
	return r.folder.Open(name)
}
