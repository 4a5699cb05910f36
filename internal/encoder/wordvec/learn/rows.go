package learn

import (
	"iter"
	"math/bits"
)

// parts lists, for each word, the input rows that it is the mean of.
type parts struct {
	// rows is the number of input rows.
	rows   int
	list   []int32
	starts []int
}

func (t *Task) newParts(rows int, appendParts func(dst []int32, word int32) []int32) parts {
	p := parts{rows: rows, starts: make([]int, len(t.Counts)+1)}
	for word := range t.Counts {
		p.list = appendParts(p.list, int32(word))
		p.starts[word+1] = len(p.list)
	}
	return p
}

// wholeWords gives each word only the row of its own number.
func (t *Task) wholeWords() parts {
	return t.newParts(len(t.Counts), func(dst []int32, word int32) []int32 { return append(dst, word) })
}

func (p *parts) of(word int32) []int32 { return p.list[p.starts[word]:p.starts[word+1]] }

// rowSet has a bit for each row of a table, in blocks of 64.
type rowSet []uint64

func (s rowSet) add(row int) { s[uint(row)/64] |= 1 << (uint(row) % 64) }

func (s rowSet) has(row int) bool { return s[uint(row)/64]>>(uint(row)%64)&1 != 0 }

func (s rowSet) count() (n int) {
	for _, block := range s {
		n += bits.OnesCount64(block)
	}
	return n
}

// from gives the rows from first upward.
func (s rowSet) from(first int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := first / 64; i < len(s); i++ {
			for block := s[i]; block != 0; block &= block - 1 {
				if row := 64*i + bits.TrailingZeros64(block); row >= first && !yield(row) {
					return
				}
			}
		}
	}
}
