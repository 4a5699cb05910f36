package kernel

import (
	"math"
	"slices"
	"unsafe"
)

// portableLanes is also the width of a panel, whose sums then fit the registers of any machine.
const portableLanes = 4

func portableSet() *Set {
	return &Set{Name: "portable", panel: portableLanes, runs: func() bool { return true },
		tiles: [formats]tileKernel{{run: portableFloats, rows: 4}, {run: portableBFloat16, rows: 4}, {run: portableInt8, rows: 4}},
		loops: loops{
			lanes:    portableLanes,
			add:      pairwise(func(a, b float32) float32 { return a + b }),
			multiply: pairwise(func(a, b float32) float32 { return a * b }),
			maximum:  pairwise(func(a, b float32) float32 { return max(a, b) }),

			addScaled: portableAddScaled, moments: portableMoments, normalise: portableNormalise,
			gate:    curve(func(x, divisor float32) float32 { return x / divisor }),
			tanh:    curve(func(_, divisor float32) float32 { return 2/divisor - 1 }),
			sumRows: portableSumRows, moveRows: portableMoveRows, contrast: portableContrast,
			sumChanges: portableSumChanges, products: portableProducts, exchange: portableExchange,
			softmax: portableSoftmax, transpose: portableTranspose, spread: portableSpread,
			interleave: portableInterleave, countRows: portableCountRows, subtractBins: portableSubtractBins, bestCuts: portableBestCuts,
			toInt8: portableToInt8, toBFloat16: portableToBFloat16,
			gateSlope: portableGateSlope, dropout: portableDropout, adam: portableAdam,
			exponential: portableExponential, lstmStep: portableLSTMStep, lstmSlopes: portableLSTMSlopes,
		}}
}

// cell points at the memory so many bytes on from p, as a T.
func cell[T any](p *float32, bytes int) *T { return (*T)(unsafe.Add(unsafe.Pointer(p), bytes)) }

func pairwise(op func(a, b float32) float32) func(dst, a, b *float32, n int) {
	return func(dst, a, b *float32, n int) {
		out, x, y := unsafe.Slice(dst, n), unsafe.Slice(a, n), unsafe.Slice(b, n)
		for i := range out {
			out[i] = op(x[i], y[i])
		}
	}
}

func portableAddScaled(dst, a, b *float32, n int, by float32) {
	out, x, y := unsafe.Slice(dst, n), unsafe.Slice(a, n), unsafe.Slice(b, n)
	for i := range out {
		out[i] = x[i] + y[i]*by
	}
}

func portableMoments(src *float32, n int) (sum, squares float32) {
	for _, x := range unsafe.Slice(src, n) {
		sum, squares = sum+x, squares+x*x
	}
	return sum, squares
}

func portableNormalise(dst, src, gain, bias *float32, n int, shift, scale float32) {
	out, gains, biases := unsafe.Slice(dst, n), unsafe.Slice(gain, n), unsafe.Slice(bias, n)
	for i, x := range unsafe.Slice(src, n) {
		out[i] = (x-shift)*scale*gains[i] + biases[i]
	}
}

// power is 2^x, within the same limits as in assembly.
func power(x float32) float32 { return float32(math.Exp(math.Ln2 * float64(min(max(x, -60), 60)))) }

func portableExponential(dst, src *float32, n int, shift float32) {
	out := unsafe.Slice(dst, n)
	for i, x := range unsafe.Slice(src, n) {
		out[i] = power((x - shift) * math.Log2E)
	}
}

func (c *Curve) exponent(x float32) (z float32) {
	for _, term := range slices.Backward(c.polynomial[:]) {
		z = z*min(x*x, c.limit) + term
	}
	return z * x
}

func curve(finish func(x, divisor float32) float32) func(dst, src *float32, n int, c *Curve) {
	return func(dst, src *float32, n int, c *Curve) {
		out := unsafe.Slice(dst, n)
		for i, x := range unsafe.Slice(src, n) {
			out[i] = finish(x, 1+power(c.exponent(x)))
		}
	}
}

func portableSoftmax(scores *float32, rows, stride int, scale float32) {
	for lane := range portableLanes {
		at := func(row int) *float32 { return cell[float32](scores, row*stride+4*lane) }
		peak, sum := *at(0), float32(0)
		for row := range rows {
			peak = max(peak, *at(row))
		}
		for row := range rows {
			*at(row) = power((*at(row) - peak) * scale)
			sum += *at(row)
		}
		for row := range rows {
			*at(row) /= sum
		}
	}
}

func portableTranspose(dst, src *float32, dstStride, srcStride int) {
	for row := range portableLanes {
		for column, word := range cell[[portableLanes]uint32](src, row*srcStride) {
			*cell[uint32](dst, column*dstStride+4*row) = word
		}
	}
}

func portableSpread(dst, src, by *float32, n int) (peak float32) {
	x := unsafe.Slice(dst, n)
	for i, factor := range unsafe.Slice(by, n) {
		x[i] = *cell[float32](src, 4*i) * factor
	}
	for distance := 1; distance < Block; distance *= 2 {
		for start := 0; start < n; start += 2 * distance {
			for i := start; i < start+distance; i++ {
				x[i], x[i+distance] = x[i]+x[i+distance], x[i]-x[i+distance]
			}
		}
	}
	for _, value := range x {
		peak = max(peak, value, -value)
	}
	return peak
}

func portableToInt8(dst, src *float32, n int, scale float32, flip uint32) {
	for i, x := range unsafe.Slice(src, n) {
		*cell[byte](dst, i) = byte(int(math.RoundToEven(float64(x)*float64(scale)))+128) ^ byte(flip)
	}
}

func portableToBFloat16(dst, low, high *float32, n, rows, stride int) {
	for row := range rows {
		for i := range n {
			from := row*stride + 4*i
			*cell[uint32](dst, 4*(row*n+i)) = (*cell[uint32](low, from)+0x8000)>>16 | (*cell[uint32](high, from)+0x8000)&^0xffff
		}
	}
}
