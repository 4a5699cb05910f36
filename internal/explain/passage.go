package explain

import (
	"context"
	"slices"

	"github.com/tameez/tameez/internal/catalog"
	"github.com/tameez/tameez/internal/model"
)

// spansOf is nil unless the score comes from one of the comment's passages.
func (x explainer) spansOf(c model.Comment) []catalog.Span {
	if m := x.model; m.Kind == model.SeveralLabels && !slices.Contains(m.Passages.Harms, m.Labels[x.label]) {
		return nil
	}
	return x.model.Passages.Cut(c.Text)
}

// weighPassage explains the passage that the score comes from. No other word has any weight.
func (x explainer) weighPassage(ctx context.Context, c model.Comment, spans []catalog.Span, e *Explanation) error {
	m := x.model
	scores, err := m.ScorePassages(ctx, c, spans, x.Threads)
	if err != nil {
		return err
	}
	worst := m.WorstPassage(scores, x.label)
	span := spans[worst]
	c.Text = c.Text[span.Start:span.End]
	part, err := x.one(ctx, c, scores.Row(worst))
	if err != nil {
		return err
	}
	// The whole text's odds are the passage's times a factor, and so are those of its base.
	const edge = 1e-9
	logit := func(p float64) float64 { return model.Logit(min(max(p, edge), 1-edge)) }
	e.Base, e.Partial = model.Sigmoid(logit(part.Base)+logit(e.Score)-logit(part.Score)), true
	scale := 1.0
	if part.Score != part.Base {
		scale = (e.Score - e.Base) / (part.Score - part.Base)
	}
	for _, word := range part.Words {
		at, _ := slices.BinarySearchFunc(e.Words, span.Start+word.Start+1, func(w Word, offset int) int { return w.End - offset })
		e.Words[min(at, len(e.Words)-1)].Weight += scale * word.Weight
	}
	return nil
}
