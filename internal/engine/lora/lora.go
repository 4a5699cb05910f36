// Package lora adds low-rank adapters to the linear layers of a graph, as PEFT does: a layer with
// the weight W then multiplies by W + scale*B*A, and only the thin A and B are trained.
package lora

import (
	"hash/fnv"
	"math"
	"math/rand/v2"
	"strings"

	"github.com/tameez/tameez/internal/engine/tensor"
)

// Settings are shared by all the adapters of a model.
type Settings struct {
	// Rank is at least one.
	Rank  int
	Alpha float64
	// Dropout is the share of an adapter's inputs that training drops.
	Dropout float32
	// RankStabilised divides Alpha by the root of Rank rather than by Rank, which is rsLoRA.
	RankStabilised bool
}

func (s Settings) scale() float32 {
	if s.RankStabilised {
		return float32(s.Alpha / math.Sqrt(float64(s.Rank)))
	}
	return float32(s.Alpha / float64(s.Rank))
}

const weightSuffix, suffixA, suffixB = ".weight", ".lora_A.weight", ".lora_B.weight"

// Pair gives the two weights that adapt a matrix, under PEFT's names.
func (s Settings) Pair(weight *tensor.Param) (a, b *tensor.Param) {
	module := strings.TrimSuffix(weight.Name, weightSuffix)
	return &tensor.Param{Name: module + suffixA, Shape: []int{s.Rank, weight.Shape[1]}},
		&tensor.Param{Name: module + suffixB, Shape: []int{weight.Shape[0], s.Rank}}
}

// IsAdapter reports whether a name is that of an A or a B.
func IsAdapter(name string) bool {
	return strings.HasSuffix(name, suffixA) || strings.HasSuffix(name, suffixB)
}

// Attach gives a graph with an adapter beside each linear layer whose weight's name adapts accepts.
// Convolutions get none. A layer that is used twice has one adapter.
func Attach(out *tensor.Tensor, s Settings, adapts func(weight string) bool) *tensor.Tensor {
	return tensor.Rewrite(out, func(t *tensor.Tensor) *tensor.Tensor {
		op, isLinear := t.Op.(tensor.Linear)
		if !isLinear || len(op.Weight.Shape) != 2 || !adapts(op.Weight.Name) {
			return t
		}
		a, b := s.Pair(op.Weight)
		return t.Add(t.In[0].Dropout(s.Dropout).Linear(a, nil).Scale(s.scale()).Linear(b, nil)) // scaled where it is narrowest
	})
}

// Fresh gives each adapter of a graph the weights that it starts from, which change no result: B is
// zero, and A is uniform within one over the root of its inputs. An A depends only on the seed and its name.
func Fresh(out *tensor.Tensor, seed uint64) tensor.Weights {
	weights := tensor.Weights{}
	for _, p := range tensor.Params(out) {
		if !IsAdapter(p.Name) {
			continue
		}
		values := make(tensor.Floats, p.Size())
		if weights[p.Name] = values; strings.HasSuffix(p.Name, suffixA) {
			name := fnv.New64a()
			name.Write([]byte(p.Name))
			random, bound := rand.New(rand.NewPCG(seed, name.Sum64())), float32(1/math.Sqrt(float64(p.Shape[1])))
			for i := range values {
				values[i] = (2*random.Float32() - 1) * bound
			}
		}
	}
	return weights
}
