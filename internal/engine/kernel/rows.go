package kernel

import "math"

// The functions of this file work on as many values as dst has, which is a whole number of
// blocks. dst may be one of their inputs.

// first points at a row that must be as long as dst.
func first(row, dst []float32) *float32 {
	if len(dst)%Block != 0 {
		panic("kernel: a row is not padded to whole blocks")
	}
	return &row[:len(dst)][0]
}

// Add sets dst to a + b.
func (s *Set) Add(dst, a, b []float32) { s.add(&dst[0], first(a, dst), first(b, dst), len(dst)) }

// Multiply sets dst to a * b.
func (s *Set) Multiply(dst, a, b []float32) {
	s.multiply(&dst[0], first(a, dst), first(b, dst), len(dst))
}

// Maximum sets dst to the larger of a and b. A NaN in b is passed on.
func (s *Set) Maximum(dst, a, b []float32) {
	s.maximum(&dst[0], first(a, dst), first(b, dst), len(dst))
}

// AddScaled sets dst to a + b*by.
func (s *Set) AddScaled(dst, a, b []float32, by float32) {
	s.addScaled(&dst[0], first(a, dst), first(b, dst), len(dst), by)
}

// Sum adds up a row.
func (s *Set) Sum(src []float32) float32 {
	sum, _ := s.moments(first(src, src), len(src))
	return sum
}

// Moments gives the mean of the first width values, or zero if it is not to centre them, and
// their mean square about that. The rest of src is zeros.
func (s *Set) Moments(src []float32, width int, centre bool) (mean, variance float32) {
	sum, squares := s.moments(first(src, src), len(src))
	if !centre {
		return 0, squares / float32(width)
	}
	mean = sum / float32(width)
	if variance = squares/float32(width) - mean*mean; variance >= mean*mean {
		return mean, variance
	}
	variance = 0 // a mean this large has cancelled most of its digits
	for _, x := range src[:width] {
		variance += (x - mean) * (x - mean)
	}
	return mean, variance / float32(width)
}

// Normalise sets dst to (src-shift)*scale*gain + bias.
func (s *Set) Normalise(dst, src, gain, bias []float32, shift, scale float32) {
	s.normalise(&dst[0], first(src, dst), first(gain, dst), first(bias, dst), len(dst), shift, scale)
}

// Curve is the function x / (1 + 2^(x p(x²))), for a polynomial p that stays level once x² passes a limit.
type Curve struct {
	polynomial [7]float32
	limit      float32
}

const tanhSlope = -2 * math.Log2E * math.Sqrt2 / math.SqrtPi

// The activations that are curves. GELU's polynomial is a minimax fit, good to 1e-7.
var (
	GELU     = Curve{[7]float32{-2.30220792, -0.104837766, 9.52993135e-05, 1.59427913e-04, -1.14532571e-05, 3.8488787e-07, -5.20247881e-09}, 36}
	TanhGELU = Curve{[7]float32{tanhSlope, tanhSlope * 0.044715}, 100}
	SiLU     = Curve{[7]float32{-math.Log2E}, 1}
)

// Gate applies a curve to each value.
func (s *Set) Gate(dst, src []float32, c *Curve) { s.gate(&dst[0], first(src, dst), len(dst), c) }

var doubling = Curve{[7]float32{-2 * math.Log2E}, 1}

// Exponential sets dst to e^(src-shift), within the range from 2^-60 to 2^60.
func (s *Set) Exponential(dst, src []float32, shift float32) {
	s.exponential(&dst[0], first(src, dst), len(dst), shift)
}

// Tanh applies tanh to each value.
func (s *Set) Tanh(dst, src []float32) { s.tanh(&dst[0], first(src, dst), len(dst), &doubling) }

// SoftmaxDown replaces each column with the softmax of its values times scale, which is positive.
// Like Transpose, it covers whole vectors, and so may pass the columns asked for.
func (s *Set) SoftmaxDown(m Matrix, rows, columns int, scale float32) {
	for column := 0; column < columns; column += s.lanes {
		s.softmax(m.From(0, column).start(rows, s.lanes), rows, 4*m.Stride, scale*math.Log2E)
	}
}

// Transpose copies rows of src to columns of dst, in whole squares of a vector's size.
func (s *Set) Transpose(dst, src Matrix, rows, columns int) {
	n := s.lanes
	for row := 0; row < rows; row += n {
		for column := 0; column < columns; column += n {
			s.transpose(dst.From(column, row).start(n, n), src.From(row, column).start(n, n), 4*dst.Stride, 4*src.Stride)
		}
	}
}
