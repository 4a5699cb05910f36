package subword

import (
	"cmp"
	"fmt"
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

// queue is a heap of merges to make, each a rank above a position. Package heap would allocate for every one.
type queue []uint64

func (q *queue) push(rank int32, position int) {
	item := uint64(rank)<<32 | uint64(position)
	h := append(*q, item)
	i := len(h) - 1
	for ; i > 0 && h[(i-1)/2] > item; i = (i - 1) / 2 {
		h[i] = h[(i-1)/2]
	}
	h[i], *q = item, h
}

func (q *queue) pop() (rank int32, position int) {
	h := *q
	top, last := h[0], len(h)-1
	i := 0
	for child := 1; child < last; i, child = child, 2*child+1 {
		if h[child+1] < h[child] {
			child++
		}
		if h[child] >= h[last] {
			break
		}
		h[i] = h[child]
	}
	h[i], *q = h[last], h[:last]
	return int32(top >> 32), int(uint32(top))
}
