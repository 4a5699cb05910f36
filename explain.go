package tameez

import (
	"context"
	"errors"
	"fmt"

	"github.com/tameez/tameez/internal/encoder/meta"
	"github.com/tameez/tameez/internal/explain"
	"github.com/tameez/tameez/internal/model"
)

// ExplainOptions say which score to explain, and how. The zero value serves every model.
type ExplainOptions struct {
	// Method is "shap", which is the default, "lime" or, for a neural model, "ig".
	Method string
	// Label names the score. By default it is the positive one of two classes, and
	// otherwise each comment's strongest label that is not the harmless one.
	Label string
	// Samples is how many variants of a comment are scored or, for "ig", the steps of the integral.
	// By default it suits the model's cost, and "shap" on an n-gram model is exact without any.
	Samples int
	Seed    uint64
}

// Explanation says how a comment came by one of its scores.
type Explanation struct {
	Label string  `json:"label"`
	Score float64 `json:"score"`
	// Base is the score without the words. The weights of "shap" sum to Score less Base, and those of "ig" nearly so.
	Base float64 `json:"base"`
	// Words has every word, in order.
	Words []Word `json:"words"`
	// Highlights has those to show as the cause. It is empty unless the model gives the comment the label.
	Highlights []Word `json:"highlights"`
	// Exact marks Shapley values that owe nothing to sampling.
	Exact bool `json:"exact"`
	// Partial marks a text so long that only its most telling passages were weighed word by word.
	Partial bool `json:"partial,omitempty"`
}

// Word is a word of a comment, or an emoji, a link or a run of punctuation.
type Word struct {
	Text string `json:"text"`
	// Start and End are in bytes.
	Start int `json:"start"`
	End   int `json:"end"`
	// Weight is what the word adds to the score.
	Weight float64 `json:"weight"`
}

// Explain weighs the words of each comment.
func (m *Model) Explain(ctx context.Context, comments []Comment, o ExplainOptions) ([]Explanation, error) {
	all, err := explain.Explain(ctx, m.inner, innerComments(comments), m.explaining(o))
	if err != nil {
		return nil, numbered(err)
	}
	explained := make([]Explanation, len(all))
	for i, e := range all {
		explained[i] = Explanation{e.Label, e.Score, e.Base, outerWords(e.Words), outerWords(e.Highlights()), e.Exact, e.Partial}
	}
	return explained, nil
}

// StrongWord is a word in lower case, with its usual weight and the number of comments that this was taken from.
type StrongWord struct {
	Word   string  `json:"word"`
	Weight float64 `json:"weight"`
	Count  int     `json:"count"`
}

// Strongest gives the n words of some comments that push most toward a label, and then the n that push
// most away, from the highest weight to the lowest. The default label is the first that is not the harmless one.
// Of more comments than the model can explain quickly, it reads a random part.
func (m *Model) Strongest(ctx context.Context, comments []Comment, n int, o ExplainOptions) ([]StrongWord, error) {
	ranked, err := explain.Strongest(ctx, m.inner, innerComments(comments), m.explaining(o), n)
	if err != nil {
		return nil, numbered(err)
	}
	words := make([]StrongWord, len(ranked))
	for i, r := range ranked {
		words[i] = StrongWord(r)
	}
	return words, nil
}

func (m *Model) explaining(o ExplainOptions) explain.Options {
	return explain.Options{Method: explain.Method(o.Method), Label: o.Label, Samples: o.Samples, Seed: o.Seed, Threads: m.threads}
}

func innerComments(comments []Comment) []model.Comment {
	inner := make([]model.Comment, len(comments))
	for i, c := range comments {
		inner[i] = model.Comment(c)
	}
	return inner
}

func outerWords(inner []explain.Word) []Word {
	words := make([]Word, len(inner))
	for i, word := range inner {
		words[i] = Word(word)
	}
	return words
}

// numbered says which comment an error about a feature column is for.
func numbered(err error) error {
	if bad, ok := errors.AsType[*meta.CellError](err); ok {
		return fmt.Errorf("comment %d: %w", bad.Comment+1, err)
	}
	return err
}
