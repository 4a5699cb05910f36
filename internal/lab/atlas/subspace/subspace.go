// Package subspace finds the directions in which a matrix varies most, by power iteration.
package subspace

import (
	"math"
	"math/rand/v2"

	"github.com/tameez/tameez/internal/engine/kernel"
	"github.com/tameez/tameez/internal/model"
)

// Zeros gives so many vectors of a length, padded for the kernels.
func Zeros(count, length int) model.Vectors { return model.NewVectors(count, kernel.Pad(length)) }

// Start is Zeros with random values, the same every time.
func Start(count, length int) model.Vectors {
	v, rng := Zeros(count, length), rand.New(rand.NewPCG(1, 1))
	for i := range count {
		for j := range length {
			v.Row(i)[j] = float32(rng.NormFloat64())
		}
	}
	return v
}

// Orthonormalise puts each vector at right angles to those before it, with a length of one.
// A vector that adds nothing to them becomes zeros.
func Orthonormalise(kernels *kernel.Set, v model.Vectors) {
	const roundingError = 1e-9 // as a share of a squared length
	for i := range v.Rows() {
		row := v.Row(i)
		_, before, _ := kernels.Products(row, row)
		for j := range i {
			shared, _, _ := kernels.Products(row, v.Row(j))
			kernels.AddScaled(row, row, v.Row(j), -shared)
		}
		if _, after, _ := kernels.Products(row, row); after > roundingError*before {
			Unit(kernels, row)
		} else {
			clear(row)
		}
	}
}

// Unit scales a padded vector to a length of one, unless it is zeros.
func Unit(kernels *kernel.Set, v []float32) {
	if _, squared, _ := kernels.Products(v, v); squared > 0 {
		scale := float32(1 / math.Sqrt(float64(squared)))
		for i := range v {
			v[i] *= scale
		}
	}
}
