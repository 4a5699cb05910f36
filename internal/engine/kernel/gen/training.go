package main

import "fmt"

// dropout hashes each value's number. Added to keep, 31 bits of the hash carry over as often
// as a value is to be kept.
func dropout(f *function) {
	dst, src := f.argument("dst"), f.argument("src")
	counter, mask, keep, scale := f.spread("key"), f.spread("mask"), f.spread("keep"), f.spread("scale")
	stride, first, second := f.constant(f.words(uint32(f.lanes))), f.constant(f.words(0x21f0aaad)), f.constant(f.words(0x735a2d97))
	hash, x := f.group(), f.group()
	var lanes []uint32
	for lane := range uint32(f.lanes) {
		lanes = append(lanes, lane)
	}
	f.load(x[0], f.words(lanes...))
	f.do(addInts, counter, counter, x[0])
	shift := func(dst, src []vector, bits int) {
		for i := range dst {
			f.shiftRight(dst[i], src[i], bits)
		}
	}
	f.across(x, []scalar{dst, src}, func() {
		for _, h := range hash {
			f.do(multiplyInts, h, counter, first)
			f.do(addInts, counter, counter, stride)
		}
		f.each(xor, hash, hash, one(mask))
		for _, by := range []vector{second, first} {
			shift(x, hash, 15)
			f.each(xor, hash, hash, x)
			f.each(multiplyInts, hash, hash, one(by))
		}
		shift(hash, hash, 1)
		f.each(addInts, hash, hash, one(keep))
		shift(hash, hash, 31)
		for _, h := range hash {
			f.toFloats(h, h)
		}
		f.loadAll(x, src)
		f.each(multiply, hash, hash, one(scale))
		f.each(multiply, x, x, hash)
		f.storeAll(dst, x)
	})
}

func adam(f *function) {
	weights, gradients, means, squares, settings := f.argument("weights"), f.argument("gradients"), f.argument("means"), f.argument("squares"), f.argument("a")
	field := func(name string) (v vector) { return f.spreadOperand(fmt.Sprintf("Adam_%s(%s)", name, settings)) }
	scale, penalty, shrink, rate, epsilon := field("Scale"), field("Penalty"), field("Shrink"), field("Rate"), field("Epsilon")
	meanShare, squareShare := field("MeanShare"), field("SquareShare")
	w, g, m, v, change := f.vector(), f.vector(), f.vector(), f.vector(), f.vector()
	f.across(one(w), []scalar{weights, gradients, means, squares}, func() {
		f.load(w, at(weights, 0))
		f.load(g, at(gradients, 0))
		f.load(m, at(means, 0))
		f.load(v, at(squares, 0))
		f.do(multiply, g, g, scale)
		f.do(multiplyAdd, g, w, penalty)
		f.do(subtract, change, g, m)
		f.do(multiplyAdd, m, change, meanShare)
		f.do(multiply, g, g, g)
		f.do(subtract, change, g, v)
		f.do(multiplyAdd, v, change, squareShare)
		f.store(at(means, 0), m)
		f.store(at(squares, 0), v)
		f.squareRoot(v, v)
		f.do(add, v, v, epsilon)
		f.do(divide, m, m, v)
		f.do(multiply, m, m, rate)
		f.do(multiplyAdd, m, w, shrink)
		f.do(subtract, w, w, m)
		f.store(at(weights, 0), w)
	})
}
