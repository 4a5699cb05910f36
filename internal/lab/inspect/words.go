package inspect

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/tameez/tameez/internal/model/dataset"
)

const wordsListed = 20

// Words lists the words of one label or, where there are no labels, of all rows.
type Words struct {
	Label    string `json:"label"`
	Frequent []Word `json:"frequent"`
	// Telling holds the words that best set the label's rows apart from the others.
	Telling []Word `json:"telling"`
}

// Word is a cleaned word, and how many of a label's rows hold it.
type Word struct {
	Text string `json:"text"`
	Rows int    `json:"rows"`
}

// vocabulary counts the rows that hold each word.
type vocabulary struct {
	all     map[string]int
	byLabel []map[string]int
}

func newVocabulary(labels int) vocabulary {
	v := vocabulary{all: map[string]int{}}
	for range labels {
		v.byLabel = append(v.byLabel, map[string]int{})
	}
	return v
}

func (v vocabulary) add(words []string, labels []int) {
	for _, word := range words {
		v.all[word]++
		for _, label := range labels {
			v.byLabel[label][word]++
		}
	}
}

func (v vocabulary) merge(other vocabulary) {
	addTo := func(sums, counts map[string]int) {
		for word, rows := range counts {
			sums[word] += rows
		}
	}
	addTo(v.all, other.all)
	for label, counts := range other.byLabel {
		addTo(v.byLabel[label], counts)
	}
}

// words lists the words of each label, the commonest label first.
func (v vocabulary) words(labels []string, f Figures) (lists []Words) {
	frequency := func(_ string, rows int) float64 { return float64(rows) }
	if len(labels) == 0 {
		return []Words{{Frequent: best(v.all, 1, frequency), Telling: []Word{}}}
	}
	const beyondChance = 3 // standard errors
	for _, label := range dataset.Commonest(f.Labels) {
		counts, size := v.byLabel[slices.Index(labels, label)], f.Labels[label]
		lists = append(lists, Words{label, best(counts, 1, frequency), best(counts, beyondChance, func(word string, rows int) float64 {
			return contrast(rows, size, v.all[word]-rows, f.Rows-size)
		})})
	}
	return lists
}

// contrast is the z-score of the difference between two shares of rows, by their log odds.
// It favours words that are both lopsided and common.
func contrast(with, of, othersWith, others int) float64 {
	if others == 0 {
		return 0
	}
	a, b, c, d := float64(with)+0.5, float64(of-with)+0.5, float64(othersWith)+0.5, float64(others-othersWith)+0.5
	return math.Log(a*d/(b*c)) / math.Sqrt(1/a+1/b+1/c+1/d)
}

// best lists the words with the highest merit, of those that reach the least.
func best(counts map[string]int, least float64, merit func(word string, rows int) float64) []Word {
	type ranked struct {
		Word
		merit float64
	}
	var top []ranked
	for word, rows := range counts {
		if m := merit(word, rows); m >= least {
			top = keepTop(top, ranked{Word{word, rows}, m}, wordsListed, func(a, b ranked) int {
				return cmp.Or(cmp.Compare(b.merit, a.merit), strings.Compare(a.Text, b.Text))
			})
		}
	}
	words := make([]Word, len(top))
	for i := range top {
		words[i] = top[i].Word
	}
	return words
}

// keepTop adds an item to a sorted list that keeps only its first so many.
func keepTop[T any](top []T, item T, most int, compare func(a, b T) int) []T {
	if len(top) == most && compare(item, top[most-1]) >= 0 {
		return top
	}
	at, _ := slices.BinarySearchFunc(top, item, compare)
	return slices.Insert(top[:min(len(top), most-1)], at, item)
}
