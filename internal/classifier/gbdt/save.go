package gbdt

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/tameez/tameez/internal/hub/safetensors"
)

// A saved node is one word: the bits of its value, a bit for missingLeft, and above those one more
// than its column, or zero for a leaf. Each tree lies level by level, so the file holds no links
// that could lead astray.
const (
	missingShift = 32
	columnShift  = 33
	maxNodes     = 1 << 13
)

// Save adds the forest to a file.
func (f *Forest) Save(file *safetensors.File) {
	var words []uint64
	for _, t := range f.trees {
		for queue := []int{0}; len(queue) > 0; queue = queue[1:] {
			n := t[queue[0]]
			word := uint64(math.Float32bits(n.value))
			if n.left != 0 {
				word |= uint64(bit(n.missingLeft))<<missingShift | uint64(n.column+1)<<columnShift
				queue = append(queue, n.left, n.left+1)
			}
			words = append(words, word)
		}
	}
	safetensors.Put(file, "gbdt.shape", []uint64{uint64(f.width), uint64(f.outputs), uint64(len(f.trees))}, 3)
	safetensors.Put(file, "gbdt.nodes", words, len(words))
}

// Load takes a forest of a given shape from a file.
func Load(file *safetensors.File, width, outputs int) (*Forest, error) {
	shape, err := safetensors.Take[uint64](file, "gbdt.shape", 3)
	if err != nil {
		return nil, err
	}
	if width < 1 || outputs < 1 || !slices.Equal(shape[:2], []uint64{uint64(width), uint64(outputs)}) {
		return nil, fmt.Errorf(`tensor "gbdt.shape" says %d features and %d outputs, and the model has %d and %d`, shape[0], shape[1], width, outputs)
	}
	words, err := safetensors.Take[uint64](file, "gbdt.nodes", safetensors.AnySize)
	if err != nil {
		return nil, err
	}
	var trees []tree
	for len(words) > 0 {
		t, err := readTree(words, width)
		if err != nil {
			return nil, fmt.Errorf(`tensor "gbdt.nodes" is damaged: tree %d %w`, len(trees)+1, err)
		}
		trees, words = append(trees, t), words[len(t):]
	}
	if len(trees) == 0 || len(trees)%outputs != 0 || uint64(len(trees)) != shape[2] {
		return nil, fmt.Errorf(`tensor "gbdt.nodes" holds %d trees for %d outputs, and "gbdt.shape" says %d`, len(trees), outputs, shape[2])
	}
	return newForest(trees, width, outputs), nil
}

func readTree(words []uint64, width int) (t tree, err error) {
	for size, levelEnd, depth := 1, 1, 0; len(t) < size; {
		if len(t) == levelEnd {
			levelEnd, depth = size, depth+1
		}
		switch {
		case size > len(words):
			return nil, errors.New("is cut short")
		case size > maxNodes || depth > maxDepth:
			return nil, errors.New("is too large")
		}
		word := words[len(t)]
		n := node{value: math.Float32frombits(uint32(word)), missingLeft: word>>missingShift&1 == 1}
		switch column := word >> columnShift; {
		case column > uint64(width):
			return nil, fmt.Errorf("reads feature %d of %d", column, width)
		case column > 0 && math.IsInf(float64(n.value), -1):
			return nil, errors.New("has a cut with nothing below it")
		case column > 0:
			n.column, n.left, size = int(column-1), size, size+2
		case n.missingLeft || isMissing(n.value) || math.IsInf(float64(n.value), 0):
			return nil, errors.New("has a leaf that is no finite number")
		}
		t = append(t, n)
	}
	return t, nil
}
