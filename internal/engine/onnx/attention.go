package onnx

import (
	"math"

	"github.com/tameez/tameez/internal/engine/tensor"
)

// attend works on scores of the shape [batch, heads, queries, keys].
func (g *graph) attend(a tensor.Attention, t *tensor.Tensor, in []value) value {
	heads := func(i int) value { return g.heads(in[i], t.In[i].Width, t.Width/a.Heads, a.Heads) }
	product := func(x, y value) value {
		return g.op("Mul", g.op("MatMul", x, g.transpose(y, 0, 1, 3, 2)), g.floats(a.Scale))
	}
	distances := func() value {
		return g.op("Sub", g.unsqueeze(g.positions(t.In[1].Rows), 1, 2), g.unsqueeze(g.positions(t.Rows), 1, 3))
	}
	queries, keys := heads(0), heads(1)
	scores := product(queries, keys)
	for i, term := range a.Terms {
		rows, table := g.buckets(a.Buckets, distances()), 3+i
		forEachHead := func() value { return g.op("Expand", rows, g.ints(1, a.Heads, 1, 1)) }
		var added value
		switch term {
		case tensor.HeadBias:
			biases := g.op("Gather", g.op("Squeeze", in[table], g.ints(0)), g.op("Squeeze", rows, g.ints(1)))
			added = g.transpose(biases, 0, 3, 1, 2)
		case tensor.QueryProduct:
			added = g.along(3, "GatherElements", product(queries, heads(table)), forEachHead())
		case tensor.KeyProduct:
			added = g.along(2, "GatherElements", product(heads(table), keys), forEachHead())
		}
		scores = g.op("Add", scores, added)
	}
	visible := g.unsqueeze(g.cast(mask, typeBool), 1, 2)
	if a.Causal {
		visible = g.op("And", visible, g.op("LessOrEqual", distances(), g.int(0)))
	}
	shares := g.op("Softmax", g.op("Where", visible, scores, g.floats(-math.MaxFloat32)))
	return g.reshape(g.transpose(g.op("MatMul", shares, heads(2)), 0, 2, 1, 3), 0, 0, t.Width)
}

// heads splits x into [batch, heads, rows, headWidth], and repeats each of its heads if it has too few.
func (g *graph) heads(x value, width, headWidth, heads int) value {
	own := width / headWidth
	x = g.transpose(g.reshape(x, 0, 0, own, headWidth), 0, 2, 1, 3)
	if own == heads {
		return x
	}
	serving := make([]int, heads)
	for head := range serving {
		serving[head] = head / (heads / own)
	}
	return g.along(1, "Gather", x, g.ints(serving...))
}

func (g *graph) buckets(buckets tensor.Buckets, distances value) value {
	rows := make([]int, len(buckets))
	for i, row := range buckets {
		rows[i] = int(row)
	}
	within := g.op("Clip", g.op("Add", distances, g.int(len(rows)/2)), g.int(0), g.int(len(rows)-1))
	return g.op("Gather", g.ints(rows...), within)
}

func (g *graph) rotate(frequencies []float32, x value, rows tensor.Rows) value {
	half := len(frequencies)
	angles := g.op("Mul", g.unsqueeze(g.cast(g.positions(rows), typeFloat), 2, 3), g.floats(frequencies...))
	cos, sin := g.op("Cos", angles), g.op("Sin", angles)
	heads := g.reshape(x, 0, 0, -1, 2*half)
	first, second := g.slice(heads, 3, 0, half), g.slice(heads, 3, half, 0)
	return g.reshape(g.along(3, "Concat",
		g.op("Sub", g.op("Mul", first, cos), g.op("Mul", second, sin)),
		g.op("Add", g.op("Mul", second, cos), g.op("Mul", first, sin)),
	), 0, 0, -1)
}
