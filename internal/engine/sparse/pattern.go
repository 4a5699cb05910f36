// Package sparse multiplies sparse matrices with several vectors at once.
package sparse

import (
	"slices"
	"sort"

	"github.com/tameez/tameez/internal/engine/kernel"
	"github.com/tameez/tameez/internal/parallel"
)

// Pattern is a matrix of ones, listed row by row. A column listed twice counts twice.
type Pattern struct {
	starts []uint32
	index  []uint32
}

// Add puts a one in the row that is being built.
func (p *Pattern) Add(column uint32) {
	if len(p.index) == cap(p.index) { // append grows a large slice by only a quarter, and copies it many times
		p.index = slices.Grow(p.index, len(p.index)*2/3+1)
	}
	p.index = append(p.index, column)
}

// EndRow completes the row that is being built.
func (p *Pattern) EndRow() {
	if p.starts == nil {
		p.starts = []uint32{0}
	}
	p.starts = append(p.starts, uint32(len(p.index)))
}

// Rows is the number of complete rows.
func (p *Pattern) Rows() int { return max(len(p.starts)-1, 0) }

// Entries is the number of ones.
func (p *Pattern) Entries() int { return len(p.index) }

// Row lists a row's columns.
func (p *Pattern) Row(r int) []uint32 { return p.index[p.starts[r]:p.starts[r+1]] }

// Dropped is the new number that removes a column.
const Dropped = ^uint32(0)

// Renumber gives column c the number to[c], in place.
func (p *Pattern) Renumber(to []uint32) {
	kept, from := p.index[:0], uint32(0)
	for r := range p.Rows() {
		for _, column := range p.index[from:p.starts[r+1]] {
			if renumbered := to[column]; renumbered != Dropped {
				kept = append(kept, renumbered)
			}
		}
		from, p.starts[r+1] = p.starts[r+1], uint32(len(kept))
	}
	p.index = kept
}

// Select copies the given rows.
func (p *Pattern) Select(rows []uint32) Pattern {
	out := Pattern{make([]uint32, 1, len(rows)+1), make([]uint32, 0, len(p.index))}
	for _, r := range rows {
		out.index = append(out.index, p.Row(int(r))...)
		out.EndRow()
	}
	return out
}

func (p *Pattern) transpose(columns int) Pattern {
	// While filling, next[c+1] is where column c's next entry goes; it ends as the start of c+1.
	next := make([]uint32, columns+2)
	for _, column := range p.index {
		next[column+2]++
	}
	for c := 2; c < len(next); c++ {
		next[c] += next[c-1]
	}
	index := make([]uint32, len(p.index))
	for r := range p.Rows() {
		for _, column := range p.Row(r) {
			index[next[column+1]] = uint32(r)
			next[column+1]++
		}
	}
	return Pattern{next[:columns+1], index}
}

// times sets dst to scale times the product of p and src.
func (p *Pattern) times(dst, src, scale []kernel.Lanes, threads int) {
	// Rows differ widely in length, so work is shared out by entries.
	const entriesPerTask = 1 << 16
	rowAt := func(work int) int {
		return sort.Search(len(dst), func(r int) bool { return int(p.starts[r])+r >= work })
	}
	parallel.For(threads, len(p.index)+len(dst), entriesPerTask, func(from, to int) {
		from, to = rowAt(from), rowAt(to)
		var by []kernel.Lanes
		if scale != nil {
			by = scale[from:to]
		}
		kernel.GatherSum(dst[from:to], src, p.starts[from:], p.index, by)
	})
}
