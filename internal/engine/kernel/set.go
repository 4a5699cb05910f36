// Package kernel holds the engine's inner loops, in assembly for each instruction set and in
// portable Go, which is the reference that tests compare the others with.
package kernel

//go:generate go run ./gen

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
)

// Block is the number of values that the loops take at a time. Rows are padded to it with zeros.
const Block = 64

// Pad rounds a width up to whole blocks.
func Pad(width int) int { return (width + Block - 1) / Block * Block }

// Set is the kernels for one instruction set.
type Set struct {
	Name string
	// HasBFloat16 says that it multiplies faster in bfloat16 than in float32.
	HasBFloat16 bool
	loops
	// panel is the number of columns that a tile kernel takes.
	panel int
	tiles [formats]tileKernel
	// runs reports whether this machine has the instructions.
	runs func() bool
	// unproven keeps a set that has never been run on real hardware from being the default.
	unproven bool
}

// loops are the kernels that work along rows. Strides are in bytes.
type loops struct {
	lanes                  int
	add, multiply, maximum func(dst, a, b *float32, n int)
	// addScaled gives a + b*by.
	addScaled func(dst, a, b *float32, n int, by float32)
	// moments sums the values, and their squares.
	moments func(src *float32, n int) (sum, squares float32)
	// normalise gives (src-shift)*scale*gain + bias.
	normalise func(dst, src, gain, bias *float32, n int, shift, scale float32)
	// With d = 1 + 2^(x p(x²)) for the curve's p, these give x/d and 2/d - 1.
	gate, tanh func(dst, src *float32, n int, c *Curve)
	// exponential gives e^(src-shift).
	exponential func(dst, src *float32, n int, shift float32)
	// softmax works down as many columns as there are lanes, with powers of 2^scale.
	softmax func(scores *float32, rows, stride int, scale float32)
	// transpose turns a square of lanes by lanes.
	transpose func(dst, src *float32, dstStride, srcStride int)
	// spread applies a Hadamard transform to each block of src*by, and finds the largest magnitude.
	spread func(dst, src, by *float32, n int) (peak float32)
	// toInt8 packs src*scale + 128 as bytes, and flips the given bits of each word.
	// Each set orders a block's bytes in its own way, the same for both sides of a product.
	toInt8 func(dst, src *float32, n int, scale float32, flip uint32)
	// toBFloat16 packs a value from low and one from high into each word, for rows of n, a multiple of 16.
	toBFloat16 func(dst, low, high *float32, n, rows, stride int)

	interleave func(dst *Codes, columns *[HistogramColumns]*uint8, n int)
	// countRows adds n entries, and fetches the rows of as many later ones.
	countRows func(bins *Histogram, rows *Codes, entries, later *Entry, n int)
	// These take n bins of a Histogram, and bestCuts as many of its columns as there are lanes.
	subtractBins func(dst, src *Sum, n int)
	bestCuts     func(dst *float32, bins *Sum, n int, l *Leaf)

	gateSlope func(dst, src *float32, n int, c, slope *Curve)
	// dropout scales each value or zeroes it, by a hash of key plus its place. Of 2^31, it keeps keep.
	dropout func(dst, src *float32, n int, key, mask, keep uint32, scale float32)
	adam    func(weights, gradients, means, squares *float32, n int, a *Adam)

	// These take any n, and cover it with whole vectors.
	lstmStep   func(open, cell, a, b, ahead *float32, n, openApart, sumsApart int)
	lstmSlopes func(slopes, toCell, toState, open, squashed, before, ahead *float32, n, apart int)

	sumRows  func(dst *float32, rows **float32, count, n int, scale float32)
	moveRows func(rows **float32, from, to *float32, count, n int)
	contrast func(rows, outputs **float32, labels, rates, steps *float32, count, n int)
	// sumChanges leaves in the first row the sum of the rows' differences from origin.
	// It gives the sum of their squared lengths, and the squared length of their sum.
	sumChanges func(origin *float32, rows **float32, count, n int) (apart, together float32)
	products   func(a, b *float32, n int) (ab, aa, bb float32)
	exchange   func(a, b *float32, n int, toA, toB float32)
}

// Variable is the environment variable that forces a set, by its name.
const Variable = "TAMEEZ_KERNELS"

// Runnable lists the sets that this machine can run, the fastest first.
func Runnable() []*Set {
	return slices.DeleteFunc(allSets(), func(s *Set) bool { return !s.runs() })
}

func allSets() []*Set { return append(assemblySets(), portableSet()) }

// Default is the set that Variable names, or else the fastest proven one.
var Default = sync.OnceValues(func() (*Set, error) { return choose(os.Getenv(Variable)) })

func choose(name string) (*Set, error) {
	for _, s := range allSets() {
		if (s.Name == name || name == "" && !s.unproven) && s.runs() {
			return s, nil
		}
	}
	var names []string
	for _, s := range Runnable() {
		names = append(names, s.Name)
	}
	return nil, fmt.Errorf("%s is %q, which this machine cannot run: unset it, or choose from %s", Variable, name, strings.Join(names, ", "))
}
