package kernel

// Format is how the two sides of a product are held.
type Format int

// The formats.
const (
	Float32 Format = iota
	BFloat16
	// Int8 gives each row a scale of its own. Each block is first mixed by a Hadamard transform,
	// which leaves products as they are but shares out the few large values that trained
	// networks have, so that they no longer set the size of a step for all the rest.
	Int8
	formats
)

// group is the number of values among which BFloat16 pairs each of the first half with one of the second.
const group = 32

// words is the length of an encoded row of so many values.
func (f Format) words(width int) int {
	if f == Int8 {
		return Pad(width) / 4
	}
	return (width + group - 1) / group * group >> f
}

// Stride is the room that Encode needs for a row: an Int8 one is followed by its scale.
func (f Format) Stride(width int) int {
	if f == Int8 {
		return f.words(width) + 16
	}
	return f.words(Pad(width))
}

// Worker runs a set's kernels for one goroutine.
type Worker struct {
	*Set
	tile                            tile
	ones, mixed, unpacked, lastRows []float32
}

// Grown gives memory with room for n words, whatever they hold.
func Grown(memory *[]float32, n int) []float32 {
	if len(*memory) < n {
		*memory = Aligned(n)
	}
	return (*memory)[:n]
}

const signs = 0x8080_8080

// Encode writes a row of whole blocks as the left side of a product.
func (w *Worker) Encode(f Format, dst, src []float32) { w.encode(f, dst, src, w.leftFlip()) }

// EncodeScaled is Encode in Int8, of src times by.
func (w *Worker) EncodeScaled(dst, src, by []float32) { w.quantise(dst, src, by, w.leftFlip()) }

// leftFlip turns the bytes that toInt8 makes into those that the tile kernel takes on its left.
func (s *Set) leftFlip() uint32 {
	if s.tiles[Int8].unsigned {
		return 0
	}
	return signs
}

func (w *Worker) encode(f Format, dst, src []float32, flip uint32) {
	switch dst = dst[:f.Stride(len(src))]; f {
	case Float32:
		copy(dst, src)
	case BFloat16:
		w.toBFloat16(&dst[0], first(src, src), &src[group/2], group/2, len(src)/group, 4*group)
	case Int8:
		for len(w.ones) < len(src) {
			w.ones = append(w.ones, 1)
		}
		w.quantise(dst, src, w.ones, flip)
	}
}

func (w *Worker) quantise(dst, src, by []float32, flip uint32) {
	const growth = 8 // of a block's length under the transform
	mixed := Grown(&w.mixed, len(src))
	step := max(w.spread(&mixed[0], &src[0], first(by, src), len(src)), 1e-30) / 127
	dst[Int8.words(len(src))] = step / growth
	w.toInt8(&dst[0], &mixed[0], len(src), 1/step, flip)
}
