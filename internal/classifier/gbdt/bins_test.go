package gbdt

import (
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/tameez/tameez/internal/model"
)

// binSizes cuts values into bins, and counts those of each.
func binSizes(values []float32, bins int) []int {
	keys := make([]uint32, len(values))
	for i, value := range values {
		keys[i] = keyOf(value)
	}
	edges := findEdges(sortKeys(keys, make([]uint32, len(keys))), bins)
	r, sizes := newRuler(edges), make([]int, len(edges)+1)
	for _, value := range values {
		sizes[r.bin(value)-1]++
	}
	return sizes
}

func TestNoBinIsEmptyAndFewValuesHaveOneEach(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pool := rapid.SliceOfN(rapid.Float32(), 1, 50).Draw(t, "pool")
		values, bins := rapid.SliceOfN(rapid.SampledFrom(pool), 1, 200).Draw(t, "values"), rapid.IntRange(2, 20).Draw(t, "bins")
		sizes, distinct := binSizes(values, bins), len(slices.Compact(slices.Sorted(slices.Values(values))))
		if slices.Contains(sizes, 0) || len(sizes) > bins || distinct <= bins && len(sizes) != distinct {
			t.Fatalf("%d distinct values are in bins of %v", distinct, sizes)
		}
	})
}

func TestBinsAreEvenBesideACommonValue(t *testing.T) {
	values, random := make([]float32, 50_000), rand.New(rand.NewPCG(1, 0))
	for i := range 254 * 40 {
		values[i] = float32(random.NormFloat64())
	}
	sizes := slices.Sorted(slices.Values(binSizes(values, 255)))
	if len(sizes) != 255 || sizes[254] != 50_000-254*40 || sizes[1] < 38 || sizes[253] > 42 {
		t.Errorf("the bins hold %v", sizes)
	}
}

func TestColumnsThatExcludeEachOtherShareAStrip(t *testing.T) {
	const dense, hot = 3, 300
	x := model.NewVectors(3*hot, dense+hot)
	for row := range x.Rows() {
		copy(x.Row(row), []float32{float32(row), 5, float32(bit(row < hot))})
		x.Row(row)[dense+row%hot] = 1
	}
	columns, err := newColumns(t.Context(), model.Job{}, 255, x, model.Vectors{})
	if err != nil || bundle(t.Context(), columns, x.Rows()) != nil {
		t.Fatal("binning failed")
	}
	// The constant column goes, the two others stay plain, and a byte holds 255 of the rest.
	strips := arrange(make([]panel, 1), columns)[0].columns
	if len(strips) != 4 || strips[1][0].bundle || len(strips[2]) != 255 || len(strips[3]) != hot-255 {
		t.Errorf("there are %d strips", len(strips))
	}
}
