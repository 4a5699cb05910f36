package transformer

import (
	"context"

	"github.com/tameez/tameez/internal/encoder/window"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/text/tokenize"
)

// Integrate finds the integrated gradients of a comment, whose text is shorter than a piece. Special
// tokens, the context and the tokens in the text's first tagBytes keep their vectors.
func (c *Classifier) Integrate(ctx context.Context, comment model.Comment, tagBytes int, in window.Integral) (ends [2]float64, err error) {
	p, reading := c.packer(), window.Reading{Start: c.start}
	defer p.release()
	context, room, pair := p.start(&comment)
	for tokens := range p.text.windows(room) {
		p.frame(&reading.Batch, tokens, context, pair)
		marks := make([]tokenize.Token, len(tokens)) // to see where the frame puts the text
		for i := range marks {
			marks[i].ID = ^int32(i)
		}
		ids, _ := c.tokenizer.Frame(nil, nil, marks, context, pair)
		spans := make([]window.Span, max(len(ids), 1)) // an empty frame gets a filler
		for at, id := range ids {
			if id < 0 && int(tokens[^id].End) > tagBytes {
				spans[at] = window.Span{Start: int(tokens[^id].Start), End: int(tokens[^id].End)}
			}
		}
		if reading.Spans = append(reading.Spans, spans...); c.settings.LongText == Cut {
			break
		}
	}
	return c.Runner.Integrate(ctx, c.head, &reading, in)
}

// startRows is where integrated gradients start: the padding token, as is usual. A decoder
// normalises a token's vector first of all, so a padding row of zeros would hide the whole path.
func (v vocabulary) startRows(decodes bool) []int32 {
	if id, ok := v.tokenizer.Special(tokenize.Pad); ok && id < v.ids && !decodes {
		return []int32{id}
	}
	return window.SpreadRows(int(v.ids))
}
