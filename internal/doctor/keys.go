package doctor

import (
	"math/bits"
	"slices"
	"strings"

	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/model/dataset"
	"github.com/tameez/tameez/internal/parallel"
)

// noText is the key of a row without text, which is nobody's twin.
const noText = 0

// twinsOf groups the places of rows with the same text, and the same context if they have one.
// Groups and their members are in rising order.
func twinsOf(rows []*dataset.Row, threads int) [][]int {
	// Most rows differ in their opening words, and need be read no further.
	alike := slices.Concat(repeats(hash(rows, opening, threads))...)
	groups := repeats(hash(model.Pick(rows, alike), strings.TrimSpace, threads))
	for i, group := range groups {
		groups[i] = model.Pick(alike, group)
	}
	slices.SortFunc(groups, func(a, b []int) int { return a[0] - b[0] })
	return groups
}

func opening(text string) string {
	const words = 3
	met, end := 0, 0
	for word := range strings.FieldsSeq(text) {
		if met, end = met+1, end+strings.Index(text[end:], word)+len(word); met == words {
			break
		}
	}
	return text[:end]
}

// hash fingerprints an excerpt of each row's text and context.
func hash(rows []*dataset.Row, excerpt func(string) string, threads int) []uint64 {
	const grain = 256
	keys := make([]uint64, len(rows))
	parallel.For(threads, len(rows), grain, func(from, to int) {
		texts := make([]model.Comment, 0, 2*grain)
		for _, row := range rows[from:to] {
			texts = append(texts, model.Comment{Text: excerpt(row.Text)}, model.Comment{Text: excerpt(row.Context)})
		}
		prints := dataset.Fingerprints(texts, 1)
		for i := range to - from {
			if texts[2*i].Text != "" {
				keys[from+i] = prints[2*i] ^ bits.RotateLeft64(prints[2*i+1], 1)
			}
		}
	})
	return keys
}

// repeats lists the places of each key that occurs more than once, in rising order.
func repeats(keys []uint64) (groups [][]int) {
	firsts, groupOf := make(map[uint64]int, len(keys)), map[int]int{}
	for at, key := range keys {
		first, met := firsts[key]
		if !met || key == noText {
			firsts[key] = at
			continue
		}
		group, known := groupOf[first]
		if !known {
			group, groupOf[first], groups = len(groups), len(groups), append(groups, []int{first})
		}
		groups[group] = append(groups[group], at)
	}
	return groups
}
