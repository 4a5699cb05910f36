package gbdt

import (
	"bytes"
	"context"
	"slices"
)

// bundle moves columns that are mostly zero into shared strips. Two share one only if no row has
// both set, so nothing is lost.
func bundle(ctx context.Context, columns []*column, rows int) error {
	const bundlesTried = 100
	var open []*strip
	var set []int32
	// A column that stays alone gets its own strip back, whose search is faster.
	alone := map[*strip]func(){}
	for _, c := range columns {
		if err := ctx.Err(); err != nil {
			return err
		}
		zero, bins := c.ruler.bin(0), c.codes[:rows]
		if 2*bytes.Count(bins, []byte{zero}) < rows || len(c.edges) > maxBins/2 || bytes.IndexByte(bins, missingBin) >= 0 {
			continue
		}
		set = set[:0]
		for row, bin := range bins {
			if bin != zero {
				set = append(set, int32(row))
			}
		}
		at := slices.IndexFunc(open, func(s *strip) bool {
			return s.height+len(c.edges) <= maxBins+1 && !slices.ContainsFunc(set, func(row int32) bool { return s.codes[row] != 0 })
		})
		if at < 0 {
			open = append(open[max(0, len(open)-bundlesTried):], &strip{make([]uint8, len(c.codes)), 1, true})
			at = len(open) - 1
			plain := *c
			alone[open[at]] = func() { *c = plain }
		} else {
			delete(alone, open[at])
		}
		c.strip, c.zeroBin, c.firstCode = open[at], zero, uint8(open[at].height)
		c.height += len(c.edges)
		for _, row := range set {
			c.codes[row] = c.code(int(bins[row]))
		}
	}
	for _, restore := range alone {
		restore()
	}
	return nil
}

// code is what a column's strip holds for one of its bins, other than a bundled column's zeroBin.
func (c *column) code(bin int) uint8 {
	switch {
	case !c.bundle:
		return uint8(bin)
	case bin < int(c.zeroBin):
		return c.firstCode + uint8(bin-1)
	}
	return c.firstCode + uint8(bin-2)
}

// sides says, for each code of a column's strip, whether a cut sends it left (0) or right (1).
func (c *column) sides(at cut) (sides [maxBins + 1]uint8) {
	if c.bundle && int(c.zeroBin) > at.bin {
		for code := range sides {
			sides[code] = 1
		}
	}
	for bin := 1; bin <= c.lastBin(); bin++ {
		if bin != int(c.zeroBin) {
			sides[c.code(bin)] = bit(bin > at.bin)
		}
	}
	if !c.bundle {
		sides[missingBin] = bit(!at.missingLeft)
	}
	return sides
}

func bit(b bool) uint8 {
	if b {
		return 1
	}
	return 0
}
