package transformer

import (
	"context"
	"math"
	"strings"

	"github.com/tameez/tameez/internal/encoder/transformer/arch"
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

// Width is the number of values in a vector.
func (e *Embedder) Width() int { return e.width }

// Embed fills out with a vector for each comment's text. That of a long text has the direction of
// its windows' mean and their mean length, so vectors of length one stay so.
func (e *Embedder) Embed(ctx context.Context, comments []model.Comment, out []float32, threads int) error {
	texts := make([]model.Comment, len(comments))
	for i := range comments {
		if texts[i].Text = e.sentence.Prompt + comments[i].Text; e.sentence.Lowercase {
			texts[i].Text = strings.ToLower(texts[i].Text)
		}
	}
	sum, lengths := make([]float64, e.width), 0.0
	return e.run(ctx, texts, threads, func(comment, before int, outputs []float32) {
		if before == 0 {
			clear(sum)
			lengths = 0
		}
		var own, joint float64
		for i, x := range outputs {
			sum[i] += float64(x)
			own, joint = own+float64(x)*float64(x), joint+sum[i]*sum[i]
		}
		lengths += math.Sqrt(own)
		scale, vector := 0.0, out[comment*e.width:][:e.width]
		if joint > 0 {
			scale = lengths / float64(before+1) / math.Sqrt(joint)
		}
		for i := range vector {
			vector[i] = float32(scale * sum[i])
		}
	})
}
