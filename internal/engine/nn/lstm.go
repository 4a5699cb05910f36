package nn

import "github.com/tameez/tameez/internal/engine/tensor"

// LSTM gives each token a state of the given width, from the tokens up to it.
func (s Scope) LSTM(module string, x *tensor.Tensor, width int) *tensor.Tensor {
	return s.In(module).direction(x, width, false)
}

// ReverseLSTM gives each token a state from the tokens back to it.
func (s Scope) ReverseLSTM(module string, x *tensor.Tensor, width int) *tensor.Tensor {
	return s.In(module).direction(x, width, true)
}

func (s Scope) direction(x *tensor.Tensor, width int, reverse bool) *tensor.Tensor {
	suffix, gates := "_l0", 4*width
	if reverse {
		suffix += "_reverse"
	}
	param := func(name string, shape ...int) *tensor.Param {
		return &tensor.Param{Name: string(s) + name + suffix, Shape: shape}
	}
	return x.Linear(param("weight_ih", gates, x.Width), param("bias_ih", gates)).
		LSTM(tensor.LSTM{Weight: param("weight_hh", gates, width), Bias: param("bias_hh", gates), Reverse: reverse})
}
