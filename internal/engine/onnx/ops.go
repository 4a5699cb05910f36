package onnx

import (
	"math"

	"github.com/tameez/tameez/internal/engine/tensor"
)

// apply adds the nodes of one operation. It returns no name for one that it does not know.
func (g *graph) apply(t *tensor.Tensor, in []value) value {
	switch op := t.Op.(type) {
	case tensor.Embed:
		return g.op("Gather", g.weight(op.Table, false), g.index(op))
	case tensor.Table:
		return g.unsqueeze(g.weight(op.Values, false), 0)
	case tensor.Linear:
		return g.affine(g.op("MatMul", in[0], g.weight(op.Weight, true)), nil, op.Bias)
	case tensor.Norm:
		return g.norm(op, in[0])
	case tensor.Activation:
		return g.activate(op, in[0])
	case tensor.Add:
		return g.op("Add", in...)
	case tensor.Mul:
		return g.op("Mul", in...)
	case tensor.Scale:
		return g.op("Mul", in[0], g.floats(op.By))
	case tensor.Dropout:
		return in[0]
	case tensor.Concat:
		return g.along(2, "Concat", in...)
	case tensor.Neighbours:
		return g.neighbours(op.Span, in[0])
	case tensor.Pick:
		return g.with("GatherND", []value{in[0], g.unsqueeze(g.positions(t.Rows), 2)}, intAttribute("batch_dims", 1))
	case tensor.Pooling:
		return g.pool(op, in[0])
	case tensor.Rotate:
		return g.rotate(op.Frequencies, in[0], t.Rows)
	case tensor.LSTM:
		return g.lstm(op, in[0], t.Width)
	case tensor.Attention:
		return g.attend(op, t, in)
	}
	return ""
}

// lengths is the number of tokens of each text, as [batch, 1].
func (g *graph) lengths() value { return g.op("ReduceSum", mask, g.ints(1)) }

// positions is the place in its text of each row's token, as [batch, rows]. Padding repeats the last.
func (g *graph) positions(rows tensor.Rows) value {
	if rows.Kind == tensor.Tokens {
		return g.op("Sub", g.op("CumSum", mask, g.int(1)), g.int(1))
	}
	if rows.At < 0 {
		return g.op("Max", g.op("Add", g.lengths(), g.int(rows.At)), g.int(0))
	}
	return g.op("Min", g.op("Sub", g.lengths(), g.int(1)), g.int(rows.At))
}

// unpadded puts a filler in the rows of padding.
func (g *graph) unpadded(x value, filler float32) value {
	return g.op("Where", g.unsqueeze(g.cast(mask, typeBool), 2), x, g.floats(filler))
}

// index is each token's row of a table.
func (g *graph) index(op tensor.Embed) value {
	zeros := func() value { return g.op("Sub", mask, mask) }
	after := func(first value) value { return g.along(1, "Concat", first, g.slice(ids, 1, 0, -1)) }
	switch base := op.By.Base; op.By.Kind {
	case tensor.Type:
		if op.Table.Shape[0] == 1 { // the tokenizers of such models give no types
			return zeros()
		}
		return g.input(types)
	case tensor.Position:
		return g.op("Add", g.positions(tensor.Rows{Kind: tensor.Tokens}), g.int(base))
	case tensor.UnpaddedPosition:
		counts := g.op("Mul", mask, g.cast(g.op("Not", g.op("Equal", ids, g.int(base-1))), typeInt64))
		return g.op("Add", g.op("Mul", g.op("CumSum", counts, g.int(1)), counts), g.int(base-1))
	case tensor.PreviousID:
		return after(g.op("Add", g.slice(zeros(), 1, 0, 1), g.int(base)))
	case tensor.WrappedID:
		return after(g.along(1, "GatherElements", ids, g.positions(tensor.Rows{Kind: tensor.Picked, At: -1})))
	default:
		return ids
	}
}

// affine multiplies by a gain and adds a bias. Either may be nil.
func (g *graph) affine(x value, gain, bias *tensor.Param) value {
	if gain != nil {
		x = g.op("Mul", x, g.weight(gain, false))
	}
	if bias != nil {
		x = g.op("Add", x, g.weight(bias, false))
	}
	return x
}

func (g *graph) norm(op tensor.Norm, x value) value {
	if op.Centred && op.Gain != nil && op.Bias != nil {
		in := []value{x, g.weight(op.Gain, false), g.weight(op.Bias, false)}
		return g.with("LayerNormalization", in, floatAttribute("epsilon", op.Epsilon))
	}
	if op.Centred {
		x = g.op("Sub", x, g.op("ReduceMean", x, g.ints(2)))
	}
	meanSquare := g.op("ReduceMean", g.op("Mul", x, x), g.ints(2))
	return g.affine(g.op("Div", x, g.op("Sqrt", g.op("Add", meanSquare, g.floats(op.Epsilon)))), op.Gain, op.Bias)
}

func (g *graph) activate(f tensor.Activation, x value) value {
	// gelu takes a function of x that goes from -1 to 1.
	gelu := func(step value) value {
		return g.op("Mul", g.op("Mul", x, g.op("Add", step, g.floats(1))), g.floats(0.5))
	}
	switch f {
	case tensor.GELU:
		return gelu(g.op("Erf", g.op("Div", x, g.floats(math.Sqrt2))))
	case tensor.TanhGELU:
		cubic := g.op("Add", x, g.op("Mul", g.op("Pow", x, g.floats(3)), g.floats(0.044715)))
		return gelu(g.op("Tanh", g.op("Mul", cubic, g.floats(math.Sqrt2/math.SqrtPi))))
	case tensor.SiLU:
		return g.op("Mul", x, g.op("Sigmoid", x))
	case tensor.ReLU:
		return g.op("Relu", x)
	case tensor.Tanh:
		return g.op("Tanh", x)
	}
	return ""
}

func (g *graph) neighbours(span int, x value) value {
	padded := g.op("Pad", g.unpadded(x, 0), g.ints(0, span/2, 0, 0, span/2, 0))
	var shifted []value
	for k := range span {
		shifted = append(shifted, g.unsqueeze(g.slice(padded, 1, k, k-(span-1)), 3))
	}
	return g.reshape(g.along(3, "Concat", shifted...), 0, 0, -1)
}

func (g *graph) pool(how tensor.Pooling, x value) value {
	if how == tensor.Max {
		return g.op("ReduceMax", g.unpadded(x, -math.MaxFloat32), g.ints(1))
	}
	count := g.unsqueeze(g.cast(g.lengths(), typeFloat), 2)
	if how == tensor.RootMean {
		count = g.op("Sqrt", count)
	}
	return g.op("Div", g.op("ReduceSum", g.unpadded(x, 0), g.ints(1)), count)
}
