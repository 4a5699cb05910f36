// Package tensor describes a network as a graph of a few operations. A tensor holds no
// values: model code runs once, to build the graph, and a back end then runs it or writes it
// out. So the layout of a batch, precision, fusion and memory all belong to the back end.
package tensor

import (
	"fmt"
	"slices"
)

// Tensor is a matrix that an operation makes from other tensors. It never changes.
type Tensor struct {
	Op    Op
	In    []*Tensor
	Rows  Rows
	Width int
}

// Rows says what the rows of a tensor stand for.
type Rows struct {
	Kind RowKind
	// At is the position of a Picked token: from the start or, if negative, from the end. For a Part it is the type.
	At int
	// Count is the number of Fixed rows.
	Count int
}

// RowKind is a way to count rows.
type RowKind int

// The kinds of rows.
const (
	// Tokens is one row for each token of each text.
	Tokens RowKind = iota
	// Part is one row for each token of one type.
	Part
	// Picked is one row for each text, that of one of its tokens.
	Picked
	// Texts is one row for each text, made from all its tokens.
	Texts
	// Asked is one row for each of a batch's Answers.
	Asked
	// Fixed rows do not depend on the batch.
	Fixed
)

// areTokens reports whether each text has a run of rows, in the order of its tokens.
func (r Rows) areTokens() bool { return r.Kind == Tokens || r.Kind == Part }

// Param names a weight of the network.
type Param struct {
	Name  string
	Shape []int
}

// Size is the number of values.
func (p *Param) Size() int {
	size := 1
	for _, dimension := range p.Shape {
		size *= dimension
	}
	return size
}

// Values is where the numbers of one Param are kept.
type Values interface {
	// Read fills dst with the values from the given one onward. It is safe for concurrent use.
	Read(dst []float32, from int)
	// Evict says that the values will not be read again soon.
	Evict()
}

// Compact is Values in a form that is smaller than any that a back end multiplies in, such as NF4.
// Training reads such a weight afresh at each use rather than keep a larger copy.
type Compact interface {
	Values
	// Bytes is the memory that it takes.
	Bytes() int
}

// Floats is Values held in memory.
type Floats []float32

// Read implements Values.
func (f Floats) Read(dst []float32, from int) { copy(dst, f[from:from+len(dst)]) }

// Evict implements Values.
func (Floats) Evict() {}

// Weights holds the values of each Param, by name.
type Weights map[string]Values

// All reads every value of p.
func (w Weights) All(p *Param) []float32 {
	values := make([]float32, p.Size())
	w[p.Name].Read(values, 0)
	return values
}

// Order lists out and all that it is made from, each after its inputs.
func Order(out *Tensor) []*Tensor {
	var order []*Tensor
	seen := map[*Tensor]bool{}
	var visit func(t *Tensor)
	visit = func(t *Tensor) {
		if seen[t] {
			return
		}
		seen[t] = true
		for _, in := range t.In {
			visit(in)
		}
		order = append(order, t)
	}
	visit(out)
	return order
}

// Params lists the weights of t's own operation.
func (t *Tensor) Params() []*Param {
	return slices.DeleteFunc(t.Op.params(), func(p *Param) bool { return p == nil })
}

// Params lists the weights that out depends on, each name once, in the order of their use.
func Params(out *Tensor) []*Param {
	var params []*Param
	seen := map[string]bool{}
	for _, t := range Order(out) {
		for _, p := range t.Params() {
			if !seen[p.Name] {
				seen[p.Name] = true
				params = append(params, p)
			}
		}
	}
	return params
}

// apply makes a tensor with the rows of its first input.
func apply(op Op, width int, in ...*Tensor) *Tensor {
	return &Tensor{Op: op, In: in, Rows: in[0].Rows, Width: width}
}

// must stops at a mistake in model code. A checkpoint's config is checked before it gets here.
func must(holds bool, op Op) {
	if !holds {
		panic(fmt.Sprintf("tensor: the inputs of %T do not fit together", op))
	}
}

func hasShape(p *Param, shape ...int) bool { return p == nil || slices.Equal(p.Shape, shape) }
