package main

import (
	"math"
	"slices"
)

// sigmoids returns what replaces each of a group of so many values with its sigmoid.
func (f *function) sigmoids(size int) (squash func(x []vector), unit vector) {
	unit = f.constant(f.float(1))
	rate, exponentiate := f.constant(f.float(-math.Log2E)), f.powers(size)
	return func(x []vector) {
		f.each(multiply, x, x, one(rate))
		exponentiate(x)
		f.each(add, x, x, one(unit))
		f.each(divide, x, one(unit), x)
	}, unit
}

// eachGate visits the same place in four gates that are so many bytes apart.
func (f *function) eachGate(first, apart scalar, gates []vector, visit func(v vector, here address)) {
	f.scoped(func() {
		pointer := f.scalar(string(first))
		for i, v := range gates {
			if visit(v, at(pointer, 0)); i < len(gates)-1 {
				f.advance(pointer, string(apart))
			}
		}
	})
}

// fetchGates fetches as much of a row of gates as one turn of a loop reads.
func (f *function) fetchGates(ahead scalar) {
	const line = 64
	for offset := 0; offset < 4*f.bytes; offset += line {
		f.prefetch(at(ahead, offset))
	}
	f.advance(ahead, number(4*f.bytes))
}

func lstmStep(f *function) {
	open, cell, a, b := f.argument("open"), f.argument("cell"), f.argument("a"), f.argument("b")
	openApart, sumsApart, gates, x := f.argument("openApart"), f.argument("sumsApart"), f.vectors(4), f.vector()
	ahead, atOnce := f.argument("ahead"), f.shape().vectors/8
	squash, unit := f.sigmoids(atOnce)
	in, forget, offer := gates[0], gates[1], gates[2]
	f.across(one(x), []scalar{open, cell, a, b}, func() {
		f.fetchGates(ahead)
		f.eachGate(a, sumsApart, gates, f.load)
		f.eachGate(b, sumsApart, gates, func(v vector, here address) {
			f.load(x, here)
			f.do(add, v, v, x)
		})
		f.do(add, offer, offer, offer) // tanh(x) is 2 sigmoid(2x) - 1
		for some := range slices.Chunk(gates, atOnce) {
			squash(some)
		}
		f.do(add, offer, offer, offer)
		f.do(subtract, offer, offer, unit)
		f.eachGate(open, openApart, gates, func(v vector, here address) { f.store(here, v) })
		f.load(x, at(cell, 0))
		f.do(multiply, x, x, forget)
		f.do(multiplyAdd, x, in, offer)
		f.store(at(cell, 0), x)
	})
}

func lstmSlopes(f *function) {
	slopes, toCell, toState := f.argument("slopes"), f.argument("toCell"), f.argument("toState")
	open, cell, before, apart := f.argument("open"), f.argument("squashed"), f.argument("before"), f.argument("apart")
	gates, squashed, dh, dc, x := f.vectors(4), f.vector(), f.vector(), f.vector(), f.vector()
	ahead, unit := f.argument("ahead"), f.constant(f.float(1))
	in, forget, offer, out := gates[0], gates[1], gates[2], gates[3]
	// through replaces a sigmoid's value with its slope times a and b.
	through := func(gate, a, b vector) {
		f.do(subtract, x, unit, gate)
		for _, by := range []vector{x, a, b} {
			f.do(multiply, gate, gate, by)
		}
	}
	tanhSlope := func(dst, value vector) {
		f.do(multiply, dst, value, value)
		f.do(subtract, dst, unit, dst)
	}
	f.across(one(x), []scalar{slopes, toCell, toState, open, cell, before}, func() {
		f.fetchGates(ahead)
		f.eachGate(open, apart, gates, f.load)
		f.load(squashed, at(cell, 0))
		f.load(dh, at(toState, 0))
		f.load(dc, at(toCell, 0))
		tanhSlope(x, squashed)
		f.do(multiply, x, x, out)
		f.do(multiplyAdd, dc, x, dh)
		through(out, dh, squashed)

		f.do(multiply, x, dc, forget)
		f.store(at(toCell, 0), x)
		f.load(squashed, at(before, 0))
		through(forget, dc, squashed)

		tanhSlope(squashed, offer)
		f.do(multiply, squashed, squashed, in)
		through(in, dc, offer)
		f.do(multiply, offer, squashed, dc)
		f.eachGate(slopes, apart, gates, func(v vector, here address) { f.store(here, v) })
	})
}
