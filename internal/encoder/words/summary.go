package words

import (
	"cmp"
	"context"
	"sync"

	"github.com/tameez/tameez/internal/encoder/window"
	"github.com/tameez/tameez/internal/engine/cpu"
	"github.com/tameez/tameez/internal/model"
)

// Summarise gives the vector that the head's last layer reads of each comment.
func (n *Network) Summarise(ctx context.Context, comments []model.Comment, threads int) (model.Vectors, error) {
	compiled, err := window.CompileSummary(n.graph(), n.Network().Weights, cpu.Options{Precision: n.Precision, Threads: threads})
	if err != nil {
		return model.Vectors{}, err
	}
	r, x := runner{compiled, n.Embedding, framing{cmp.Or(n.Reads, n.Length), n.Pairs}, n.Text, new(sync.Pool)}, model.NewVectors(len(comments), compiled.Width())
	return x, r.run(ctx, comments, threads, func(first int) window.Gather { return window.Average(x.Data[first*x.Width:], x.Width) })
}
