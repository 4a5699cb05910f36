package transformer

import (
	"context"
	"time"

	"github.com/tameez/tameez/internal/encoder/window"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/text/tokenize"
)

// packer is the memory of one call.
type packer struct {
	*network
	text, context reader
	batch         window.Pack
}

func (n *network) packer() *packer {
	if p, ok := n.packers.Get().(*packer); ok {
		return p
	}
	return &packer{network: n, text: reader{tokenizer: n.tokenizer}, context: reader{tokenizer: n.tokenizer}}
}

func (p *packer) release() {
	p.text.start("")
	p.context.start("")
	p.batch.Clear()
	p.packers.Put(p)
}

func (n *network) run(ctx context.Context, comments []model.Comment, threads int, g window.Gather) error {
	p, began := n.packer(), time.Now()
	defer p.release()
	for i := range comments {
		if err := p.pack(ctx, i, &comments[i], threads, g); err != nil {
			return err
		}
	}
	if err := p.Flush(ctx, &p.batch, threads, g); err != nil || len(comments) == 0 {
		return err
	}
	n.cost.Store(int64(model.CostOf(comments, time.Since(began))))
	return nil
}

// start begins to read a comment. It gives the start of its context, and the room that a window has beside that.
func (p *packer) start(comment *model.Comment) (context []tokenize.Token, room int, pair bool) {
	p.text.start(comment.Text)
	p.context.start(comment.Context)
	pair = len(p.context.first(1)) > 0
	room = p.settings.Window - p.tokenizer.Overhead(pair)
	// The context gets what the comment leaves. Windows lose nothing by making room, so there it gets a quarter at least.
	spare := room - len(p.text.first(room))
	if p.settings.LongText == Windows {
		spare = max(spare, room/4)
	}
	context = p.context.first(spare)
	return context, room - len(context), pair
}

// pack adds each window of a comment to the batch.
func (p *packer) pack(ctx context.Context, number int, comment *model.Comment, threads int, g window.Gather) error {
	context, room, pair := p.start(comment)
	before := 0
	for tokens := range p.text.windows(room) {
		if p.frame(&p.batch.Batch, tokens, context, pair); p.batch.Note(number, before) {
			if err := p.Flush(ctx, &p.batch, threads, g); err != nil {
				return err
			}
		}
		if before++; p.settings.LongText == Cut {
			break
		}
	}
	return nil
}
