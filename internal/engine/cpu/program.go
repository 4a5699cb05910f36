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
	"github.com/tameez/tameez/internal/parallel"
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
	runs   sync.Pool
}

// Compile plans a graph for scoring, and packs its weights.
func Compile(out *tensor.Tensor, weights tensor.Weights, o Options) (*Program, error) {
	o.Precision = cmp.Or(o.Precision, Precisions[0])
	if !slices.Contains(Precisions, o.Precision) {
		return nil, fmt.Errorf("there is no precision %q; choose from %s", o.Precision, Precisions)
	}
	if o.Kernels == nil {
		var err error
		if o.Kernels, err = kernel.Default(); err != nil {
			return nil, err
		}
	}
	out = tensor.ForScoring(out)
	c := newCompiler(out, weights, o)
	size := c.packedSize()
	if err := memory.Check(fmt.Sprintf("the model in %s", o.Precision), 4*int64(size)); err != nil {
		return nil, err
	}
	return c.compile(out, size), nil
}

// packing is a linear layer whose weights are still to be packed.
type packing struct {
	into *kernel.Weights
	from tensor.Values
}

func pack(all []packing, o Options) {
	parallel.For(o.Threads, len(all), 1, func(i, _ int) {
		w, p := kernel.Worker{Set: o.Kernels}, all[i]
		w.Pack(p.into, 0, kernel.Pad(p.into.Outputs), func(dst []float32, output int) { p.from.Read(dst, output*len(dst)) })
		p.from.Evict()
	})
}
