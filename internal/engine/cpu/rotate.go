package cpu

import (
	"math"
	"slices"
)

// turns remembers the cosine and sine of each frequency at each position so far.
type turns struct {
	frequencies []float32
	table       [][2]float32
}

func (t *turns) at(frequencies []float32, position int) [][2]float32 {
	if !slices.Equal(t.frequencies, frequencies) {
		t.frequencies, t.table = frequencies, t.table[:0]
	}
	for known := len(t.table) / len(frequencies); known <= position; known++ {
		for _, frequency := range frequencies {
			sin, cos := math.Sincos(float64(float32(known) * frequency))
			t.table = append(t.table, [2]float32{float32(cos), float32(sin)})
		}
	}
	return t.table[position*len(frequencies):][:len(frequencies)]
}

// rotate turns forward for a direction of 1, and back for -1.
func (s *step) rotate(frequencies []float32, direction float32) {
	s.inPlace = s.out
	s.eachRow(func(w *worker, dst []float32, row int) {
		copy(dst, w.matrix(s.in[0]).Row(row))
		turns := w.turns.at(frequencies, w.position(s.out.rows, row))
		for head, half := 0, len(turns); head < s.out.width; head += 2 * half {
			xs, ys := dst[head:][:half], dst[head+half:][:half]
			for i, turn := range turns {
				cos, sin := turn[0], turn[1]*direction
				xs[i], ys[i] = xs[i]*cos-ys[i]*sin, ys[i]*cos+xs[i]*sin
			}
		}
	})
}
