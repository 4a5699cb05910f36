package gbdt

import "math"

// maxBins leaves one of a byte's values, missingBin, for NaN.
const (
	maxBins    = 255
	missingBin = 0
)

func isMissing(x float32) bool { return math.IsNaN(float64(x)) }

// keyOf gives a number that orders as x does, and is the same for both zeros.
func keyOf(x float32) uint32 {
	bits := math.Float32bits(x)
	if bits == 1<<31 {
		bits = 0
	}
	return bits ^ (uint32(int32(bits)>>31) | 1<<31)
}

func valueOf(key uint32) float32 {
	return math.Float32frombits(key ^ (uint32(int32(^key)>>31) | 1<<31))
}

// sortKeys is a radix sort, which is ten times as fast here as one that compares. It overwrites
// keys, and returns them sorted in spare.
func sortKeys(keys, spare []uint32) []uint32 {
	const bits, mask = 11, 1<<11 - 1
	var places [3][1 << bits]uint32
	for _, key := range keys {
		places[0][key&mask]++
		places[1][key>>bits&mask]++
		places[2][key>>(2*bits)]++
	}
	spare = spare[:len(keys)]
	for digit := range places {
		place, total, shift := &places[digit], uint32(0), uint(digit*bits)%32
		for i, count := range place {
			place[i], total = total, total+count
		}
		for _, key := range keys {
			at := &place[key>>shift&mask]
			spare[*at] = key
			*at++
		}
		keys, spare = spare, keys
	}
	return keys
}

// findEdges cuts sorted values into bins of about equal rows, and gives where each but the first
// begins. A value that would fill a bin gets one of its own, and the others share the rest.
func findEdges(sorted []uint32, bins int) (edges []float32) {
	runEnd := func(i int) int {
		for i+1 < len(sorted) && sorted[i+1] == sorted[i] {
			i++
		}
		return i + 1
	}
	heavy := func(rows int) bool { return rows*bins >= len(sorted) }
	distinct, lightBins, lightRows := 0, bins, len(sorted)
	for from, to := 0, 0; from < len(sorted); from, distinct = to, distinct+1 {
		if to = runEnd(from); heavy(to - from) {
			lightBins, lightRows = lightBins-1, lightRows-(to-from)
		}
	}
	filled, afterHeavy := 0, false
	for from, to := 0, 0; from < len(sorted) && len(edges) < bins-1; from = to {
		to = runEnd(from)
		if from > 0 && (distinct <= bins || afterHeavy || heavy(to-from) || filled*lightBins >= lightRows) {
			edges = append(edges, between(valueOf(sorted[from-1]), valueOf(sorted[from])))
			if !afterHeavy {
				lightBins, lightRows = lightBins-1, lightRows-filled
			}
			filled = 0
		}
		filled, afterHeavy = filled+to-from, heavy(to-from)
	}
	return edges
}

// between gives a value above low and no higher than high.
func between(low, high float32) float32 {
	if middle := float32((float64(low) + float64(high)) / 2); middle > low {
		return middle
	}
	return high
}

// ruler holds the keys of a column's edges, and after them one that no number reaches.
type ruler [maxBins + 1]uint32

func newRuler(edges []float32) *ruler {
	var r ruler
	for i := range r {
		r[i] = math.MaxUint32
	}
	for i, edge := range edges {
		r[i] = keyOf(edge)
	}
	return &r
}

// tile is the most rows that a ruler measures at once.
const tile = 64

// measure fills bins from every stride-th value. The searches go in step and without branches,
// so that none waits for another.
func (r *ruler) measure(bins []uint8, values []float32, stride int) {
	var room [tile]struct{ key, at int64 }
	searches := room[:len(bins)]
	for i := range searches {
		searches[i].key = int64(keyOf(values[i*stride]))
	}
	for by := int64(128); by > 0; by >>= 1 {
		for i, s := range searches {
			below := (s.key - int64(r[uint8(s.at+by-1)])) >> 63
			searches[i].at += by &^ below
		}
	}
	for i, s := range searches {
		if bins[i] = uint8(s.at + 1); isMissing(valueOf(uint32(s.key))) {
			bins[i] = missingBin
		}
	}
}

func (r *ruler) bin(x float32) uint8 {
	var bin [1]uint8
	r.measure(bin[:], []float32{x}, 1)
	return bin[0]
}
