package arch

import (
	"cmp"
	"io/fs"
	"path"
	"slices"

	"github.com/tameez/tameez/internal/engine/nn"
	"github.com/tameez/tameez/internal/engine/tensor"
	"github.com/tameez/tameez/internal/hub/checkpoint"
)

// BindTraining is Bind for a graph that is about to be trained. A weight of the Head that the
// checkpoint lacks, or has in another shape, starts afresh and is listed: as transformers starts it
// in its own heads, and as PyTorch does in others. Tokens that the checkpoint lacks get new rows.
// Adapters are to be added to the graph afterwards.
func (c *Config) BindTraining(out *tensor.Tensor, folder fs.FS, seed uint64) (weights tensor.Weights, fresh []string, err error) {
	s, byToken := c.settings(), c.byToken()
	s.alias("init_std", "initializer_range")
	deviation := cmp.Or(between(s, "initializer_range", 0.0, 0, 10), 0.02)
	if s.err != nil {
		return nil, nil, s.err
	}
	weights, err = c.bind(out, folder, func(saved *checkpoint.Checkpoint, p *tensor.Param) (tensor.Values, error) {
		init := nn.Init{Seed: seed}
		t, _ := c.lookUp(saved, p)
		switch {
		case t != nil && (t.Err() != nil || slices.Equal(t.Shape(), p.Shape)):
		case t != nil && hasFewerRows(t.Shape(), p) && slices.ContainsFunc(byToken, func(q *tensor.Param) bool { return q.Name == p.Name }):
			return grow(t, t.Shape()[0], p, init.Random(p.Name)), nil
		case c.Place(p.Name).Part == Head && path.Dir(p.Name) == ".":
			if c.inOwnHead(p.Name) {
				init.Deviation = float32(deviation)
			}
			fresh = append(fresh, p.Name)
			return init.Fresh(out, p), nil
		}
		return c.find(saved, p)
	})
	return weights, fresh, err
}

func hasFewerRows(shape []int, p *tensor.Param) bool {
	return len(shape) > 0 && 0 < shape[0] && shape[0] < p.Shape[0] && slices.Equal(shape[1:], p.Shape[1:])
}
