package gbdt

import (
	"math"
	"unsafe"

	"github.com/tameez/tameez/internal/model"
)

const maxDepth = 64

// tree begins with its root, and has each node's children after it.
type tree []node

// node is a leaf with a value if left is zero. Otherwise a row goes to the node after left if its
// column is at least value, which is NaN where only missing values go that way.
type node struct {
	column, left int
	value        float32
	missingLeft  bool
}

// Forest is a fitted classifier. Its trees serve the outputs in turn.
type Forest struct {
	width, outputs int
	trees          []tree
	forks          []fork
	stands         []stand
}

// fork is a node laid out so that one step without a branch serves every case: a row goes to next,
// or to the fork after it if its column times factor is at least limit. The factor's sign so picks
// the side for NaN. A leaf leads to itself, and its factor is its value.
type fork struct {
	limit, factor float32
	// Both are offsets in bytes.
	column, next uint32
}

const forkBytes = uint32(unsafe.Sizeof(fork{}))

// abreast trees are walked together, so that the processor has work while each waits for memory.
const abreast = 8

// stand is that many trees of one output. Its offsets count from its first fork, a leaf of zero.
type stand struct {
	roots                [abreast]uint32
	first, depth, output int
}

func newForest(trees []tree, width, outputs int) *Forest {
	f, nodes := &Forest{width: width, outputs: outputs, trees: trees}, 0
	for _, t := range trees {
		nodes += len(t)
	}
	f.forks = make([]fork, 0, nodes+len(trees)/abreast+outputs)
	for output := range outputs {
		for i := output; i < len(trees); i += outputs {
			place := i / outputs % abreast
			if place == 0 {
				f.stands = append(f.stands, stand{first: len(f.forks), output: output})
				f.forks = append(f.forks, fork{limit: float32(math.NaN())})
			}
			s := &f.stands[len(f.stands)-1]
			s.roots[place] = uint32(len(f.forks)-s.first) * forkBytes
			f.forks = append(f.forks, fork{})
			f.lay(s, trees[i], 0, len(f.forks)-1, 0)
		}
	}
	return f
}

// lay writes a node to the fork at a place, and adds its descendants.
func (f *Forest) lay(s *stand, t tree, from, at, depth int) {
	n, next := t[from], len(f.forks)
	if n.left == 0 {
		f.forks[at] = fork{float32(math.NaN()), n.value, 0, uint32(at-s.first) * forkBytes}
		s.depth = max(s.depth, depth)
		return
	}
	limit, factor, first, second := n.value, float32(1), n.left, n.left+1
	if infinity := float32(math.Inf(1)); !n.missingLeft {
		limit, factor, first, second = math.Nextafter32(-limit, infinity), -1, second, first
		if isMissing(limit) {
			limit = -infinity
		}
	}
	f.forks[at] = fork{limit, factor, uint32(4 * n.column), uint32(next-s.first) * forkBytes}
	f.forks = append(f.forks, fork{}, fork{})
	f.lay(s, t, first, next, depth+1)
	f.lay(s, t, second, next+1, depth+1)
}

// Logits fills a row of out for each row of x. It is safe for concurrent use.
func (f *Forest) Logits(x model.Vectors, out model.Matrix) {
	rows := x.Rows()
	if rows > 0 && (x.Width != f.width || out.Columns != f.outputs) {
		panic("gbdt: the rows are not of the forest's shape")
	}
	clear(out.Data[:rows*f.outputs])
	// A stand stays in the nearest cache while a block of rows passes.
	const block = 64
	for from := 0; from < rows; from += block {
		for i := range f.stands {
			s := &f.stands[i]
			for row := from; row < min(from+block, rows); row++ {
				out.Data[row*f.outputs+s.output] += s.walk(unsafe.Pointer(&f.forks[s.first]), unsafe.Pointer(&x.Data[row*f.width]))
			}
		}
	}
}

// walk adds up the leaves that a row reaches. Every offset was made by lay, of checked nodes.
func (s *stand) walk(forks, row unsafe.Pointer) float64 {
	step := func(at uint32) uint32 {
		k := (*fork)(unsafe.Add(forks, at))
		return k.next + uint32(bit(*(*float32)(unsafe.Add(row, k.column))*k.factor >= k.limit))*forkBytes
	}
	value := func(at uint32) float64 { return float64((*fork)(unsafe.Add(forks, at)).factor) }
	a, b, c, d, e, f, g, h := s.roots[0], s.roots[1], s.roots[2], s.roots[3], s.roots[4], s.roots[5], s.roots[6], s.roots[7]
	for range s.depth {
		a, b, c, d, e, f, g, h = step(a), step(b), step(c), step(d), step(e), step(f), step(g), step(h)
	}
	return value(a) + value(b) + (value(c) + value(d)) + (value(e) + value(f) + (value(g) + value(h)))
}
