package catalog

import (
	"context"
	"io/fs"
	"strings"

	"github.com/tameez/tameez/internal/encoder/ngram"
	"github.com/tameez/tameez/internal/engine/sparse"
	"github.com/tameez/tameez/internal/hub"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/text/lexicon"
	"github.com/tameez/tameez/internal/text/normalize"
)

// Representation is how a model sees some comments: as Sparse if that is not nil, or else as Vectors.
type Representation struct {
	Vectors model.Vectors
	Sparse  *sparse.Matrix
	// Basis says in a few words what the numbers are.
	Basis string
}

// Represent gives the vectors that a model's classifier reads. For a model that has none, or for
// nil, it gives n-grams. Feature columns are left out.
func Represent(ctx context.Context, m *Model, comments []model.Comment, threads int) (r Representation, err error) {
	if m == nil {
		return representNgrams(ctx, lexicon.Builtin(), nil, comments, threads)
	}
	predictor := m.predictor
	if view, ok := predictor.(oneOutput); ok {
		predictor = view.Predictor
	}
	switch p := predictor.(type) {
	case *ngramLinear:
		return representNgrams(ctx, m.lexicon, p.projection, comments, threads)
	case *dense:
		if r.Basis = "the model's word vectors, pooled over each comment"; m.Recipe.Transformer != nil {
			r.Basis = "the transformer's vector of each comment"
		}
		r.Vectors, err = (&dense{encoder: p.encoder, pairs: p.pairs}).features(ctx, comments, threads)
		return r, err
	case *vectorsNeural:
		r.Basis = "the network's summary of each comment"
		r.Vectors, err = p.Summarise(ctx, comments, threads)
		return r, err
	case *transformerNeural:
		// An adapter's base may have left the hub's cache, or never have been there.
		if files, err := p.reopen(ctx).transformer(m.Recipe); err == nil {
			r.Basis = "the transformer's pooled state of each comment"
			r.Vectors, err = p.Summarise(ctx, files, p.prepare(comments, threads), threads)
			return r, err
		}
	}
	return Represent(ctx, nil, comments, threads)
}

// representNgrams takes the features of the default recipe, stressed by a model's weights unless that is nil.
func representNgrams(ctx context.Context, words *lexicon.Lexicon, weights *ngram.Projection, comments []model.Comment, threads int) (Representation, error) {
	const fewComments = 200
	r := Representation{Basis: "words, character n-grams and sound keys"}
	usual, err := ResolveRecipe("", nil)
	if err != nil {
		return r, err
	}
	settings := *usual.Ngram
	settings.Shapes, settings.Context = 0, 0 // they would gather comments by their length, or their thread
	if len(comments) < fewComments {
		settings.MinCount = 1
	}
	encoder := ngram.New(normalize.New(usual.Text, words), settings)
	x, _, err := encoder.Fit(ctx, model.Job{Threads: threads}, comments, nil)
	if r.Sparse = &x; err == nil && weights != nil {
		r.Basis += ", weighted by the model"
		for feature, stress := range encoder.Stress(weights) {
			x.ColumnScale[feature] *= stress
		}
	}
	return r, err
}

// reopen gives the files again as they were read, whatever has since become of their folder.
func (c checkpointFiles) reopen(ctx context.Context) source {
	s := source{checkpoint: held{c, checkpointFolder}, hub: bases(ctx, hub.Options{Offline: true})}
	for name := range c {
		if strings.HasPrefix(name, baseFolder) {
			s.base = held{c, baseFolder}
		}
	}
	return s
}

// held is those of some checkpointFiles that lie in one folder.
type held struct {
	files  checkpointFiles
	prefix string
}

func (h held) Open(name string) (fs.File, error) {
	if file := h.files[h.prefix+name]; file != nil {
		return file.Reader(), nil
	}
	return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
}
