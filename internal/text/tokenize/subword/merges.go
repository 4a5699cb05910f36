package subword

import (
	"cmp"
	"fmt"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
)

// Merge names two pieces that BPE joins. Earlier merges are made first.
type Merge struct{ Left, Right string }

// ImpliedMerges gives the merges of a SentencePiece vocabulary, which lists none: every way to make a piece
// from two others, in order of the piece's id and then of the left one's length.
func ImpliedMerges(vocab *Vocab, pieces []Piece) []Merge {
	byID := func(a, b Piece) int { return cmp.Compare(a.ID, b.ID) }
	var merges []Merge
	for _, piece := range slices.SortedFunc(slices.Values(pieces), byID) {
		left := vocab.root
		for at, r := range piece.Text {
			if at > 0 && left.id != None && vocab.ID(piece.Text[at:]) != None {
				merges = append(merges, Merge{piece.Text[:at], piece.Text[at:]})
			}
			left = vocab.step(left, r)
		}
	}
	return merges
}

// mergeTable is a hash table from pairs of ids to their merge.
type mergeTable struct {
	slots      []merged
	multiplier uint64
	shift      uint
}

type merged struct {
	left, right int32
	rank, id    int32 // the rank counts from 1, and is 0 if the slot is free
}

func newMergeTable(vocab *Vocab, merges []Merge) (mergeTable, error) {
	width := bits.Len(uint(len(merges))) + 1
	t := mergeTable{make([]merged, 1<<width), rand.Uint64() | 1, uint(64 - width)}
	for i, merge := range merges {
		left, right := vocab.walk(vocab.root, merge.Left), vocab.ID(merge.Right)
		id := vocab.walk(left, merge.Right).id
		if left.id == None || right == None || id == None {
			return t, fmt.Errorf("merge %d (%.40q and %.40q) uses a token that is not in the vocabulary", i+1, merge.Left, merge.Right)
		}
		*t.find(left.id, right) = merged{left.id, right, int32(i + 1), id}
	}
	return t, nil
}

// find gives the slot of a pair, or the free one where it belongs.
func (t *mergeTable) find(left, right int32) *merged {
	hash := (uint64(left)<<32 | uint64(right)) * t.multiplier
	for i := int((hash ^ hash>>32) * 0x9E3779B97F4A7C15 >> t.shift); ; i = (i + 1) & (len(t.slots) - 1) {
		if slot := &t.slots[i]; slot.rank == 0 || slot.left == left && slot.right == right {
			return slot
		}
	}
}

// queue is a tournament tree of the merges to make, each a rank above a position. The second half has a leaf for each
// position, and node i is the lesser of 2i and 2i+1. Unlike a heap's, its updates have no branch to mispredict.
type queue []uint64

// reset empties the queue and makes room for positions.
func (q *queue) reset(positions int) {
	size := 2 << bits.Len(uint(max(positions-1, 0)))
	*q = slices.Grow((*q)[:0], size)[:size]
	for i := range *q {
		(*q)[i] = math.MaxUint64
	}
}

// set ranks the merge at a position. Rank 0, for none, wraps round to come last.
func (q queue) set(position, rank int32) {
	least := uint64(rank-1)<<32 | uint64(position)
	for i := len(q)/2 + int(position); i > 0; i >>= 1 {
		q[i] = least
		least = min(least, q[i^1])
	}
}

// first finds the leftmost merge of the lowest rank.
func (q queue) first() (position int32, ok bool) { return int32(q[1]), q[1]>>32 != math.MaxUint32 }
