package main

import "math"

// block is the number of values that spread mixes.
const block = 64

// transpose swaps ever larger squares across the diagonal, by exchanging the bits that differ.
func transpose(f *function) {
	dst, src, dstStride, srcStride := f.argument("dst"), f.argument("src"), f.argument("dstStride"), f.argument("srcStride")
	rows, differing := f.vectors(f.lanes), f.vector()
	for _, row := range rows {
		f.load(row, at(src, 0))
		f.advance(src, string(srcStride))
	}
	for distance := 1; distance < f.lanes; distance *= 2 {
		f.scoped(func() {
			upper := f.byLane(distance, 0, math.MaxUint32)
			for i, row := range rows {
				if i&distance == 0 {
					f.swapLanes(differing, rows[i+distance], distance)
					f.do(xor, differing, differing, row)
					f.do(and, differing, differing, upper)
					f.do(xor, row, row, differing)
					f.swapLanes(differing, differing, distance)
					f.do(xor, rows[i+distance], rows[i+distance], differing)
				}
			}
		})
	}
	for _, row := range rows {
		f.store(at(dst, 0), row)
		f.advance(dst, string(dstStride))
	}
}

// spread is a Hadamard transform of each block. The peak is found among the values' bits, where a NaN is largest.
func spread(f *function) {
	dst, src, by, x := f.argument("dst"), f.argument("src"), f.argument("by"), f.vectors(block/f.lanes)
	spare, peak, magnitude := f.vector(), f.zero(f.vector()), f.constant(f.words(math.MaxInt32))
	var signs []vector
	for distance := 1; distance < f.lanes; distance *= 2 {
		signs = append(signs, f.byLane(distance, math.Float32bits(1), math.Float32bits(-1)))
	}
	f.across(x, []scalar{dst, src, by}, func() {
		f.loadAll(x, src)
		for i, v := range x {
			f.load(spare, at(by, i*f.bytes))
			f.do(multiply, v, v, spare)
		}
		for stage, sign := range signs {
			for i := range x {
				f.swapLanes(spare, x[i], 1<<stage)
				f.do(multiplyAdd, spare, x[i], sign)
				x[i], spare = spare, x[i]
			}
		}
		for distance := 1; distance < len(x); distance *= 2 {
			for i := range x {
				if i&distance == 0 {
					f.do(subtract, spare, x[i], x[i+distance])
					f.do(add, x[i], x[i], x[i+distance])
					x[i+distance], spare = spare, x[i+distance]
				}
			}
		}
		f.storeAll(dst, x)
		f.each(and, x, x, one(magnitude))
		for _, v := range x[1:] {
			f.do(maximumInt, x[0], x[0], v)
		}
		f.do(maximumInt, peak, peak, x[0])
	})
	f.reduce("peak", maximumInt, one(peak))
}

// toInt8 rounds four vectors, 128 up, and sums them into the four bytes of one. Rounder's own
// bits are left over in the top two bytes, and are taken off again.
func toInt8(f *function) {
	dst, src, scale, flip := f.argument("dst"), f.argument("src"), f.spread("scale"), f.spread("flip")
	left := math.Float32bits(rounder)
	x, bytes, leftOver := f.vectors(4), f.vectors(4), f.constant(f.words(-(left + left<<8)))
	f.across(x, []scalar{src}, func() {
		f.loadAll(x, src)
		for i, b := range bytes {
			f.broadcast(b, f.float(rounder+128))
			f.do(multiplyAdd, b, x[i], scale)
			if i > 0 {
				f.shiftLeft(b, b, 8*i)
				f.do(addInts, bytes[0], bytes[0], b)
			}
		}
		f.do(addInts, bytes[0], bytes[0], leftOver)
		f.do(xor, bytes[0], bytes[0], flip)
		f.store(at(dst, 0), bytes[0])
		f.advance(dst, number(f.bytes))
	})
}

func toBFloat16(f *function) {
	dst, lows, highs, stride := f.argument("dst"), f.argument("low"), f.argument("high"), f.argument("stride")
	x, y, half, upper := f.vectors(16/f.lanes), f.vectors(16/f.lanes), f.constant(f.words(0x8000)), f.constant(f.words(0xffff_0000))
	f.repeat(f.arguments["rows"], 1, func() {
		low, high := f.scalar(string(lows)), f.scalar(string(highs))
		f.across(x, []scalar{dst, low, high}, func() {
			f.loadAll(x, low)
			f.loadAll(y, high)
			f.each(addInts, x, x, one(half))
			f.each(addInts, y, y, one(half))
			for _, v := range x {
				f.shiftRight(v, v, 16)
			}
			f.each(and, y, y, one(upper))
			f.each(xor, x, x, y)
			f.storeAll(dst, x)
		})
		f.advance(lows, string(stride))
		f.advance(highs, string(stride))
	})
}
