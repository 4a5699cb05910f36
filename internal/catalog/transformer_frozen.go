package catalog

import (
	"context"
	"errors"
	"fmt"

	"github.com/tameez/tameez/internal/encoder/transformer"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/text/normalize"
)

// frozenTransformer gives the vectors of any checkpoint, such as one of sentence-transformers.
var frozenTransformer = denseEncoder{
	name: "transformer",
	validate: func(r Recipe) error {
		if s := r.Transformer; s.Adapter.Rank > 0 || s.FrozenLayers != "" || s.Quantise != "" || s.AddedTokens != nil || s.Covers > 0 || s.Dropout != nil {
			return errors.New("under this classifier the transformer does not train, so only its checkpoint, window, long_text and precision apply: to fine-tune it, choose a recipe such as minilm")
		}
		if err := r.Transformer.Validate(); err != nil {
			return fmt.Errorf("transformer: %w", err)
		}
		return nil
	},
	fit: func(ctx context.Context, t Training, text *normalize.Normalizer) (savedEmbedder, error) {
		if t.From != nil {
			e := t.From.predictor.(*dense).encoder.(transformerEmbedder)
			e.text, *t.Recipe.Transformer = text, *t.From.Recipe.Transformer
			return e, nil
		}
		first, err := t.findStart(ctx)
		if err != nil {
			return nil, err
		}
		e, err := embedTransformer(t.Recipe, source{checkpoint: first.Folder, threads: t.Threads}, text)
		return e, first.origin.blame(err)
	},
	load: embedTransformer,
}

type transformerEmbedder struct {
	*transformer.Embedder
	preparer
	checkpointFiles
}

// embedTransformer also settles the recipe, so that a saved copy depends on no default.
func embedTransformer(r Recipe, from source, text *normalize.Normalizer) (savedEmbedder, error) {
	e := transformerEmbedder{preparer: preparer{text: text}, checkpointFiles: checkpointFiles{}}
	files, err := e.record(from).transformer(r)
	if err != nil {
		return nil, err
	}
	if e.Embedder, err = transformer.LoadEmbedder(files, *r.Transformer, from.threads); err != nil {
		return nil, err
	}
	*r.Transformer = e.Settings()
	return e, nil
}

func (e transformerEmbedder) Embed(ctx context.Context, comments []model.Comment, out []float32, threads int) error {
	return e.Embedder.Embed(ctx, e.prepare(comments, threads), out, threads)
}
