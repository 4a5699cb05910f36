package onnx

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"github.com/tameez/tameez/internal/engine/tensor"
)

// value is the name of an input, a weight or a node's result.
type value = string

const (
	ids    value = "input_ids"
	mask   value = "attention_mask"
	types  value = "token_type_ids"
	output value = "output"
)

// graph collects ONNX nodes. Every tensor has the shape [batch, rows, width] there, with one
// row if there is one for each text, and a batch of one if its rows are Fixed.
type graph struct {
	// body is the graph's message without its weights.
	body    message
	weights []weight
	// known holds what is already in body, by its encoding, so that nothing is computed twice.
	known map[string]value
}

func trace(out *tensor.Tensor) (*graph, error) {
	g := &graph{body: message{}.text(graphName, "tameez"), known: map[string]value{}}
	g.input(ids)
	g.input(mask)
	values := map[*tensor.Tensor]value{}
	for _, t := range tensor.Order(out) {
		switch t.Op.(type) {
		case tensor.Loss, tensor.Ask:
			return nil, fmt.Errorf("the operation %T is only for training; write the graph that gives the model's scores", t.Op)
		}
		var in []value
		for _, source := range t.In {
			in = append(in, values[source])
		}
		if values[t] = g.apply(t, in); values[t] == "" {
			return nil, fmt.Errorf("the operation %T cannot be written as ONNX", t.Op)
		}
	}
	result, info := values[out], valueInfo(output, typeFloat, []string{"batch", "length"}, out.Width)
	switch out.Rows.Kind {
	case tensor.Picked, tensor.Texts:
		result, info = g.op("Squeeze", result, g.ints(1)), valueInfo(output, typeFloat, []string{"batch"}, out.Width)
	case tensor.Fixed:
		info = valueInfo(output, typeFloat, nil, 1, out.Rows.Count, out.Width)
	}
	g.body = g.body.inner(graphNodes, node("Identity", []value{result}).text(nodeOutputs, output)).inner(graphOutputs, info)
	return g, nil
}

func (g *graph) input(name value) value {
	if g.known[name] == "" {
		g.known[name] = name
		g.body = g.body.inner(graphInputs, valueInfo(name, typeInt64, []string{"batch", "length"}))
	}
	return name
}

func node(kind string, in []value, attributes ...message) message {
	m := message{}.text(nodeType, kind)
	for _, name := range in {
		m = m.text(nodeInputs, name)
	}
	for _, a := range attributes {
		m = m.inner(nodeAttributes, a)
	}
	return m
}

// once names an encoded node or constant, and calls add if it is new.
func (g *graph) once(kind string, encoded message, add func(name value)) value {
	key := string(encoded)
	if g.known[key] == "" {
		g.known[key] = fmt.Sprintf("%s_%d", kind, len(g.known))
		add(g.known[key])
	}
	return g.known[key]
}

// op adds a node with one result.
func (g *graph) op(kind string, in ...value) value { return g.with(kind, in) }

// with is op with attributes.
func (g *graph) with(kind string, in []value, attributes ...message) value {
	m := node(kind, in, attributes...)
	return g.once(kind, m, func(name value) { g.body = g.body.inner(graphNodes, m.text(nodeOutputs, name)) })
}

// along is op along an axis.
func (g *graph) along(axis int, kind string, in ...value) value {
	return g.with(kind, in, intAttribute("axis", axis))
}

func (g *graph) cast(x value, to int) value {
	return g.with("Cast", []value{x}, intAttribute("to", to))
}

func (g *graph) transpose(x value, order ...int) value {
	return g.with("Transpose", []value{x}, intsAttribute("perm", order...))
}

func (g *graph) unsqueeze(x value, axes ...int) value { return g.op("Unsqueeze", x, g.ints(axes...)) }

// reshape keeps a dimension that is given as 0, and works out the one given as -1.
func (g *graph) reshape(x value, shape ...int) value { return g.op("Reshape", x, g.ints(shape...)) }

// slice keeps a range of an axis. A negative end counts from the axis's own, and 0 is that end.
func (g *graph) slice(x value, axis, from, to int) value {
	if to == 0 {
		to = math.MaxInt32
	}
	return g.op("Slice", x, g.ints(from), g.ints(to), g.ints(axis))
}

func (g *graph) constant(kind int, raw message, shape ...int) value {
	return g.once("constant", tensorHeader("", kind, shape).inner(tensorRaw, raw), func(name value) {
		g.body = g.body.inner(graphInitializers, tensorHeader(name, kind, shape).inner(tensorRaw, raw))
	})
}

func (g *graph) int(n int) value { return g.constant(typeInt64, rawInts(n)) }

func (g *graph) ints(list ...int) value { return g.constant(typeInt64, rawInts(list...), len(list)) }

func (g *graph) floats(list ...float32) value {
	var raw message
	for _, f := range list {
		raw = binary.LittleEndian.AppendUint32(raw, math.Float32bits(f))
	}
	return g.constant(typeFloat, raw, len(list))
}

func rawInts(list ...int) (raw message) {
	for _, n := range list {
		raw = binary.LittleEndian.AppendUint64(raw, uint64(n))
	}
	return raw
}

func (g *graph) weight(p *tensor.Param, transposed bool) value {
	w := weight{p, transposed}
	if !slices.ContainsFunc(g.weights, func(old weight) bool { return old.name() == w.name() }) {
		g.weights = append(g.weights, w)
	}
	return w.name()
}
