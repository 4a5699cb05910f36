package lexicon

import "strings"

const (
	minStem     = 3 // letters
	stemBuckets = 2048
)

// stemIndex finds stems by a hash of their first three letters. Stems cover the
// compounds of English and the endless endings of Tamil and Malayalam.
type stemIndex [stemBuckets][]stem

type stem struct {
	text     string
	anywhere bool  // not only at the start of a word
	term     *Term // nil for a clean stem
}

func stemBucket(a, b, c rune) uint32 { return uint32(a*1369+b*37+c) % stemBuckets }

func (x *stemIndex) add(text string, anywhere bool, term *Term) {
	letters := []rune(text)
	bucket := &x[stemBucket(letters[0], letters[1], letters[2])]
	*bucket = append(*bucket, stem{text, anywhere, term})
}

// find returns the term of the earliest stem in a word, and of those the longest.
func (x *stemIndex) find(word string) (term *Term, found bool) {
	var a, b rune
	atA, atB, longest := -1, -1, 0
	for at, c := range word {
		if atA >= 0 {
			for _, s := range x[stemBucket(a, b, c)] {
				if (atA == 0 || s.anywhere) && len(s.text) > longest && strings.HasPrefix(word[atA:], s.text) {
					term, longest = s.term, len(s.text)
				}
			}
			if longest > 0 {
				return term, true
			}
		}
		a, b, atA, atB = b, c, atB, at
	}
	return nil, false
}
