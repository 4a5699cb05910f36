package nn

import (
	"hash/fnv"
	"math/rand/v2"

	"github.com/tameez/tameez/internal/engine/tensor"
)

// Init says how weights start. A weight's values depend on its name, but not on the other weights.
type Init struct {
	Seed uint64
	// Deviation, if set, is that of normal matrices with zero biases, which is how transformers
	// starts. Otherwise each layer starts as it does in PyTorch.
	Deviation float32
}

// draw gives one value of a weight.
type draw func(*rand.Rand) float32

func constant(value float32) draw { return func(*rand.Rand) float32 { return value } }

func normal(deviation float32) draw {
	return func(r *rand.Rand) float32 { return deviation * float32(r.NormFloat64()) }
}

func uniform(bound float32) draw {
	return func(r *rand.Rand) float32 { return bound * (2*r.Float32() - 1) }
}

// Random gives the random numbers for the weight of that name.
func (in Init) Random(name string) *rand.Rand {
	hash := fnv.New64a()
	hash.Write([]byte(name))
	return rand.New(rand.NewPCG(in.Seed, hash.Sum64()))
}

// Fresh makes the first values of one of a graph's weights.
func (in Init) Fresh(out *tensor.Tensor, p *tensor.Param) tensor.Floats {
	values, next, random := make(tensor.Floats, p.Size()), in.draws(out)[p.Name], in.Random(p.Name)
	for i := range values {
		values[i] = next(random)
	}
	return values
}

// draws tells how each weight starts, by the operation that uses it.
func (in Init) draws(out *tensor.Tensor) map[string]draw {
	draws := map[string]draw{}
	set := func(p *tensor.Param, d draw) {
		if p != nil {
			draws[p.Name] = d
		}
	}
	layer := func(t *tensor.Tensor, usual draw) {
		for _, p := range t.Params() {
			switch {
			case in.Deviation == 0:
				set(p, usual)
			case len(p.Shape) > 1:
				set(p, normal(in.Deviation))
			default:
				set(p, constant(0))
			}
		}
	}
	for _, t := range tensor.Order(out) {
		switch op := t.Op.(type) {
		case tensor.Norm:
			set(op.Gain, constant(1))
			set(op.Bias, constant(0))
		case tensor.Linear:
			layer(t, uniform(InverseRoot(t.In[0].Width)))
		case tensor.LSTM: // the Linear before it is a part of it
			layer(t.In[0], uniform(InverseRoot(t.Width)))
			layer(t, uniform(InverseRoot(t.Width)))
		case tensor.Embed, tensor.Table:
			layer(t, normal(1))
		}
	}
	return draws
}
