package main

import (
	"fmt"
	"math"
)

// These kernels work on rows that lie anywhere, given as a list of count pointers.
// A row's length n is a multiple of 16.

// The kernel package's Rivals and Line.
const rivals, line = 6, 16

// eachColumn runs body with the offset of each vector of a row.
func (f *function) eachColumn(body func(column scalar)) {
	f.scoped(func() {
		column := f.scalar(number(0))
		f.repeat(f.arguments["n"], f.lanes, func() {
			body(column)
			f.advance(column, number(f.bytes))
		})
	})
}

// eachRow runs body with each pointer of the list.
func (f *function) eachRow(body func(row scalar)) {
	f.scoped(func() {
		list := f.argument("rows")
		f.repeat(f.arguments["count"], 1, func() {
			body(f.scalar(operandAt(list, 0)))
			f.advance(list, number(8))
		})
	})
}

func operandAt(base scalar, offset int) string { return fmt.Sprintf("%d(%s)", offset, base) }

func within(row, column scalar) address { return address{base: row, index: column} }

// total leaves the sum of a register's lanes in all of them.
func (f *function) total(group ...vector) {
	f.scoped(func() {
		other := f.vector()
		for distance := 1; distance < f.lanes; distance *= 2 {
			for _, v := range group {
				f.swapLanes(other, v, distance)
				f.do(add, v, v, other)
			}
		}
	})
}

func sumRows(f *function) {
	dst, scale, sum, x := f.argument("dst"), f.spread("scale"), f.vector(), f.vector()
	f.eachColumn(func(column scalar) {
		f.zero(sum)
		f.eachRow(func(row scalar) {
			f.load(x, within(row, column))
			f.do(add, sum, sum, x)
		})
		f.do(multiply, sum, sum, scale)
		f.store(within(dst, column), sum)
	})
}

func moveRows(f *function) {
	from, to, change, x := f.argument("from"), f.argument("to"), f.vector(), f.vector()
	f.eachColumn(func(column scalar) {
		f.load(change, within(to, column))
		f.load(x, within(from, column))
		f.do(subtract, change, change, x)
		f.eachRow(func(row scalar) {
			f.load(x, within(row, column))
			f.do(add, x, x, change)
			f.store(within(row, column), x)
		})
	})
}

// contrast keeps a line of steps for each row: first its products with the outputs, then their gradients.
func contrast(f *function) {
	outputs := make([]scalar, rivals)
	for i := range outputs {
		outputs[i] = f.argument("outputs")
		f.move(outputs[i], operandAt(outputs[i], 8*i))
	}
	f.scoped(func() { contrastProducts(f, outputs) })
	f.scoped(func() { contrastGradients(f) })
	contrastUpdates(f, outputs)
}

func contrastProducts(f *function, outputs []scalar) {
	steps, sums, x, y := f.argument("steps"), f.vectors(rivals), f.vector(), f.vector()
	f.eachRow(func(row scalar) {
		f.each(xor, sums, sums, sums)
		f.eachColumn(func(column scalar) {
			f.load(x, within(row, column))
			for i, output := range outputs {
				f.load(y, within(output, column))
				f.do(multiplyAdd, sums[i], x, y)
			}
		})
		f.total(sums...)
		for i, sum := range sums {
			f.storeFirst(operandAt(steps, 4*i), sum)
		}
		f.advance(steps, number(4*line))
	})
}

func contrastGradients(f *function) {
	steps, labels, rates := f.argument("steps"), f.argument("labels"), f.argument("rates")
	unit, slope, exponentiate := f.constant(f.float(1)), f.constant(f.float(-math.Log2E)), f.powers(1)
	x, y := f.vector(), f.vector()
	f.repeat(f.arguments["count"], 1, func() {
		for offset := 0; offset < 4*rivals; offset += f.bytes {
			f.load(x, at(steps, offset))
			f.do(multiply, x, x, slope)
			exponentiate(one(x))
			f.do(add, x, x, unit)
			f.do(divide, x, unit, x)
			f.load(y, at(labels, offset))
			f.do(subtract, x, y, x)
			f.load(y, at(rates, offset))
			f.do(multiply, x, x, y)
			f.store(at(steps, offset), x)
		}
		f.advance(steps, number(4*line))
	})
}

// contrastUpdates adds each change to what memory then holds, so a row that is listed twice gets both.
func contrastUpdates(f *function, outputs []scalar) {
	old, changes, x, moved, step := f.vectors(rivals), f.vectors(rivals), f.vector(), f.vector(), f.vector()
	f.eachColumn(func(column scalar) {
		for i, output := range outputs {
			f.load(old[i], within(output, column))
		}
		f.each(xor, changes, changes, changes)
		steps := f.argument("steps")
		f.eachRow(func(row scalar) {
			f.load(x, within(row, column))
			f.load(moved, within(row, column))
			for i := range outputs {
				f.broadcast(step, at(steps, 4*i))
				f.do(multiplyAdd, moved, step, old[i])
				f.do(multiplyAdd, changes[i], step, x)
			}
			f.store(within(row, column), moved)
			f.advance(steps, number(4*line))
		})
		for i, output := range outputs {
			f.load(x, within(output, column))
			f.do(add, x, x, changes[i])
			f.store(within(output, column), x)
		}
	})
}

// sumChanges leaves the sum in the first row.
func sumChanges(f *function) {
	origin, dst := f.argument("origin"), f.argument("rows")
	f.move(dst, operandAt(dst, 0))
	apart, together, start, sum, x := f.zero(f.vector()), f.zero(f.vector()), f.vector(), f.vector(), f.vector()
	f.eachColumn(func(column scalar) {
		f.load(start, within(origin, column))
		f.zero(sum)
		f.eachRow(func(row scalar) {
			f.load(x, within(row, column))
			f.do(subtract, x, x, start)
			f.do(add, sum, sum, x)
			f.do(multiplyAdd, apart, x, x)
		})
		f.do(multiplyAdd, together, sum, sum)
		f.store(within(dst, column), sum)
	})
	f.reduce("apart", add, one(apart))
	f.reduce("together", add, one(together))
}

func products(f *function) {
	a, b, x, y, sums := f.argument("a"), f.argument("b"), f.vector(), f.vector(), f.vectors(3)
	f.each(xor, sums, sums, sums)
	f.eachColumn(func(column scalar) {
		f.load(x, within(a, column))
		f.load(y, within(b, column))
		f.each(multiplyAdd, sums, []vector{x, x, y}, []vector{y, x, y})
	})
	f.total(sums...)
	for i, result := range []string{"ab", "aa", "bb"} {
		f.storeFirst(f.arguments[result], sums[i])
	}
}

func exchange(f *function) {
	a, b, toA, toB := f.argument("a"), f.argument("b"), f.spread("toA"), f.spread("toB")
	x, y, moved := f.vector(), f.vector(), f.vector()
	f.eachColumn(func(column scalar) {
		f.load(x, within(a, column))
		f.load(moved, within(a, column))
		f.load(y, within(b, column))
		f.do(multiplyAdd, moved, y, toA)
		f.do(multiplyAdd, y, x, toB)
		f.store(within(a, column), moved)
		f.store(within(b, column), y)
	})
}
