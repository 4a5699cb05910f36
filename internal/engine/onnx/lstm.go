package onnx

import "github.com/tameez/tameez/internal/engine/tensor"

// lstm uses ONNX's own, which wants its gates in another order, and multiplies its input by a
// matrix. That product is already made, so here the matrix only changes the order.
func (g *graph) lstm(op tensor.LSTM, x value, width int) value {
	reordered := func(matrix value) value {
		gates := g.op("Gather", g.reshape(matrix, 4, width, -1), g.ints(0, 3, 1, 2))
		return g.reshape(gates, 1, 4*width, -1)
	}
	direction := "forward"
	if op.Reverse {
		direction = "reverse"
	}
	const noBias value = ""
	identity := g.op("EyeLike", g.op("ConstantOfShape", g.ints(4*width, 4*width)))
	states := g.with("LSTM", []value{
		g.transpose(g.affine(x, nil, op.Bias), 1, 0, 2), reordered(identity), reordered(g.weight(op.Weight, false)),
		noBias, g.cast(g.reshape(g.lengths(), -1), typeInt32),
	}, intAttribute("hidden_size", width), textAttribute("direction", direction))
	return g.transpose(g.op("Squeeze", states, g.ints(1)), 1, 0, 2)
}
