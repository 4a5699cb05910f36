package main

// rowKernels are the loops over values that every machine has. The kernel package's loops
// says what each does. A length n is a multiple of 64 unless it says otherwise.
var rowKernels = []kernel{
	{"add", "dst, a, b *float32, n int", "", pairwise(add)},
	{"multiply", "dst, a, b *float32, n int", "", pairwise(multiply)},
	{"maximum", "dst, a, b *float32, n int", "", pairwise(maximum)},
	{"addScaled", "dst, a, b *float32, n int, by float32", "", addScaled},
	{"moments", "src *float32, n int", "sum, squares float32", moments},
	{"normalise", "dst, src, gain, bias *float32, n int, shift, scale float32", "", normalise},
	{"gate", "dst, src *float32, n int, c *Curve", "", gate},
	{"tanh", "dst, src *float32, n int, c *Curve", "", tanh},
	{"exponential", "dst, src *float32, n int, shift float32", "", exponential},
	{"softmax", "scores *float32, rows, stride int, scale float32", "", softmax},
	{"transpose", "dst, src *float32, dstStride, srcStride int", "", transpose},
	{"spread", "dst, src, by *float32, n int", "peak float32", spread},
	{"toInt8", "dst, src *float32, n int, scale float32, flip uint32", "", toInt8},
	{"toBFloat16", "dst, low, high *float32, n, rows, stride int", "", toBFloat16},
	{"sumRows", "dst *float32, rows **float32, count, n int, scale float32", "", sumRows},
	{"moveRows", "rows **float32, from, to *float32, count, n int", "", moveRows},
	{"contrast", "rows, outputs **float32, labels, rates, steps *float32, count, n int", "", contrast},
	{"sumChanges", "origin *float32, rows **float32, count, n int", "apart, together float32", sumChanges},
	{"products", "a, b *float32, n int", "ab, aa, bb float32", products},
	{"exchange", "a, b *float32, n int, toA, toB float32", "", exchange},
	{"subtractBins", "dst, src *Sum, n int", "", subtractBins},
	{"interleave", "dst *Codes, columns *[16]*uint8, n int", "", interleave},
	{"countRows", "bins *Histogram, rows *Codes, entries, later *Entry, n int", "", countRows},
	{"bestCuts", "dst *float32, bins *Sum, n int, l *Leaf", "", bestCuts},
	{"gateSlope", "dst, src *float32, n int, c, slope *Curve", "", gateSlope},
	{"dropout", "dst, src *float32, n int, key, mask, keep uint32, scale float32", "", dropout},
	{"adam", "weights, gradients, means, squares *float32, n int, a *Adam", "", adam},
	{"lstmStep", "open, cell, a, b, ahead *float32, n, openApart, sumsApart int", "", lstmStep},
	{"lstmSlopes", "slopes, toCell, toState, open, squashed, before, ahead *float32, n, apart int", "", lstmSlopes},
}

// group takes as many registers as one value's chain of work should be interleaved over.
func (f *function) group() []vector { return f.vectors(f.shape().vectors / 8) }

// across runs body over n values, a group at a time, moving the pointers along.
func (f *function) across(group []vector, pointers []scalar, body func()) {
	f.repeat(f.arguments["n"], len(group)*f.lanes, func() {
		body()
		for _, pointer := range pointers {
			f.advance(pointer, number(len(group)*f.bytes))
		}
	})
}

func pairwise(op operation) func(*function) {
	return func(f *function) {
		dst, a, b, x, y := f.argument("dst"), f.argument("a"), f.argument("b"), f.group(), f.group()
		f.across(x, []scalar{dst, a, b}, func() {
			f.loadAll(x, a)
			f.loadAll(y, b)
			f.each(op, x, x, y)
			f.storeAll(dst, x)
		})
	}
}

func addScaled(f *function) {
	dst, a, b, by, x, y := f.argument("dst"), f.argument("a"), f.argument("b"), f.spread("by"), f.group(), f.group()
	f.across(x, []scalar{dst, a, b}, func() {
		f.loadAll(x, a)
		f.loadAll(y, b)
		f.each(multiplyAdd, x, y, one(by))
		f.storeAll(dst, x)
	})
}

func (f *function) zeros() []vector {
	group := f.group()
	f.each(xor, group, group, group)
	return group
}

func moments(f *function) {
	src, x, sums, squares := f.argument("src"), f.group(), f.zeros(), f.zeros()
	f.across(x, []scalar{src}, func() {
		f.loadAll(x, src)
		f.each(add, sums, sums, x)
		f.each(multiplyAdd, squares, x, x)
	})
	f.reduce("sum", add, sums)
	f.reduce("squares", add, squares)
}

func normalise(f *function) {
	dst, src, gain, bias := f.argument("dst"), f.argument("src"), f.argument("gain"), f.argument("bias")
	shift, scale, x, gains, y := f.spread("shift"), f.spread("scale"), f.group(), f.group(), f.group()
	f.across(x, []scalar{dst, src, gain, bias}, func() {
		f.loadAll(x, src)
		f.loadAll(gains, gain)
		f.loadAll(y, bias)
		f.each(subtract, x, x, one(shift))
		f.each(multiply, x, x, one(scale))
		f.each(multiplyAdd, y, x, gains)
		f.storeAll(dst, y)
	})
}
