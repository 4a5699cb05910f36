package kernel

import (
	"math"
	"unsafe"
)

func portableSumRows(dst *float32, rows **float32, count, n int, scale float32) {
	out := unsafe.Slice(dst, n)
	for i := range out {
		var sum float32
		for _, row := range unsafe.Slice(rows, count) {
			sum += *cell[float32](row, 4*i)
		}
		out[i] = sum * scale
	}
}

func portableMoveRows(rows **float32, from, to *float32, count, n int) {
	start, end := unsafe.Slice(from, n), unsafe.Slice(to, n)
	for _, row := range unsafe.Slice(rows, count) {
		values := unsafe.Slice(row, n)
		for i := range values {
			values[i] += end[i] - start[i]
		}
	}
}

func portableContrast(rows, outputs **float32, labels, rates, steps *float32, count, n int) {
	inputs, rivals, step := unsafe.Slice(rows, count), unsafe.Slice(outputs, Rivals), unsafe.Slice(steps, count*Line)
	for r, row := range inputs {
		for o, output := range rivals {
			product, _, _ := portableProducts(row, output, n)
			step[r*Line+o] = (*cell[float32](labels, 4*o) - 1/(1+power(-math.Log2E*product))) * *cell[float32](rates, 4*o)
		}
	}
	for offset := 0; offset < 4*n; offset += 4 {
		var changes [Rivals]float32
		for r, row := range inputs {
			value := cell[float32](row, offset)
			old := *value
			for o, output := range rivals {
				*value += step[r*Line+o] * *cell[float32](output, offset)
				changes[o] += step[r*Line+o] * old
			}
		}
		for o, output := range rivals {
			*cell[float32](output, offset) += changes[o]
		}
	}
}

func portableSumChanges(origin *float32, rows **float32, count, n int) (apart, together float32) {
	for i, start := range unsafe.Slice(origin, n) {
		var sum float32
		for _, row := range unsafe.Slice(rows, count) {
			change := *cell[float32](row, 4*i) - start
			sum += change
			apart += change * change
		}
		together += sum * sum
		*cell[float32](*rows, 4*i) = sum
	}
	return apart, together
}

func portableProducts(a, b *float32, n int) (ab, aa, bb float32) {
	y := unsafe.Slice(b, n)
	for i, x := range unsafe.Slice(a, n) {
		ab, aa, bb = ab+x*y[i], aa+x*x, bb+y[i]*y[i]
	}
	return ab, aa, bb
}

func portableExchange(a, b *float32, n int, toA, toB float32) {
	x, y := unsafe.Slice(a, n), unsafe.Slice(b, n)
	for i := range x {
		x[i], y[i] = x[i]+y[i]*toA, y[i]+x[i]*toB
	}
}
