package words

import (
	"context"
	"slices"

	"github.com/tameez/tameez/internal/encoder/window"
	"github.com/tameez/tameez/internal/model"
)

// Integrate finds the integrated gradients of a comment. Its words start from an average vector rather
// than from zeros, as some networks normalise them first of all. The context and a language tag keep theirs.
func (s *scorer) Integrate(ctx context.Context, c model.Comment, in window.Integral) (ends [2]float64, err error) {
	r := &reader{Embedding: s.Embedding, framing: s.framing, splitter: splitter{text: s.text}}
	words, tokens := r.appendWords(nil, c.Text), s.text.Normalize(c.Text).Tokens
	spans := make([]window.Span, len(words))
	for back := 1; back <= min(len(tokens), len(words)); back++ { // from the end, as a tag may stand in front
		token := tokens[len(tokens)-back]
		spans[len(words)-back] = window.Span{Start: token.Start, End: token.End}
	}
	context, room := s.share(words, r.appendWords(nil, c.Context))
	reading := window.Reading{Start: window.SpreadRows(len(s.table.Table) / s.table.Width)}
	for start, end := range windows(len(words), room) {
		r.frame(&reading.Batch, words[start:end], context)
		rest := make([]window.Span, len(reading.IDs)-len(reading.Spans)-(end-start))
		reading.Spans = slices.Concat(reading.Spans, spans[start:end], rest)
	}
	return s.Runner.Integrate(ctx, s.head, &reading, in)
}
