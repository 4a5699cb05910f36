// Package cpu runs a graph of tensors on this machine's cores.
package cpu

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"github.com/tameez/tameez/internal/engine/kernel"
	"github.com/tameez/tameez/internal/engine/tensor"
	"github.com/tameez/tameez/internal/memory"
)

// Precision is the type in which linear layers multiply. All else is float32.
type Precision string

// The precisions.
const (
	Int8     Precision = "int8"
	BFloat16 Precision = "bfloat16"
	Float32  Precision = "float32"
)

// Precisions lists them, the default first.
var Precisions = []Precision{Int8, BFloat16, Float32}

var formats = map[Precision]kernel.Format{Int8: kernel.Int8, BFloat16: kernel.BFloat16, Float32: kernel.Float32}

// Options say how to compile a graph. The zero value gives the defaults.
type Options struct {
	Precision Precision
	// Threads caps the cores that pack the weights.
	Threads int
	Kernels *kernel.Set
}

// Program is a graph that is ready to run. It is safe for concurrent use.
type Program struct {
	kernels *kernel.Set
	stages  []stage
	// slots gives the shape of each buffer that a run needs.
	slots  []shape
	out    *value
	limits limits
	// attends marks a transformer, which runs best in smaller jobs than other networks.
	attends bool
	runs    sync.Pool
}

// withDefaults fills in what the options leave open.
func (o Options) withDefaults() (_ Options, err error) {
	if o.Precision = cmp.Or(o.Precision, Precisions[0]); !slices.Contains(Precisions, o.Precision) {
		return o, fmt.Errorf("there is no precision %q; choose from %s", o.Precision, Precisions)
	}
	if o.Kernels == nil {
		o.Kernels, err = kernel.Default()
	}
	return o, err
}

// Compile plans a graph for scoring, and packs its weights.
func Compile(out *tensor.Tensor, weights tensor.Weights, o Options) (*Program, error) {
	o, err := o.withDefaults()
	if err != nil {
		return nil, err
	}
	c := newCompiler(weights, o)
	p := c.program(c.forward(foldLookUps(tensor.ForScoring(out))))
	if err := memory.Check(fmt.Sprintf("the model in %s", o.Precision), 4*c.weightWords()); err != nil {
		return nil, err
	}
	c.loadWeights()
	c.settleBalances(p)
	return p, nil
}
