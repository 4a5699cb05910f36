package gbdt

import "math"

// maxBins leaves one of a byte's values, missingBin, for NaN.
const (
	maxBins    = 255
	missingBin = 0
)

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
		for i++; i < len(sorted) && sorted[i] == sorted[i-1]; i++ {
		}
		return i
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

// ruler finds a value's bin among a column's edges, without a branch to mispredict.
type ruler [maxBins + 1]uint32

func (r *ruler) set(edges []float32) {
	for i := range r {
		r[i] = math.MaxUint32
	}
	for i, edge := range edges {
		r[i] = keyOf(edge)
	}
}

func (r *ruler) bin(x float32) uint8 {
	if x != x {
		return missingBin
	}
	key := int64(keyOf(x))
	step := func(at, by uint8) uint8 { return at + by&uint8((int64(r[at+by-1])-key-1)>>63) }
	return 1 + step(step(step(step(step(step(step(step(0, 128), 64), 32), 16), 8), 4), 2), 1)
}
