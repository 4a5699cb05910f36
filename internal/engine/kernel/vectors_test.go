package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// scattered is a few rows, of which the kernels get the first n values, and what each value should become.
type scattered struct {
	Matrix
	n    int
	want []float64
}

const scatteredRows = 12

func drawScattered(t *rapid.T, random *rand.Rand) *scattered {
	n := Line * rapid.IntRange(1, 7).Draw(t, "lines")
	s := &scattered{Matrix: noise(random, scatteredRows, n+Line, rapid.SampledFrom([]float64{0.3, 3}).Draw(t, "spread")), n: n}
	for _, x := range s.Data[:scatteredRows*s.Stride] {
		s.want = append(s.want, float64(x))
	}
	return s
}

func (s *scattered) row(i int) []float32 { return s.Row(i)[:s.n] }

func (s *scattered) starts(rows []int) (starts []*float32) {
	for _, row := range rows {
		starts = append(starts, &s.Row(row)[0])
	}
	return starts
}

// expect says that a row is to gain a multiple of another as it now stands.
func (s *scattered) expect(row int, times float64, other int) {
	for i, x := range s.row(other) {
		s.want[row*s.Stride+i] += times * float64(x)
	}
}

func (s *scattered) check(t *rapid.T, what string) {
	for i, want := range s.want {
		near(t, what, s.Data[i], want, 2e-4)
	}
}

// someRows may name a row twice.
func someRows(t *rapid.T, first, last, least, most int) []int {
	return rapid.SliceOfN(rapid.IntRange(first, last), least, most).Draw(t, "rows")
}

func TestMeansAndMovesOfRows(t *testing.T) {
	forEachSet(t, func(t *rapid.T, w *Worker, random *rand.Rand) {
		s, rows := drawScattered(t, random), someRows(t, 2, scatteredRows-1, 1, 20)
		s.expect(0, -1, 0)
		for _, row := range rows {
			s.expect(0, 1/float64(len(rows)), row)
		}
		w.MeanOfRows(s.row(0), s.starts(rows))
		s.check(t, "a value after the mean")
		for _, row := range rows {
			s.expect(row, -1, 0)
			s.expect(row, 1, 1)
		}
		w.MoveRows(s.starts(rows), s.row(0), s.row(1))
		s.check(t, "a value after the move")
	})
}

func TestContrast(t *testing.T) {
	forEachSet(t, func(t *rapid.T, w *Worker, random *rand.Rand) {
		s, inputs, outputs := drawScattered(t, random), random.Perm(6)[random.IntN(6):], someRows(t, 6, scatteredRows-1, Rivals, Rivals)
		c := Contest{Outputs: [Rivals]*float32(s.starts(outputs))}
		for i, output := range outputs {
			c.Labels[i], c.Rates[i] = float32(random.IntN(2)), random.Float32()/4
			for _, input := range inputs {
				step := float64(c.Rates[i]) * (float64(c.Labels[i]) - 1/(1+math.Exp(-dot(s.row(input), s.row(output)))))
				s.expect(input, step, output)
				s.expect(output, step, input)
			}
		}
		w.Contrast(s.starts(inputs), s.n, &c)
		s.check(t, "a value")
	})
}

func TestReconcileAddsDistinctChangesAndScalesDownEqualOnes(t *testing.T) {
	forEachSet(t, func(t *rapid.T, w *Worker, random *rand.Rand) {
		s, copies := drawScattered(t, random), []int{1, 2, 3, 4, 5}[:2+random.IntN(4)]
		want, equal := slices.Clone(s.row(0)), random.IntN(2) == 0
		for _, row := range copies {
			if copy(s.row(row), s.row(0)); equal {
				s.row(row)[s.n-1] += 2
				want[s.n-1] = s.row(0)[s.n-1] + 2*overshoot
			} else {
				s.row(row)[3*row] += float32(row)
				want[3*row] += float32(row)
			}
		}
		w.Reconcile(s.row(0), s.starts(copies))
		for i, x := range want {
			near(t, "a value", s.row(0)[i], float64(x), 1e-5)
		}
	})
}

func TestProductsAndExchange(t *testing.T) {
	forEachSet(t, func(t *rapid.T, w *Worker, random *rand.Rand) {
		s := drawScattered(t, random)
		a, b := s.row(0), s.row(1)
		ab, aa, bb := w.Products(a, b)
		near(t, "the product", ab, dot(a, b), 1e-3)
		near(t, "the first square", aa, dot(a, a), 1e-3)
		near(t, "the second square", bb, dot(b, b), 1e-3)
		s.expect(0, 0.5, 1)
		s.expect(1, -2, 0)
		w.Exchange(a, b, 0.5, -2)
		s.check(t, "a value")
	})
}
