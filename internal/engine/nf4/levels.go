package nf4

import (
	"math"
	"slices"
	"sync"
)

// levels are the quantiles of a normal distribution that the QLoRA paper gives for NF4.
var levels = [16]float32{
	-1, -0.6961928009986877, -0.5250730514526367, -0.39491748809814453,
	-0.28444138169288635, -0.18477343022823334, -0.09105003625154495, 0,
	0.07958029955625534, 0.16093020141124725, 0.24611230194568634, 0.33791524171829224,
	0.44070982933044434, 0.5626170039176941, 0.7229568362236023, 1,
}

// scaleLevels is bitsandbytes' signed dynamic type: zero, one, and seven decades either side of
// zero, each cut into twice as many steps as the one below.
var scaleLevels = sync.OnceValue(func() *[256]float32 {
	all := []float32{0, 1}
	for decade := range 7 {
		for _, middle := range midpoints(evenSteps(0.1, 1, 1<<decade)) {
			level := middle * float32(math.Pow10(decade-6))
			all = append(all, level, -level)
		}
	}
	slices.Sort(all)
	return (*[256]float32)(all)
})

// evenSteps rounds as torch.linspace does, which counts from the nearer end.
func evenSteps(from, to float32, steps int) []float32 {
	edges, step := make([]float32, steps+1), float64((to-from)/float32(steps))
	for i := range edges {
		if i < len(edges)/2 {
			edges[i] = float32(math.FMA(step, float64(i), float64(from)))
		} else {
			edges[i] = float32(math.FMA(step, float64(i-steps), float64(to)))
		}
	}
	return edges
}

func midpoints(sorted []float32) []float32 {
	middles := make([]float32, len(sorted)-1)
	for i := range middles {
		middles[i] = (sorted[i] + sorted[i+1]) / 2
	}
	return middles
}

// finder finds the nearest level without a search. It cuts -1 to 1 into cells so narrow that each
// has only two levels to choose from: that of its code, and past its bound the next.
type finder [256]struct {
	code  uint32
	bound float32
}

const cellsPerUnit = 64

var levelFinder = sync.OnceValue(func() *finder {
	f, bounds := new(finder), append(midpoints(levels[:]), math.MaxFloat32)
	for cell := -cellsPerUnit; cell <= cellsPerUnit; cell++ {
		code, _ := slices.BinarySearch(bounds, float32(cell-1)/cellsPerUnit)
		f[uint8(cell)].code, f[uint8(cell)].bound = uint32(code), bounds[code]
	}
	return f
})

// nearest gives a tie to the lower level.
func (f *finder) nearest(value float32) uint32 {
	cell := &f[uint8(int32(value*cellsPerUnit))]
	var past uint32
	if value > cell.bound {
		past = 1
	}
	return cell.code + past
}
