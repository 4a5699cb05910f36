package transformer

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/tameez/tameez/internal/engine/cpu"
	"github.com/tameez/tameez/internal/engine/tensor"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/text/tokenize"
)

// batchTokens is enough to keep the engine's threads evenly busy.
const batchTokens = 16 << 10

// gather is given the outputs of each window in order, with the number of its comment's windows before it.
type gather func(comment, before int, outputs []float32)

// packer is the memory of one call.
type packer struct {
	*network
	text, context reader
	batch         tensor.Batch
	places        []place
	outputs       []float32
}

type place struct{ comment, window int }

func (n *network) packer() *packer {
	if p, ok := n.packers.Get().(*packer); ok {
		return p
	}
	return &packer{network: n, text: reader{tokenizer: n.tokenizer}, context: reader{tokenizer: n.tokenizer}}
}

func (p *packer) release() {
	p.text.start("")
	p.context.start("")
	p.clear()
	p.packers.Put(p)
}

func (p *packer) clear() {
	p.batch.Reset()
	p.places = p.places[:0]
}

func (n *network) run(ctx context.Context, comments []model.Comment, threads int, g gather) error {
	p, began := n.packer(), time.Now()
	defer p.release()
	for i := range comments {
		if err := p.pack(ctx, i, &comments[i], threads, g); err != nil {
			return err
		}
	}
	if err := p.flush(ctx, threads, g); err != nil || len(comments) == 0 {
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
func (p *packer) pack(ctx context.Context, number int, comment *model.Comment, threads int, g gather) error {
	context, room, pair := p.start(comment)
	at := place{number, 0}
	for window := range p.text.windows(room) {
		p.frame(&p.batch, window, context, pair)
		p.places = append(p.places, at)
		if len(p.batch.IDs) >= batchTokens {
			if err := p.flush(ctx, threads, g); err != nil {
				return err
			}
		}
		if at.window++; p.settings.LongText == Cut {
			break
		}
	}
	return nil
}

// notFinite is the engine's cpu.ErrNotFinite, in words for one who scores.
type notFinite struct{}

func (notFinite) Error() string {
	return "the model's output is not a number: its weights are damaged, so download or copy it again"
}
func (notFinite) Unwrap() error { return cpu.ErrNotFinite }

var errNotFinite error = notFinite{}

func (p *packer) flush(ctx context.Context, threads int, g gather) error {
	if err := ctx.Err(); err != nil || len(p.places) == 0 {
		return err
	}
	p.outputs = slices.Grow(p.outputs[:0], len(p.places)*p.width)[:len(p.places)*p.width]
	if err := p.program.Run(ctx, &p.batch, p.outputs, threads); err != nil {
		return err
	}
	if slices.ContainsFunc(p.outputs, func(x float32) bool { return !(math.Abs(float64(x)) <= math.MaxFloat32) }) {
		return errNotFinite
	}
	for i, at := range p.places {
		g(at.comment, at.window, p.outputs[i*p.width:][:p.width])
	}
	p.clear()
	return nil
}
