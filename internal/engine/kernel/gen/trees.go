package main

import "fmt"

// histogramLine is the bytes of one bin of a kernel.Histogram.
const histogramLine = 128

// pairMachine is what the kernels of trees need beside a machine, for pairs of integers.
type pairMachine interface {
	subtractInts(dst, a, b vector)
	// unzip takes the first (0) or second (1) of each pair in a and b, in an order that zip undoes.
	unzip(dst, a, b vector, which int)
	zip(dst, a, b vector, half int)
}

func (x x86) subtractInts(dst, a, b vector) { x.three("VPSUBD", dst, a, b) }

func (x x86) unzip(dst, a, b vector, which int) {
	x.emit("VSHUFPS", number([...]int{0b10_00_10_00, 0b11_01_11_01}[which]), x.name(b), x.name(a), x.name(dst))
}

func (x x86) zip(dst, a, b vector, half int) {
	x.three([...]string{"VUNPCKLPS", "VUNPCKHPS"}[half], dst, a, b)
}

func (n neon) subtractInts(dst, a, b vector) { n.three(encoding{"SUB", 0x6ea08400}, dst, a, b) }

func (n neon) unzip(dst, a, b vector, which int) {
	n.three([...]encoding{{"UZP1", 0x4e801800}, {"UZP2", 0x4e805800}}[which], dst, a, b)
}

func (n neon) zip(dst, a, b vector, half int) {
	n.three([...]encoding{{"ZIP1", 0x4e803800}, {"ZIP2", 0x4e807800}}[half], dst, a, b)
}

func subtractBins(f *function) {
	dst, src, x, y := f.argument("dst"), f.argument("src"), f.vector(), f.vector()
	f.repeat(f.arguments["n"], 1, func() {
		for offset := 0; offset < histogramLine; offset += f.bytes {
			f.load(x, at(dst, offset))
			f.load(y, at(src, offset))
			f.machine.(pairMachine).subtractInts(x, x, y)
			f.store(at(dst, offset), x)
		}
		f.advance(dst, number(histogramLine))
		f.advance(src, number(histogramLine))
	})
}

// bestCuts follows Leaf.Score step for step, with a column in each lane. A cut that leaves too
// little on one side gets a sign, and so loses a comparison of bits.
func bestCuts(f *function) {
	m, dst, bins, leaf := f.machine.(pairMachine), f.argument("dst"), f.argument("bins"), f.argument("l")
	field := func(name string) vector { return f.spreadOperand(fmt.Sprintf("Leaf_%s(%s)", name, leaf)) }
	gradient, hessian, most, l1, l2 := field("Gradient"), field("Hessian"), field("Most"), field("L1"), field("L2")
	magnitude, zero, best := f.constant(f.words(1<<31-1)), f.zero(f.vector()), f.zero(f.vector())
	leftG, leftH, g, h, room := f.zero(f.vector()), f.zero(f.vector()), f.vectors(2), f.vectors(2), f.vector()
	f.repeat(f.arguments["n"], 1, func() {
		f.loadAll(g, bins)
		for which, sum := range []vector{leftH, leftG} {
			m.unzip(h[which], g[0], g[1], which)
			f.do(addInts, sum, sum, h[which])
		}
		m.subtractInts(g[1], gradient, leftG)
		m.subtractInts(h[1], hessian, leftH)
		f.do(maximumInt, room, leftH, h[1])
		m.subtractInts(room, most, room)
		f.shiftRight(room, room, 31)
		f.shiftLeft(room, room, 31)
		f.toFloats(g[0], leftG)
		f.toFloats(g[1], g[1])
		f.toFloats(h[0], leftH)
		f.toFloats(h[1], h[1])
		f.each(and, g, g, one(magnitude))
		f.each(subtract, g, g, one(l1))
		f.each(maximumInt, g, g, one(zero))
		f.each(add, h, h, one(l2))
		f.each(multiply, g, g, g)
		f.each(multiply, g, g, []vector{h[1], h[0]})
		f.do(add, g[0], g[0], g[1])
		f.do(multiply, h[0], h[0], h[1])
		f.do(divide, g[0], g[0], h[0])
		f.do(xor, g[0], g[0], room)
		f.do(maximumInt, best, best, g[0])
		f.advance(bins, number(histogramLine))
	})
	for half := range g {
		m.zip(g[half], best, best, half)
	}
	f.storeAll(dst, g)
}
