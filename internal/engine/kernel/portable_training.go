package kernel

import (
	"math"
	"unsafe"
)

func portableGateSlope(dst, src *float32, n int, c, slope *Curve) {
	out := unsafe.Slice(dst, n)
	for i, x := range unsafe.Slice(src, n) {
		s := 1 / (1 + power(c.exponent(x)))
		out[i] = s * (1 + (1-s)*slope.exponent(x))
	}
}

func portableDropout(dst, src *float32, n int, key, mask, keep uint32, scale float32) {
	const first, second = 0x21f0aaad, 0x735a2d97
	out := unsafe.Slice(dst, n)
	for i, x := range unsafe.Slice(src, n) {
		hash := (key+uint32(i))*first ^ mask
		hash = (hash ^ hash>>15) * second
		hash = (hash ^ hash>>15) * first
		out[i] = x * (float32((hash>>1+keep)>>31) * scale)
	}
}

func portableAdam(weights, gradients, means, squares *float32, n int, a *Adam) {
	w, m, v := unsafe.Slice(weights, n), unsafe.Slice(means, n), unsafe.Slice(squares, n)
	for i, g := range unsafe.Slice(gradients, n) {
		g = g*a.Scale + w[i]*a.Penalty
		m[i] += (g - m[i]) * a.MeanShare
		v[i] += (g*g - v[i]) * a.SquareShare
		w[i] -= m[i]/(float32(math.Sqrt(float64(v[i])))+a.Epsilon)*a.Rate + w[i]*a.Shrink
	}
}
