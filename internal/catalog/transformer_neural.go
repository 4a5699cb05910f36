package catalog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/tameez/tameez/internal/classifier/neural"
	"github.com/tameez/tameez/internal/encoder/transformer"
	"github.com/tameez/tameez/internal/hub/mapped"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/text/normalize"
)

// transformerNeural is a transformer under a head, behind any text steps.
type transformerNeural struct {
	*transformer.Classifier
	preparer
	checkpointFiles
}

func validateTransformerNeural(r Recipe) error {
	if err := r.Transformer.Validate(); err != nil {
		return fmt.Errorf("transformer: %w", err)
	}
	switch {
	case r.Neural != nil && (r.Neural.Head == neural.Dual || r.Neural.Head == neural.Transformer):
		return fmt.Errorf("the head %s is for the encoder vectors: choose another, or a recipe such as bilstm-dual", r.Neural.Head)
	case r.Neural != nil:
		return cmp.Or(r.Neural.Validate(), r.Train.ValidateLoop())
	case r.Text != noSteps:
		return errors.New("a checkpoint as it came takes no text steps")
	}
	return nil
}

// head is nil for the checkpoint's own.
func (r Recipe) head() transformer.Head {
	if r.Neural == nil || r.Neural.Head == neural.Own {
		return nil
	}
	return r.Neural.Apply
}

// loadTransformerNeural also settles the recipe, so that a saved copy depends on no default.
func loadTransformerNeural(m Manifest, from source, text *normalize.Normalizer) (model.Predictor, error) {
	t := &transformerNeural{preparer: preparer{text, m.Recipe.Neural == nil || m.Recipe.Transformer.Pairs}, checkpointFiles: checkpointFiles{}}
	files, err := t.record(from).transformer(m.Recipe)
	if err != nil {
		return nil, err
	}
	if t.Classifier, err = transformer.LoadClassifier(files, *m.Recipe.Transformer, m.Task, from.threads); err != nil {
		return nil, err
	}
	*m.Recipe.Transformer = t.Settings()
	return t, nil
}

func (t *transformerNeural) Logits(ctx context.Context, comments []model.Comment, out model.Matrix, threads int) error {
	return t.Classifier.Logits(ctx, t.prepare(comments, threads), out, threads)
}

// checkpointFiles holds those that a transformer has opened, by their names in a model's folder.
type checkpointFiles map[string]*mapped.File

func (c checkpointFiles) record(from source) source {
	if from.checkpoint = (recorder{from.checkpoint, checkpointFolder, c}); from.base != nil {
		from.base = recorder{from.base, baseFolder, c}
	}
	return from
}

// Files gives them as they are mapped, so they last only as long as c is reachable.
func (c checkpointFiles) Files() model.Files {
	files := model.Files{}
	for name, file := range c {
		files[name] = file.Bytes()
	}
	return files
}

// transformer finds a transformer's files. An adapter's base is a copy that the model holds, or else on the hub.
func (s source) transformer(r Recipe) (files transformer.Source, err error) {
	if s.base != nil && isAdapter(s.checkpoint) {
		return transformer.OpenPEFT(s.checkpoint, func(string, string) (fs.FS, error) { return s.base, nil })
	}
	files = transformer.Source{Folder: s.checkpoint, Base: s.base, Head: r.head()}
	if t := r.Transformer; t.Adapter.Rank > 0 && files.Base == nil {
		files.Base, err = s.hub(t.Checkpoint + "@" + t.Commit)
	}
	return files, err
}

// recorder holds on to each file that is opened through it. Those are all that a copy of the
// model needs, and they can still be saved once their folder has been replaced or removed.
type recorder struct {
	folder fs.FS
	// prefix is the folder's place in a model's.
	prefix string
	opened map[string]*mapped.File
}

func (r recorder) Open(name string) (fs.File, error) {
	if r.opened[r.prefix+name] == nil {
		file, err := mapped.Open(r.folder, name)
		if err != nil {
			return nil, err
		}
		r.opened[r.prefix+name] = file
	}
	return r.opened[r.prefix+name].Reader(), nil
}

// addedTokens lists the recipe's own, and those that its text steps write.
func (r Recipe) addedTokens() []string {
	tokens := slices.Clone(r.Transformer.AddedTokens)
	for _, token := range placeholders(r.Text) {
		if !slices.Contains(tokens, token) {
			tokens = append(tokens, token)
		}
	}
	return tokens
}
