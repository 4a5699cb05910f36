package transformer

import (
	"context"
	"strings"

	"github.com/tameez/tameez/internal/encoder/transformer/arch"
	"github.com/tameez/tameez/internal/encoder/window"
	"github.com/tameez/tameez/internal/model"
)

// Embedder is a checkpoint with the pooling of sentence-transformers. It is safe for concurrent use.
type Embedder struct {
	*network
	sentence *arch.Sentence
}

// LoadEmbedder opens any checkpoint. One that names no pooling gives the mean of its tokens.
func LoadEmbedder(from Source, s Settings, threads int) (*Embedder, error) {
	config, err := from.config()
	if err != nil {
		return nil, err
	}
	e := &Embedder{}
	if e.sentence, err = arch.ReadSentence(from.Folder); err != nil {
		return nil, err
	}
	out, err := config.Embedder(e.sentence)
	if err != nil {
		return nil, err
	}
	if e.network, err = newNetwork(from, config.Input, s, e.sentence.MaxTokens); err != nil {
		return nil, err
	}
	return e, e.compile(config, graph{out, out}, from, threads)
}

// Embed fills out with a vector for each comment's text.
func (e *Embedder) Embed(ctx context.Context, comments []model.Comment, out []float32, threads int) error {
	texts := make([]model.Comment, len(comments))
	for i := range comments {
		if texts[i].Text = e.sentence.Prompt + comments[i].Text; e.sentence.Lowercase {
			texts[i].Text = strings.ToLower(texts[i].Text)
		}
	}
	return e.run(ctx, texts, threads, window.Average(out, e.Width()))
}
