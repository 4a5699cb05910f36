package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestSlopes(t *testing.T) {
	forEachSet(t, func(t *rapid.T, w *Worker, random *rand.Rand) {
		x, got := noise(random, 1, Block, 4).Row(0), make([]float32, Block)
		w.GateSlope(got, x, &GELU, GELU.Slope())
		for i := range x {
			x := float64(x[i])
			near(t, "GELU's slope", got[i], math.Erfc(-x/math.Sqrt2)/2+x*math.Exp(-x*x/2)/math.Sqrt(2*math.Pi), 3e-6)
		}
		w.GateSlope(got, x, &SiLU, SiLU.Slope())
		for i := range x {
			s := 1 / (1 + math.Exp(-float64(x[i])))
			near(t, "SiLU's slope", got[i], s+float64(x[i])*s*(1-s), 3e-6)
		}
	})
}

func TestDropoutIsEvenAndTheSameEverywhere(t *testing.T) {
	const n = 64 * Block
	ones, reference := slices.Repeat([]float32{1}, n), portableSet()
	forEachSet(t, func(t *rapid.T, w *Worker, random *rand.Rand) {
		rate, key := rapid.Float32Range(0.05, 0.6).Draw(t, "rate"), random.Uint64()
		got, want, other := make([]float32, n), make([]float32, n), make([]float32, n)
		w.Dropout(got, ones, rate, key)
		if reference.Dropout(want, ones, rate, key); !slices.Equal(got, want) {
			t.Fatal("it drops other places than the portable kernel")
		}
		w.Dropout(other, ones, rate, random.Uint64())
		near(t, "the mean", float32(dot(got, ones)/n), 1, 0.12)
		near(t, "the mean product of neighbours", float32(dot(got[1:], got)/n), 1, 0.25)
		near(t, "the mean product under two keys", float32(dot(got, other)/n), 1, 0.25)
	})
}

func TestAdam(t *testing.T) {
	a := Adam{Scale: 0.5, Penalty: 0.1, MeanShare: 0.1, SquareShare: 0.01, Shrink: 0.02, Rate: 0.3, Epsilon: 0.01}
	forEachSet(t, func(t *rapid.T, w *Worker, random *rand.Rand) {
		m := noise(random, 4, Block, 1)
		w.Multiply(m.Row(3), m.Row(3), m.Row(3))
		before := Matrix{slices.Clone(m.Data), m.Stride}
		w.Adam(m.Row(0), m.Row(1), m.Row(2), m.Row(3), &a)
		for i := range Block {
			old := func(row int) float64 { return float64(before.Row(row)[i]) }
			g := 0.5*old(1) + 0.1*old(0)
			mean, square := 0.9*old(2)+0.1*g, 0.99*old(3)+0.01*g*g
			near(t, "the mean", m.Row(2)[i], mean, 1e-6)
			near(t, "the mean square", m.Row(3)[i], square, 1e-5)
			near(t, "the weight", m.Row(0)[i], 0.98*old(0)-0.3*mean/(math.Sqrt(square)+0.01), 1e-4)
		}
	})
}

func TestMultiplyingDownColumns(t *testing.T) {
	forEachSet(t, func(t *rapid.T, w *Worker, random *rand.Rand) {
		f, s := Format(random.IntN(int(Int8))), drawShape(t, Block, 100, 130)
		if random.IntN(10) == 0 {
			s.Depth, s.Rows, s.Columns = s.Depth+2*sliceWords, min(s.Rows, 3), min(s.Columns, 3)
		}
		// The rows past the depth are there to be left out.
		a, b := noise(random, s.Depth+group, s.Rows, 1), noise(random, s.Depth+group, s.Columns, 1)
		left, right := NewMatrix(Block, f.Stride(s.Depth)), NewWeights(f, s.Depth, s.Columns, Aligned(f.Size(s.Depth, s.Columns)))
		w.EncodeDown(f, left, a, s.Depth)
		for input := 0; input < s.Depth; input += Block {
			w.PackDown(&right, b.From(input, 0), input, min(s.Depth-input, Block), 0, b.Stride)
		}
		got := NewMatrix(s.Rows, b.Stride)
		w.Linear(got, left, s.Rows, &right, nil, 0, got.Stride)
		for row := range s.Rows {
			for column := range s.Columns {
				var want float64
				for i := range s.Depth {
					want += float64(a.Row(i)[row] * b.Row(i)[column])
				}
				near(t, "a product", got.Row(row)[column], want, math.Sqrt(float64(s.Depth+20))*[]float64{2e-5, 0.02}[f])
			}
		}
	})
}
