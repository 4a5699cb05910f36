package lora

import (
	"fmt"
	"sync"

	"github.com/tameez/tameez/internal/engine/kernel"
	"github.com/tameez/tameez/internal/engine/tensor"
)

// Merge gives the weights with which out, a graph without adapters, scores as it does with them.
// A weight that adapter holds, such as a head's, replaces the base's. A matrix whose Pair it holds
// gains their product as it is read, so the base is never copied and may be quantised.
func Merge(out *tensor.Tensor, base, adapter tensor.Weights, s Settings) (tensor.Weights, error) {
	kernels, err := kernel.Default()
	if err != nil {
		return nil, err
	}
	workers := &sync.Pool{New: func() any { return &worker{Worker: kernel.Worker{Set: kernels}} }}
	weights := tensor.Weights{}
	for _, p := range tensor.Params(out) {
		values := adapter[p.Name]
		if values == nil {
			values = base[p.Name]
		}
		if values == nil {
			return nil, fmt.Errorf("neither the adapter nor its base has the weight %s", p.Name)
		}
		if weights[p.Name] = values; len(p.Shape) != 2 {
			continue
		}
		switch a, b := s.Pair(p); {
		case (adapter[a.Name] == nil) != (adapter[b.Name] == nil):
			return nil, fmt.Errorf("the adapter has only one of %s and %s", a.Name, b.Name)
		case adapter[a.Name] != nil:
			m := &merged{Values: values, width: p.Shape[1], workers: workers}
			m.a = kernel.Matrix{Data: append(adapter.All(a), make([]float32, kernel.Block)...), Stride: m.width}
			m.b = kernel.Matrix{Data: adapter.All(b), Stride: s.Rank}
			scale := s.scale()
			for i := range m.b.Data {
				m.b.Data[i] *= scale
			}
			weights[p.Name] = m
		}
	}
	return weights, nil
}

// merged is a matrix plus b times a. After a there is room for a product to read past its end.
type merged struct {
	tensor.Values
	width   int
	a, b    kernel.Matrix
	workers *sync.Pool
}

type worker struct {
	kernel.Worker
	row []float32
}

// Read works in a row of its own, as a product writes whole vectors.
func (m *merged) Read(dst []float32, from int) {
	w := m.workers.Get().(*worker)
	defer m.workers.Put(w)
	for len(dst) > 0 {
		row, column := from/m.width, from%m.width
		n := min(len(dst), m.width-column)
		sum := kernel.Grown(&w.row, kernel.Pad(n))
		m.Values.Read(sum[:n], from)
		w.Product(kernel.Matrix{Data: sum, Stride: len(sum)}, m.b.From(row, 0), m.a.From(0, column),
			kernel.Shape{Rows: 1, Depth: m.b.Stride, Columns: n, Add: true})
		copy(dst, sum[:n])
		dst, from = dst[n:], from+n
	}
}
