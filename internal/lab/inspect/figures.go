package inspect

import (
	"slices"
	"strings"

	"github.com/tameez/tameez/internal/text/langid"
)

// Figures describe some rows: a file, or all the files together.
type Figures struct {
	Rows    int     `json:"rows"`
	Columns Columns `json:"columns"`
	// Labels counts the rows of each class, or those that have each of several labels.
	Labels    map[string]int `json:"labels"`
	Languages Languages      `json:"languages"`
	Lengths   Lengths        `json:"lengths"`
	Noise     []Noise        `json:"noise"`
}

// Languages counts rows by what the language column states, and by what their text reads as.
type Languages struct {
	Stated     map[string]int `json:"stated,omitempty"`
	Identified map[string]int `json:"identified"`
	// Mixed counts the rows with words of several languages.
	Mixed int `json:"mixed"`
	// Mixing is the mean code-mixing index of the rows that have words.
	Mixing float64 `json:"mixing"`
}

// Lengths are those of the texts: in code points as they came, and in words after the text steps.
type Lengths struct {
	Characters Spread `json:"characters"`
	Words      Spread `json:"words"`
}

// Spread is a mean, and percentiles by nearest rank.
type Spread struct {
	Mean float64 `json:"mean"`
	Min  int     `json:"min"`
	P25  int     `json:"p25"`
	P50  int     `json:"p50"`
	P75  int     `json:"p75"`
	P95  int     `json:"p95"`
	P99  int     `json:"p99"`
	Max  int     `json:"max"`
}

// Histogram counts rows by length, from zero to about the 99th percentile, in bins of one width.
type Histogram struct {
	Width  int
	Counts []int
	// Longer counts the rows beyond the last bin.
	Longer int
}

func histogramOf(rows []traits, s Spread, length func(traits) int) Histogram {
	const mostBins = 50
	h := Histogram{Width: s.P99/mostBins + 1}
	h.Counts = make([]int, s.P99/h.Width+1)
	for _, t := range rows {
		if bin := length(t) / h.Width; bin < len(h.Counts) {
			h.Counts[bin]++
		} else {
			h.Longer++
		}
	}
	return h
}

func (s *subject) figures(from, to int, columns Columns) Figures {
	rows := s.traits[from:to]
	f := Figures{Rows: len(rows), Columns: columns, Labels: map[string]int{}, Languages: s.languages(from, to), Noise: countNoise(rows),
		Lengths: Lengths{spreadOf(rows, func(t traits) int { return t.characters }), spreadOf(rows, func(t traits) int { return t.words })}}
	if len(rows) == len(s.rows) {
		for _, label := range s.Task.Labels {
			f.Labels[label] = 0 // one of several labels may hold of no row
		}
	}
	var labels []int
	for row := from; row < to; row++ {
		labels = s.appendLabels(labels[:0], row)
		for _, label := range labels {
			f.Labels[s.Task.Labels[label]]++
		}
	}
	return f
}

func (s *subject) languages(from, to int) Languages {
	l, worded := Languages{Stated: map[string]int{}, Identified: map[string]int{}}, 0
	for row := from; row < to; row++ {
		if stated := strings.TrimSpace(s.rows[row].Language); stated != "" {
			l.Stated[stated]++
		}
		t := s.traits[row]
		if l.Identified[string(t.language)]++; t.language != langid.Unknown {
			worded++
		}
		if l.Mixing += t.mixing; t.mixing > 0 {
			l.Mixed++
		}
	}
	l.Mixing /= float64(max(worded, 1))
	return l
}

func spreadOf(rows []traits, length func(traits) int) Spread {
	lengths, sum := make([]int, len(rows)), 0
	for i, t := range rows {
		lengths[i] = length(t)
		sum += lengths[i]
	}
	slices.Sort(lengths)
	at := func(percent int) int { return lengths[(percent*len(lengths)+99)/100-1] }
	return Spread{float64(sum) / float64(len(lengths)), lengths[0], at(25), at(50), at(75), at(95), at(99), at(100)}
}
