package kernel

import "math"

func (t *tile) finish(row int, sums [portableLanes]float32) {
	dst, addend := cell[[portableLanes]float32](t.dst, row*t.dstRow), cell[[portableLanes]float32](t.addend, row*t.addendRow)
	for i, sum := range sums {
		dst[i] = addend[i] + sum
	}
}

func portableFloats(t *tile) {
	for row := range t.size >> 3 {
		var s0, s1, s2, s3 float32
		for step := range t.steps {
			a, b := *cell[float32](t.a, row*t.aRow+step*t.aStep), cell[[portableLanes]float32](t.b, step*t.bStep)
			s0, s1, s2, s3 = s0+a*b[0], s1+a*b[1], s2+a*b[2], s3+a*b[3]
		}
		t.finish(row, [...]float32{s0, s1, s2, s3})
	}
}

func portableBFloat16(t *tile) {
	dot := func(a, b uint32) float32 {
		return math.Float32frombits(a<<16)*math.Float32frombits(b<<16) + math.Float32frombits(a&^0xffff)*math.Float32frombits(b&^0xffff)
	}
	for row := range t.size >> 3 {
		var s0, s1, s2, s3 float32
		for step := range t.steps {
			a, b := *cell[uint32](t.a, row*t.aRow+step*t.aStep), cell[[portableLanes]uint32](t.b, step*t.bStep)
			s0, s1, s2, s3 = s0+dot(a, b[0]), s1+dot(a, b[1]), s2+dot(a, b[2]), s3+dot(a, b[3])
		}
		t.finish(row, [...]float32{s0, s1, s2, s3})
	}
}

func portableInt8(t *tile) {
	dot := func(a, b *[4]int8) int32 {
		return int32(a[0])*int32(b[0]) + int32(a[1])*int32(b[1]) + int32(a[2])*int32(b[2]) + int32(a[3])*int32(b[3])
	}
	scales := cell[[portableLanes]float32](t.columnScales, 0)
	for row := range t.size >> 3 {
		var s0, s1, s2, s3 int32
		for step := range t.steps {
			a, b := cell[[4]int8](t.a, row*t.aRow+step*t.aStep), cell[[portableLanes][4]int8](t.b, step*t.bStep)
			s0, s1, s2, s3 = s0+dot(a, &b[0]), s1+dot(a, &b[1]), s2+dot(a, &b[2]), s3+dot(a, &b[3])
		}
		var sums [portableLanes]float32
		for i, sum := range [...]int32{s0, s1, s2, s3} {
			sums[i] = float32(sum) * scales[i] * *cell[float32](t.rowScales, row*t.aRow)
		}
		t.finish(row, sums)
	}
}
