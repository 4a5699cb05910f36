package metric

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
)

// Of gives the figure that Names calls so.
func (s Summary) Of(name string) Figure { return s.Figures()[slices.Index(Names, name)] }

// Spread gives the mean and the standard deviation of the figures that are defined.
func Spread(figures []Figure) (average, deviation Figure) {
	var m, squares mean
	for _, f := range figures {
		m.add(f, 1)
	}
	for _, f := range figures {
		squares.add((f-m.figure())*(f-m.figure()), 1)
	}
	return m.figure(), Figure(math.Sqrt(squares.sum / (squares.weight - 1)))
}

// MeanOf averages the summaries of a model's repeats.
func MeanOf(repeats []Summary) Summary {
	f := make([]Figure, len(Names))
	for i := range f {
		var m mean
		for _, repeat := range repeats {
			m.add(repeat.Figures()[i], 1)
		}
		f[i] = m.figure()
	}
	return Summary{f[0], f[1], f[2], f[3], f[4], f[5], f[6], f[7], f[8], f[9]}
}

// Pool averages the draws of a model's repeats. Given a source of luck, it resamples the repeats
// too, so that the result also covers how much one seed differs from the next.
func Pool(repeats []Draws, luck *rand.Rand) Draws {
	pooled := make(Draws, len(slices.MinFunc(repeats, func(a, b Draws) int { return len(a) - len(b) })))
	for i := range pooled {
		means := make([]mean, len(Names))
		for _, repeat := range repeats {
			if luck != nil {
				repeat = repeats[luck.IntN(len(repeats))]
			}
			for figure := range means {
				means[figure].add(repeat[i][figure], 1)
			}
		}
		for _, m := range means {
			pooled[i] = append(pooled[i], m.figure())
		}
	}
	return pooled
}

// Difference is how far one model's figure is above another's on the same rows.
type Difference struct {
	Value    Figure   `json:"difference"`
	Interval Interval `json:"interval"`
	// P is the chance of so large a difference, either way, between models that are equally good.
	P Figure `json:"p"`
}

// Disagreements counts the rows on which two models answer differently.
func (s *Sheet) Disagreements(other *Sheet) (rows int) {
	differs := make([]bool, s.Rows())
	for label := range s.questions {
		guesses := make([]bool, s.Rows())
		for _, c := range s.questions[label] {
			guesses[c.Row] = c.Guess
		}
		for _, c := range other.questions[label] {
			differs[c.Row] = differs[c.Row] || guesses[c.Row] != c.Guess
		}
	}
	for _, d := range differs {
		rows += bit(d)
	}
	return rows
}

// Paired tests a difference in one figure against its spread over resamples that both models share.
// P comes from a normal curve of that spread, as a count of resamples could never be small enough for many tests.
// The difference is first shrunk by one row's part in it, as in McNemar's test, which matters where few rows disagree.
func Paired(a, b Draws, name string, observed Figure, disagreements int) Difference {
	figure := slices.Index(Names, name)
	gaps, draws := make([]Figure, len(a)), make(Draws, len(a))
	for i := range gaps {
		gaps[i] = a[i][figure] - b[i][figure]
		draws[i] = gaps[i : i+1]
	}
	d := Difference{Value: observed, Interval: percentiles(draws, 0, []string{name})[name], P: 1}
	if _, spread := Spread(gaps); observed != 0 {
		deviations := math.Abs(float64(observed / spread))
		if name != "auc" { // which no answer changes
			deviations = min(deviations, math.Sqrt(float64(disagreements))) - 1/math.Sqrt(float64(disagreements))
		}
		d.P = Figure(math.Erfc(max(deviations, 0) / math.Sqrt2))
	}
	return d
}

// Holm raises each P for the number of tests, so that chance alone seldom makes any of them small.
func Holm(tests []*Difference) {
	tests = slices.DeleteFunc(slices.Clone(tests), func(d *Difference) bool { return !d.P.Defined() })
	slices.SortStableFunc(tests, func(a, b *Difference) int { return cmp.Compare(a.P, b.P) })
	floor := Figure(0)
	for i, d := range tests {
		floor = max(floor, min(d.P*Figure(len(tests)-i), 1))
		d.P = floor
	}
}
