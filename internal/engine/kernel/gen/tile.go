package main

import "fmt"

// tileKernel multiplies a few rows by one panel of columns, with every sum in a register.
// Its one argument is the kernel package's tile, which says what each field means.
type tileKernel struct {
	rows, vectors int
	// narrow also gives it a body for each smaller number of vectors.
	narrow bool
	// integers says that the sums are int32, to be scaled.
	integers bool
	// prepare takes the registers that the step needs for itself.
	prepare func(*function) step
}

// step adds one word of each row, times one word of each column, to the sums.
type step func(*function, tileRegisters)

type tileRegisters struct {
	sums         [][]vector
	b            []vector
	a            vector
	rows         []scalar
	along, panel scalar
}

// eachRow loads the panel's next words and then each row's. unpack, if given, is applied to all.
func (t tileRegisters) eachRow(f *function, unpack func(vector), use func(sums []vector, a vector)) {
	if unpack == nil {
		unpack = func(vector) {}
	}
	f.loadAll(t.b, t.panel)
	for _, b := range t.b {
		unpack(b)
	}
	for i, row := range t.rows {
		f.broadcast(t.a, address{base: row, index: t.along})
		unpack(t.a)
		use(t.sums[i], t.a)
	}
}

// dotting is a step for a machine that has one instruction for the job.
func dotting(dot func(sum, a, b vector)) func(*function) step {
	return func(*function) step {
		return func(f *function, t tileRegisters) {
			t.eachRow(f, nil, func(sums []vector, a vector) {
				for i, sum := range sums {
					dot(sum, a, t.b[i])
				}
			})
		}
	}
}

func floats(f *function) step {
	return dotting(func(sum, a, b vector) { f.do(multiplyAdd, sum, a, b) })(f)
}

// widening multiplies pairs of bfloat16 as float32, the low halves and then the high ones.
func widening(f *function) step {
	high := f.constant(f.words(0xffff_0000))
	return func(f *function, t tileRegisters) {
		use := func(sums []vector, a vector) { f.each(multiplyAdd, sums, one(a), t.b) }
		t.eachRow(f, func(v vector) { f.shiftLeft(v, v, 16) }, use)
		t.eachRow(f, func(v vector) { f.do(and, v, v, high) }, use)
	}
}

// fields reads the fields of a tile.
type fields scalar

func (t fields) of(name string) string { return fmt.Sprintf("tile_%s(%s)", name, string(t)) }

func (k tileKernel) write(f *function) {
	tile, multiply := fields(f.argument("t")), k.prepare(f)
	type body struct {
		rows, vectors int
		label         string
	}
	var bodies []body
	f.scoped(func() {
		size := f.scalar(tile.of("size"))
		for rows := k.rows; rows > 0; rows-- {
			for vectors := k.vectors; vectors == k.vectors || k.narrow && vectors > 0; vectors-- {
				bodies = append(bodies, body{rows, vectors, fmt.Sprintf("rows%dvectors%d", rows, vectors)})
				f.jumpIfEqual(size, rows<<3|vectors, bodies[len(bodies)-1].label)
			}
		}
	})
	f.leave()
	for i, b := range bodies {
		f.mark(b.label)
		f.scoped(func() { k.writeBody(f, tile, b.rows, b.vectors, multiply) })
		if i < len(bodies)-1 {
			f.leave()
		}
	}
}

func (k tileKernel) writeBody(f *function, tile fields, rows, vectors int, multiply step) {
	t := tileRegisters{b: f.vectors(vectors), a: f.vector()}
	for range rows {
		t.sums = append(t.sums, f.vectors(vectors))
	}
	f.scoped(func() {
		t.panel = f.scalar(tile.of("starts"))
		for _, sums := range t.sums {
			if k.integers {
				f.loadAll(sums, t.panel)
			} else {
				f.each(xor, sums, sums, sums)
			}
		}
		t.rows = []scalar{f.scalar(tile.of("a"))}
		for i := range rows - 1 {
			t.rows = append(t.rows, f.scalar(string(t.rows[i])))
			f.advance(t.rows[i+1], tile.of("aRow"))
		}
		f.move(t.panel, tile.of("b"))
		t.along = f.scalar("$0")
		ahead := f.scalar(tile.of("ahead"))
		f.repeat(tile.of("steps"), 1, func() {
			multiply(f, t)
			for line := 0; line < k.vectors*f.bytes/2; line += 64 {
				f.prefetch(at(ahead, line))
			}
			f.advance(t.along, tile.of("aStep"))
			f.advance(t.panel, tile.of("bStep"))
			f.advance(ahead, tile.of("aheadStep"))
		})
	})
	finish := newFinisher(f, tile, k.integers, t.b, t.a)
	for _, sums := range t.sums {
		finish(sums)
	}
}

// newFinisher returns what scales one row's sums, adds the addend, stores them and moves on a row.
func newFinisher(f *function, tile fields, integers bool, work []vector, rowScale vector) func(sums []vector) {
	dst, addend := f.scalar(tile.of("dst")), f.scalar(tile.of("addend"))
	var rowScales, columnScales scalar
	if integers {
		rowScales, columnScales = f.scalar(tile.of("rowScales")), f.scalar(tile.of("columnScales"))
	}
	return func(sums []vector) {
		if integers {
			f.loadAll(work, columnScales)
			for _, sum := range sums {
				f.toFloats(sum, sum)
			}
			f.each(multiply, sums, sums, work)
			f.broadcast(rowScale, at(rowScales, 0))
			f.advance(rowScales, tile.of("aRow"))
		}
		f.loadAll(work, addend)
		if integers {
			f.each(multiplyAdd, work, sums, one(rowScale))
		} else {
			f.each(add, work, work, sums)
		}
		f.storeAll(dst, work)
		f.advance(dst, tile.of("dstRow"))
		f.advance(addend, tile.of("addendRow"))
	}
}
