package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// forEachSet runs a property on every set that this machine has, with a source of numbers.
func forEachSet(t *testing.T, property func(t *rapid.T, w *Worker, random *rand.Rand)) {
	for _, set := range Runnable() {
		t.Run(set.Name, rapid.MakeCheck(func(t *rapid.T) {
			property(t, &Worker{Set: set}, rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0)))
		}))
	}
}

// noise makes a matrix of normal numbers, padded with zeros.
func noise(random *rand.Rand, rows, width int, spread float64) Matrix {
	m := NewMatrix(rows, Pad(width))
	for row := range rows {
		for column := range width {
			m.Row(row)[column] = float32(random.NormFloat64() * spread)
		}
	}
	return m
}

func near(t *rapid.T, what string, got float32, want, tolerance float64) {
	if !(math.Abs(float64(got)-want) <= tolerance) {
		t.Fatalf("%s is %v, not within %.2g of %v", what, got, tolerance, want)
	}
}

func TestFunctionsOfEachValue(t *testing.T) {
	forEachSet(t, func(t *rapid.T, w *Worker, random *rand.Rand) {
		n := Block * rapid.IntRange(1, 3).Draw(t, "blocks")
		m := noise(random, 2, n, rapid.SampledFrom([]float64{0.01, 1, 4, 100, 1e6}).Draw(t, "spread"))
		a, b, got := m.Row(0), m.Row(1), make([]float32, n+1)
		check := func(name string, want func(a, b float64) float64) {
			for i := range n {
				x, y := float64(a[i]), float64(b[i])
				near(t, name, got[i], want(x, y), 3e-7*max(1, math.Abs(want(x, y)), math.Abs(x)))
			}
			near(t, "the value past the end", got[n], 0, 0)
		}
		w.Add(got[:n], a, b)
		check("a sum", func(a, b float64) float64 { return a + b })
		w.Multiply(got[:n], a, b)
		check("a product", func(a, b float64) float64 { return a * b })
		w.Maximum(got[:n], a, b)
		check("a maximum", math.Max)
		w.AddScaled(got[:n], a, b, -3)
		check("a scaled sum", func(a, b float64) float64 { return a - 3*b })
		w.Gate(got[:n], a, &GELU)
		check("GELU", func(x, _ float64) float64 { return x * math.Erfc(-x/math.Sqrt2) / 2 })
		w.Gate(got[:n], a, &TanhGELU)
		check("GELU by tanh", func(x, _ float64) float64 {
			return x * (1 + math.Tanh(math.Sqrt(2/math.Pi)*(x+0.044715*x*x*x))) / 2
		})
		w.Gate(got[:n], a, &SiLU)
		check("SiLU", func(x, _ float64) float64 { return x / (1 + math.Exp(-x)) })
		peak := slices.Max(a)
		w.Exponential(got[:n], a, peak)
		check("the exponential", func(x, _ float64) float64 { return math.Exp(x - float64(peak)) })
		w.Tanh(got[:n], a)
		check("tanh", func(x, _ float64) float64 { return math.Tanh(x) })
	})
}

func TestNormalisation(t *testing.T) {
	forEachSet(t, func(t *rapid.T, w *Worker, random *rand.Rand) {
		width, centre := rapid.IntRange(8, 200).Draw(t, "width"), rapid.Bool().Draw(t, "centre")
		m, offset := noise(random, 3, width, 1), rapid.SampledFrom([]float32{0, 8}).Draw(t, "offset")
		x, gain, bias := m.Row(0), m.Row(1), m.Row(2)
		var mean, variance float64
		for i := range width {
			if x[i] += offset; centre {
				mean += float64(x[i]) / float64(width)
			}
		}
		for _, value := range x[:width] {
			variance += math.Pow(float64(value)-mean, 2) / float64(width)
		}
		gotMean, gotVariance := w.Moments(x, width, centre)
		near(t, "the mean", gotMean, mean, 1e-5)
		near(t, "the variance", gotVariance, variance, 2e-5*variance)
		got := make([]float32, len(x))
		w.Normalise(got, x, gain, bias, 2, 3)
		for i := range got {
			near(t, "a value", got[i], float64((x[i]-2)*3*gain[i]+bias[i]), 1e-4)
		}
	})
}

func TestSoftmaxDown(t *testing.T) {
	forEachSet(t, func(t *rapid.T, w *Worker, random *rand.Rand) {
		rows, columns := rapid.IntRange(1, 40).Draw(t, "rows"), rapid.IntRange(1, Block).Draw(t, "columns")
		m := noise(random, rows, columns, rapid.SampledFrom([]float64{1, 100}).Draw(t, "spread"))
		before := Matrix{slices.Clone(m.Data), m.Stride}
		w.SoftmaxDown(m, rows, columns, 0.5)
		for column := range columns {
			var sum float64
			for row := range rows {
				sum += math.Exp(float64(before.Row(row)[column]) / 2)
			}
			for row := range rows {
				near(t, "a share", m.Row(row)[column], math.Exp(float64(before.Row(row)[column])/2)/sum, 1e-6)
			}
		}
	})
}

func dot(a, b []float32) (sum float64) {
	for i := range a {
		sum += float64(a[i]) * float64(b[i])
	}
	return sum
}

func drawShape(t *rapid.T, rows, depth, columns int) Shape {
	return Shape{Rows: rapid.IntRange(1, rows).Draw(t, "rows"), Depth: rapid.IntRange(1, depth).Draw(t, "depth"), Columns: rapid.IntRange(1, columns).Draw(t, "columns")}
}

