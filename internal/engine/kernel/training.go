package kernel

import "math"

// Slope is what GateSlope needs beside the curve itself.
func (c *Curve) Slope() *Curve {
	slope := *c
	for i := range slope.polynomial {
		slope.polynomial[i] *= -math.Ln2 * float32(2*i+1)
	}
	return &slope
}

// GateSlope gives the derivative of a curve at each value.
func (s *Set) GateSlope(dst, src []float32, c, slope *Curve) {
	s.gateSlope(&dst[0], first(src, dst), len(dst), c, slope)
}

// Dropout zeroes a share of the values and scales up the rest. A key always picks the same places.
func (s *Set) Dropout(dst, src []float32, rate float32, key uint64) {
	keep := uint32((1 - float64(rate)) * (1 << 31))
	s.dropout(&dst[0], first(src, dst), len(dst), uint32(key), uint32(key>>32), keep, 1/(1-rate))
}

// Adam is one step of that optimiser.
type Adam struct {
	// The gradient is multiplied by Scale, and Penalty times the weight is added to it.
	Scale, Penalty float32
	// The running means of the gradient and of its square move by these shares of the way to it.
	MeanShare, SquareShare float32
	// The weight loses Shrink of itself, and Rate * mean / (Epsilon + the root of the mean square).
	Shrink, Rate, Epsilon float32
}

// Adam updates weights and their two running means.
func (s *Set) Adam(weights, gradients, means, squares []float32, a *Adam) {
	s.adam(&weights[0], first(gradients, weights), first(means, weights), first(squares, weights), len(weights), a)
}
