package catalog

import (
	"context"
	"sort"

	"github.com/tameez/tameez/internal/encoder/ngram"
	"github.com/tameez/tameez/internal/encoder/transformer"
	"github.com/tameez/tameez/internal/encoder/window"
	"github.com/tameez/tameez/internal/model"
)

// ReadsOnlyStart reports whether the model passes over the rest of a long text.
func (m *Model) ReadsOnlyStart() bool {
	return m.Recipe.Transformer != nil && m.Recipe.Transformer.LongText == transformer.Cut
}

// IsLinear reports whether the model's logits are sums over n-grams, so that Trace serves it.
func (m *Model) IsLinear() bool {
	_, linear := m.predictor.(*ngramLinear)
	return linear
}

// Trace divides a comment's logits among parts of its text. The base has the intercepts, the context and the feature columns.
func (m *Model) Trace(c model.Comment) (parts ngram.Parts, err error) {
	n := m.predictor.(*ngramLinear)
	parts = n.projection.Trace(&c)
	for output, intercept := range n.rest.Intercepts {
		parts.Base[output] += float64(intercept)
	}
	if n.meta != nil {
		err = n.addMeta([]model.Comment{c}, model.Matrix{Columns: len(parts.Base), Data: parts.Base}, 0, 1)
	}
	return parts, err
}

// integrator is a network whose gradients reach its words.
type integrator interface {
	Integrate(ctx context.Context, c model.Comment, in window.Integral) (ends [2]float64, err error)
}

// HasGradients reports whether Integrate serves the model.
func (m *Model) HasGradients() bool {
	_, has := m.predictor.(integrator)
	return has
}

// Integrate visits the integrated gradients of a comment of a few kilobytes at most, by bytes of its original text.
func (m *Model) Integrate(ctx context.Context, c model.Comment, in window.Integral) (ends [2]float64, err error) {
	return m.predictor.(integrator).Integrate(ctx, c, in)
}

func (v *vectorsNeural) Integrate(ctx context.Context, c model.Comment, in window.Integral) ([2]float64, error) {
	return v.Scorer.(integrator).Integrate(ctx, c, in)
}

func (t *transformerNeural) Integrate(ctx context.Context, c model.Comment, in window.Integral) ([2]float64, error) {
	prepared := t.prepare([]model.Comment{c}, 1)[0]
	if t.text.Steps() == noSteps {
		return t.Classifier.Integrate(ctx, prepared, 0, in)
	}
	// The prepared text is any tag, and then the tokens with a space between each two.
	_, tokens := t.normalize(c.Text, t.toSpare(t.Settings().AddedTokens))
	ends, at := make([]int, len(tokens)), len(prepared.Text)
	for i := len(tokens) - 1; i >= 0; i-- {
		ends[i], at = at, at-len(tokens[i].Text)-len(" ")
	}
	visit := in.Visit
	in.Visit = func(start, end int, weight float64) {
		first := sort.SearchInts(ends[:len(ends)-1], start+1)
		last := max(sort.SearchInts(ends[:len(ends)-1], end), first)
		visit(tokens[first].Start, tokens[last].End, weight)
	}
	return t.Classifier.Integrate(ctx, prepared, max(at, 0), in)
}