func TestProductsAndTransposes(t *testing.T) {
	forEachSet(t, func(t *rapid.T, w *Worker, random *rand.Rand) {
		s := drawShape(t, 20, 40, 100)
		a, columns := noise(random, s.Rows, s.Depth, 1), noise(random, s.Columns, s.Depth, 1)
		b, turned := NewMatrix(s.Depth, Pad(s.Columns)), NewMatrix(s.Depth, Pad(s.Rows))
		w.Transpose(b, columns, s.Columns, s.Depth)
		w.Transpose(turned, a, s.Rows, s.Depth)
		plain, transposed := NewMatrix(s.Rows, b.Stride), NewMatrix(s.Rows, b.Stride)
		w.Product(plain, a, b, s)
		s.Transposed = true
		w.Product(transposed, turned, b, s)
		for row := range s.Rows + 1 {
			for column := range s.Columns {
				near(t, "a product", plain.Row(row)[column], dot(a.Row(row), columns.Row(column)), 1e-4)
			}
		}
		if !slices.Equal(plain.Data, transposed.Data) {
			t.Fatal("the transposed product differs")
		}
	})
}

// linear runs a whole layer.
func linear(w *Worker, f Format, x, weights Matrix, bias []float32, s Shape) Matrix {
	packed := NewWeights(f, s.Depth, s.Columns, Aligned(f.Size(s.Depth, s.Columns)))
	for first := 0; first < s.Columns; first += Block {
		w.Pack(&packed, weights.From(first, 0), first, min(s.Columns-first, Block))
	}
	encoded, out := NewMatrix(s.Rows, f.Stride(s.Depth)), NewMatrix(s.Rows, Pad(s.Columns))
	for row := range s.Rows {
		w.Encode(f, encoded.Row(row), x.Row(row))
	}
	w.Linear(out, encoded, s.Rows, &packed, bias, 0, out.Stride)
	return out
}

func TestLinearLayers(t *testing.T) {
	reference := &Worker{Set: portableSet()}
	forEachSet(t, func(t *rapid.T, w *Worker, random *rand.Rand) {
		f := Format(rapid.IntRange(0, int(formats)-1).Draw(t, "format"))
		s := drawShape(t, 40, 150, 130)
		if random.IntN(10) == 0 {
			s = Shape{Rows: min(s.Rows, 7), Depth: s.Depth + 4*sliceWords, Columns: min(s.Columns, 9)}
		}
		x, weights, bias := noise(random, s.Rows, s.Depth, 1), noise(random, s.Columns, s.Depth, 1), noise(random, 1, s.Columns, 1).Row(0)
		got, portable := linear(w, f, x, weights, bias, s), linear(reference, f, x, weights, bias, s)
		for row := range s.Rows + 1 {
			for column := range got.Stride {
				var want, size float64
				if row < s.Rows && column < s.Columns {
					a, b := x.Row(row), weights.Row(column)
					want, size = dot(a, b)+float64(bias[column]), 0.1+math.Sqrt(dot(a, a)*dot(b, b)/float64(s.Depth))
				}
				near(t, "an output", got.Row(row)[column], want, size*[formats]float64{2e-5, 0.02, 0.06}[f])
				near(t, "an output, beside the portable one,", got.Row(row)[column], float64(portable.Row(row)[column]), size*2e-5)
			}
		}
	})
}

func TestOneLargeValueDoesNotCoarsenInt8(t *testing.T) {
	forEachSet(t, func(t *rapid.T, w *Worker, random *rand.Rand) {
		s := Shape{Rows: 1, Depth: 256, Columns: 64}
		x, weights := noise(random, 1, s.Depth, 1), noise(random, s.Columns, s.Depth, 1)
		large := random.IntN(s.Depth)
		x.Data[large] = 100
		got := linear(w, Int8, x, weights, noBias[:], s)
		var squares float64
		for column, output := range got.Row(0) {
			squares += math.Pow(float64(output)-dot(x.Row(0), weights.Row(column)), 2)
		}
		// Steps of 100/127 would make this 3.6.
		near(t, "the typical error", float32(math.Sqrt(squares/64)), 0, 1.5)
	})
}

func TestANaNIsNeverRoundedAway(t *testing.T) {
	forEachSet(t, func(t *rapid.T, w *Worker, random *rand.Rand) {
		s := Shape{Rows: 1, Depth: 128, Columns: 1}
		sides := [2]Matrix{noise(random, 1, s.Depth, 1), noise(random, 1, s.Depth, 1)}
		sides[random.IntN(2)].Data[random.IntN(s.Depth)] = float32(math.NaN())
		got := linear(w, Format(random.IntN(int(formats))), sides[0], sides[1], noBias[:], s).Row(0)
		w.Gate(got, got, &GELU)
		w.Tanh(got, got)
		if w.Maximum(got, noBias[:], got); !math.IsNaN(float64(got[0])) {
			t.Fatalf("got %v", got[0])
		}
	})
}

func TestChoosingASet(t *testing.T) {
	for _, set := range Runnable() {
		if chosen, err := choose(set.Name); err != nil || chosen.Name != set.Name {
			t.Errorf("asked for %s, and got %v, %v", set.Name, chosen, err)
		}
	}
	if chosen, err := choose(""); err != nil || chosen.unproven {
		t.Errorf("the default is %v, %v", chosen, err)
	}
	if _, err := choose("sse2"); err == nil || !strings.Contains(err.Error(), "portable") {
		t.Errorf("an unknown set gives %v, and should list the known ones", err)
	}
}
