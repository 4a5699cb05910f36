package kernel

import (
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func drawLanes(t *rapid.T, n int, name string) []Lanes {
	all := make([]Lanes, n)
	for i, value := range rapid.SliceOfN(rapid.Float32Range(-1e3, 1e3), n*Width, n*Width).Draw(t, name) {
		all[i/Width][i%Width] = value
	}
	return all
}

func TestGatherSumGivesThePortableBits(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		src := drawLanes(t, rapid.IntRange(1, 9).Draw(t, "columns"), "src")
		column := rapid.Uint32Range(0, uint32(len(src)-1))
		index := rapid.SliceOfN(column, 0, 3).Draw(t, "before the first row")
		starts := []uint32{uint32(len(index))}
		for _, row := range rapid.SliceOfN(rapid.SliceOfN(column, 0, 20), 0, 9).Draw(t, "rows") {
			index = append(index, row...)
			starts = append(starts, uint32(len(index)))
		}
		rows := len(starts) - 1
		var scale []Lanes
		if rapid.Bool().Draw(t, "scaled") {
			scale = drawLanes(t, rows, "scale")
		}
		// One row more than is asked for shows a write past the end.
		got := drawLanes(t, rows+1, "dst")
		want := slices.Clone(got)
		GatherSum(got[:rows], src, starts, index, scale)
		gatherSumPortable(want[:rows], src, starts, index, scale)
		if !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

func TestGatherSumByHand(t *testing.T) {
	dst := make([]Lanes, 2)
	GatherSum(dst, []Lanes{{0: 1, 7: 2}, {0: 10, 7: 20}}, []uint32{0, 3, 3}, []uint32{1, 0, 1}, []Lanes{{0: 2, 7: -1}, {0: 5}})
	if want := []Lanes{{0: 42, 7: -42}, {}}; !slices.Equal(dst, want) {
		t.Errorf("got %v, want %v", dst, want)
	}
}
