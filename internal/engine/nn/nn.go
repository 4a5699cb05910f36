// Package nn holds the layers that architectures share. A layer is its settings alone: applied
// in a Scope, it names its weights as PyTorch does and adds its operations to a graph.
package nn

import (
	"strconv"

	"github.com/tameez/tameez/internal/engine/tensor"
)

// Scope is the start of the names of a module's weights, such as "bert.encoder.".
type Scope string

// Root is the scope of the whole model.
const Root Scope = ""

// In is the scope of a module inside this one.
func (s Scope) In(module string) Scope { return s + Scope(module) + "." }

// At is the scope of a member of a list of modules.
func (s Scope) At(index int) Scope { return s.In(strconv.Itoa(index)) }

// Weight names a module's weight.
func (s Scope) Weight(module string, shape ...int) *tensor.Param {
	return &tensor.Param{Name: string(s.In(module)) + "weight", Shape: shape}
}

func (s Scope) bias(module string, width int) *tensor.Param {
	return &tensor.Param{Name: string(s.In(module)) + "bias", Shape: []int{width}}
}

// Embed gives each token a row of a table.
func (s Scope) Embed(module string, rows, width int, by tensor.Index) *tensor.Tensor {
	return tensor.Lookup(s.Weight(module, rows, width), by)
}

// Linear applies a linear layer with a bias.
func (s Scope) Linear(module string, x *tensor.Tensor, outputs int) *tensor.Tensor {
	return s.Project(module, x, outputs, true)
}

// Project applies a linear layer that may lack a bias.
func (s Scope) Project(module string, x *tensor.Tensor, outputs int, biased bool) *tensor.Tensor {
	var bias *tensor.Param
	if biased {
		bias = s.bias(module, outputs)
	}
	return x.Linear(s.Weight(module, outputs, x.Width), bias)
}

// Convolve applies a convolution over an odd number of tokens, and keeps the width.
func (s Scope) Convolve(module string, x *tensor.Tensor, span int) *tensor.Tensor {
	return x.Neighbours(span).Linear(s.Weight(module, x.Width, x.Width, span), s.bias(module, x.Width))
}

// Norm is layer normalisation or, with RMS, the kind that has no centring and no bias.
type Norm struct {
	Epsilon float32
	RMS     bool
}

// Apply normalises each row.
func (n Norm) Apply(s Scope, module string, x *tensor.Tensor) *tensor.Tensor {
	op := tensor.Norm{Gain: s.Weight(module, x.Width), Epsilon: n.Epsilon}
	if !n.RMS {
		op.Bias, op.Centred = s.bias(module, x.Width), true
	}
	return x.Norm(op)
}

// UnitLength scales each row to a length of one.
func UnitLength(x *tensor.Tensor) *tensor.Tensor {
	const shortest = 1e-12 // keeps a row of zeros as it is
	return x.Norm(tensor.Norm{Epsilon: shortest * shortest / float32(x.Width)}).Scale(InverseRoot(x.Width))
}
