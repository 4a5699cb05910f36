package kernel

import (
	"math/rand/v2"
	"testing"

	"pgregory.net/rapid"
)

func TestBestCutsOfADifference(t *testing.T) {
	forEachSet(t, func(t *rapid.T, w *Worker, random *rand.Rand) {
		bins, rows := rapid.IntRange(2, 256).Draw(t, "bins"), rapid.IntRange(1, 200).Draw(t, "rows")
		var whole, part, rest Histogram
		var total Sum
		for row := range 2 * rows {
			sum, side := NewSum(random.Int32N(1<<22)-1<<21, 1+random.Int32N(1<<21)), &part
			if row%2 == 0 {
				side, total = &rest, total+sum
			}
			for column := range HistogramColumns {
				bin := random.IntN(bins)
				whole[bin][column] += sum
				side[bin][column] += sum
			}
		}
		if w.SubtractBins(&whole, &part, bins); whole != rest {
			t.Fatal("the difference is not the histogram of the other rows")
		}
		leaf := Leaf{total.Gradient(), total.Hessian(), total.Hessian() - 1 - random.Int32N(total.Hessian()), random.Float32() * 1e6, 1 + random.Float32()*1e6}
		from := random.IntN(2)
		var got Scores
		w.BestCuts(&rest, from, bins, &leaf, &got)
		for column := range HistogramColumns {
			var left Sum
			var want float32
			for bin := from; bin < bins; bin++ {
				left += rest[bin][column]
				want = max(want, leaf.Score(left))
			}
			near(t, "a column's best score", got[column][0], float64(want), 0)
		}
	})
}

func TestCountingInterleavedColumns(t *testing.T) {
	forEachSet(t, func(t *rapid.T, w *Worker, random *rand.Rand) {
		rows := make([]Codes, 8*rapid.IntRange(1, 20).Draw(t, "eights"))
		var columns [HistogramColumns][]uint8
		for i := range len(rows) * len(columns) {
			columns[i/len(rows)] = append(columns[i/len(rows)], uint8(random.Uint32()))
		}
		var got, want Histogram
		entries := make([]Entry, rapid.IntRange(0, 100).Draw(t, "entries"))
		for i := range entries {
			entries[i] = Entry{Sum(random.Uint64()), random.Uint32N(uint32(len(rows)))}
			for column, codes := range columns {
				want[codes[entries[i].Row]][column] += entries[i].Sum
			}
		}
		w.Interleave(rows, &columns)
		if w.CountRows(&got, rows, entries); got != want {
			t.Fatal("the histogram is not that of the columns")
		}
	})
}
