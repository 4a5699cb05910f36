package main

import (
	"math"
	"slices"
)

const (
	// rounder, added to a float of modest size, leaves it rounded in the low bits.
	rounder      = 3 << 22
	exponentBias = 127
	// powerLimit keeps powers of two, and products with them, clear of the slow subnormal range.
	powerLimit = 60
	// curveTerms is the length of a Curve's polynomial.
	curveTerms = 7
)

// twoToThe is the minimax polynomial for 2^x from -0.5 to 0.5, good to 1e-7.
var twoToThe = []float32{1, 0.69314697, 0.24022242, 0.055507338, 0.009671517, 0.0013264739}

// polynomial evaluates by Horner's rule in the groups p and q, and returns the one that holds the result.
func (f *function) polynomial(x, p, q []vector, coefficients []address) []vector {
	for i, coefficient := range slices.Backward(coefficients) {
		for _, v := range q {
			f.broadcast(v, coefficient)
		}
		if i < len(coefficients)-1 {
			f.each(multiplyAdd, q, p, x)
		}
		p, q = q, p
	}
	return p
}

// powers returns what replaces each z with 2^z, and takes the registers for that.
func (f *function) powers(size int) func(z []vector) {
	low, high, round := f.constant(f.float(-powerLimit)), f.constant(f.float(powerLimit)), f.constant(f.float(rounder+exponentBias))
	var coefficients []address
	for _, c := range twoToThe {
		coefficients = append(coefficients, f.float(c))
	}
	return func(z []vector) {
		f.scoped(func() {
			whole, p, q := f.vectors(size), f.vectors(size), f.vectors(size)
			f.each(maximum, z, one(low), z)
			f.each(minimum, z, one(high), z)
			f.each(add, whole, z, one(round))
			f.each(subtract, p, whole, one(round))
			f.each(subtract, z, z, p)
			p = f.polynomial(z, p, q, coefficients)
			for _, v := range whole {
				f.shiftLeft(v, v, 23)
			}
			f.each(multiply, z, p, whole)
		})
	}
}

// gate gives x / (1 + 2^z) for the z of a Curve.
func gate(f *function) {
	f.curve(func(x, divisor []vector, _ vector) { f.each(divide, x, x, divisor) })
}

func exponential(f *function) {
	dst, src, shift, x := f.argument("dst"), f.argument("src"), f.spread("shift"), f.group()
	toBaseTwo, exponentiate := f.constant(f.float(math.Log2E)), f.powers(len(x))
	f.across(x, []scalar{dst, src}, func() {
		f.loadAll(x, src)
		f.each(subtract, x, x, one(shift))
		f.each(multiply, x, x, one(toBaseTwo))
		exponentiate(x)
		f.storeAll(dst, x)
	})
}

func tanh(f *function) {
	f.curve(func(x, divisor []vector, unit vector) {
		f.each(divide, x, one(f.constant(f.float(2))), divisor)
		f.each(subtract, x, x, one(unit))
	})
}

// gateSlope gives s + s(1-s) times the slope's z, where s is the curve's sigmoid.
func gateSlope(f *function) {
	slope := f.argument("slope")
	f.curve(func(x, s []vector, unit vector) {
		z := f.group()
		f.exponent(z, x, slope)
		f.each(divide, s, one(unit), s)
		f.each(subtract, x, one(unit), s)
		f.each(multiply, z, z, x)
		f.each(add, z, z, one(unit))
		f.each(multiply, x, z, s)
	})
}

// exponent sets z to x p(x²) for a Curve.
func (f *function) exponent(z, x []vector, curve scalar) {
	var coefficients []address
	for i := range curveTerms {
		coefficients = append(coefficients, at(curve, 4*i))
	}
	f.scoped(func() {
		f.each(multiply, z, x, x)
		f.each(minimum, z, z, one(f.constant(at(curve, 4*curveTerms))))
		f.each(multiply, z, f.polynomial(z, f.group(), f.group(), coefficients), x)
	})
}

// curve lets finish turn each x into its result, given 1 + 2^z.
func (f *function) curve(finish func(x, divisor []vector, unit vector)) {
	dst, src, curve, x, z := f.argument("dst"), f.argument("src"), f.argument("c"), f.group(), f.group()
	unit, exponentiate := f.constant(f.float(1)), f.powers(len(x))
	f.across(x, []scalar{dst, src}, func() {
		f.loadAll(x, src)
		f.exponent(z, x, curve)
		exponentiate(z)
		f.each(add, z, z, one(unit))
		finish(x, z, unit)
		f.storeAll(dst, x)
	})
}

// softmax works down one vector of columns, so that no lane ever needs another.
func softmax(f *function) {
	stride, scale, exponentiate := f.argument("stride"), f.spread("scale"), f.powers(1)
	x, peak, sum := f.vector(), f.constant(f.float(-3e38)), f.zero(f.vector())
	down := func(body func(here address)) {
		f.scoped(func() {
			row := f.argument("scores")
			f.repeat(f.arguments["rows"], 1, func() {
				f.load(x, at(row, 0))
				body(at(row, 0))
				f.advance(row, string(stride))
			})
		})
	}
	down(func(address) { f.do(maximum, peak, peak, x) })
	down(func(here address) {
		f.do(subtract, x, x, peak)
		f.do(multiply, x, x, scale)
		exponentiate(one(x))
		f.do(add, sum, sum, x)
		f.store(here, x)
	})
	f.do(divide, sum, f.constant(f.float(1)), sum)
	down(func(here address) {
		f.do(multiply, x, x, sum)
		f.store(here, x)
	})
}
