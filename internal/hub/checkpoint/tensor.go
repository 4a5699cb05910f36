package checkpoint

import (
	"fmt"
	"runtime"
	"slices"

	"github.com/tameez/tameez/internal/hub/mapped"
)

// A tensor larger than this is copied from its file rather than read through the mapping. It is
// an embedding table, and as one fault maps up to 2 MB, a few hundred words would make all of it resident.
const maxMappedTensor = 32 << 20

// Tensor is an array of a checkpoint. It keeps its file open and mapped for as long as it is reachable.
type Tensor struct {
	name     string
	kind     string // the type of its elements, as safetensors names it
	shape    []int
	strides  []int // in elements; nil if the values lie in row-major order
	file     *mapped.File
	from, to int // its place in the file
}

// Shape returns the size of each dimension.
func (t *Tensor) Shape() []int { return slices.Clone(t.shape) }

// Err reports a tensor that cannot be read, as it holds integers or quantised values.
func (t *Tensor) Err() error {
	switch t.kind {
	case "F32", "F16", "BF16", "F64":
		return nil
	}
	return fmt.Errorf("tensor %.200q has type %s; use a checkpoint in float32, float16 or bfloat16 that is not quantised", t.name, t.kind)
}

// Read converts len(dst) values, from element `from` on in row-major order. It is safe for
// concurrent use and does not allocate. It panics if Err is not nil or the range is outside the tensor.
func (t *Tensor) Read(dst []float32, from int) {
	if err := t.Err(); err != nil {
		panic(err)
	}
	if n := elements(t.shape); from < 0 || len(dst) > n-from {
		panic(fmt.Sprintf("reading %d values from %d of tensor %q, which has %d", len(dst), from, t.name, n))
	}
	size := sizeOf(t.kind)
	start := t.from + from*size
	switch {
	case t.strides != nil:
		t.gather(dst, from, size)
	case t.to-t.from > maxMappedTensor && size <= 4 && len(dst) > 0:
		t.copyFromFile(dst, start, size)
	default:
		convert(dst, t.file.Bytes()[start:t.to], t.kind, size)
	}
	runtime.KeepAlive(t.file)
}

// Evict gives the tensor's mapped pages back to the system. It stays readable.
func (t *Tensor) Evict() { t.file.Evict(t.from, t.to) }

// copyFromFile reads into the end of dst and widens from its start, which never overtakes what is left to read.
func (t *Tensor) copyFromFile(dst []float32, start, size int) {
	stored := bytesOf(dst)[(4-size)*len(dst):]
	if _, err := t.file.ReadAt(stored, int64(start)); err != nil {
		panic(fmt.Errorf("tensor %q can no longer be read, as its file changed or its disk failed: %w", t.name, err))
	}
	convert(dst, stored, t.kind, size)
}

// gather reads a tensor with strides, such as a transposed one, a run of its last dimension at a time.
func (t *Tensor) gather(dst []float32, from, size int) {
	data, last := t.file.Bytes()[t.from:t.to], len(t.shape)-1
	for len(dst) > 0 {
		offset := 0
		for axis, rest := last, from; axis >= 0; axis-- {
			offset += rest % t.shape[axis] * t.strides[axis]
			rest /= t.shape[axis]
		}
		n := min(len(dst), t.shape[last]-from%t.shape[last])
		convert(dst[:n], data[offset*size:], t.kind, t.strides[last]*size)
		dst, from = dst[n:], from+n
	}
}

func elements(shape []int) int {
	n := 1
	for _, size := range shape {
		n *= size
	}
	return n
}
