// Package lexicon holds abusive terms, and the clean words that must not be taken for them.
//
// Words given to a [Lexicon] are lower-case and composed by [Compose].
package lexicon

import (
	_ "embed"
	"encoding/json"
	"slices"
	"strings"
	"sync"
)

// Term is an abusive word or phrase, standing for all its spellings and inflections.
type Term struct {
	Text     string `json:"text"`
	Language string `json:"language,omitempty"` // en, hi, ta or ml; empty for a user's term
	Category string `json:"category,omitempty"` // one of Categories, or whatever a user's list gives
	Severity int    `json:"severity"`           // 1 to 10; 1 to 3 is mild, or often harmless
	Gloss    string `json:"gloss,omitempty"`    // a user's note on the meaning
}

// Categories lists the categories of the built-in terms.
var Categories = []string{"obscene", "sexual", "insult", "threat", "sexist", "identity"}

const (
	maxSeverity     = 10
	defaultSeverity = 5 // of a user's term that states none
)

// Lexicon is an immutable set of terms, clean words and allowed words.
// It is safe for concurrent use, and a nil Lexicon matches nothing.
type Lexicon struct {
	source   string           // the text that it was parsed from
	entries  map[string]entry // by spelling; a phrase has spaces between its words
	openings map[string]bool  // the first words of each phrase: one, two, and so on
	english  []string         // lines of ordinary words, sorted
	stems    stemIndex
	sounds   map[string]string // sound key to spelling
	shapes   map[shape][]candidate
}

// rank settles a spelling that is listed twice: the higher wins.
type rank uint8

const (
	builtinTerm rank = iota + 1
	cleanWord
	userTerm
	allowedWord
)

type entry struct {
	term *Term
	rank rank
}

var (
	//go:embed lists/en.txt
	englishTerms string
	//go:embed lists/hi.txt
	hindiTerms string
	//go:embed lists/ta.txt
	tamilTerms string
	//go:embed lists/ml.txt
	malayalamTerms string
	//go:embed lists/clean.txt
	cleanWords string
	//go:embed lists/english.txt
	englishWords string
)

// Builtin returns the project's own lexicon, which is model-labelled.
func Builtin() *Lexicon { return builtin() }

var builtin = sync.OnceValue(func() *Lexicon {
	return mustParse(header + "\n" + englishTerms + hindiTerms + tamilTerms + malayalamTerms + cleanWords + englishWords)
})

// mustParse is for sources that this package put together.
func mustParse(source string) *Lexicon {
	l, err := parse(source)
	if err != nil {
		panic(err)
	}
	return l
}

// Bytes returns every list that matching depends on, in the form that [Parse] reads.
func (l *Lexicon) Bytes() []byte {
	if l == nil {
		return []byte(header + "\n")
	}
	return []byte(l.source)
}

// With returns a copy with a user's terms and allow-list added. A user's term beats
// the built-in clean words, and the allow-list beats all. A nil Lexicon gives one
// with no other terms, but with the clean words that keep loose matching safe.
func (l *Lexicon) With(terms []Term, allow []string) *Lexicon {
	var source strings.Builder
	if l == nil {
		source.WriteString(header + "\n" + cleanWords + englishWords)
	} else {
		source.WriteString(l.source)
	}
	terms = slices.Clone(terms)
	for i, t := range terms {
		if t.Severity < 1 {
			t.Severity = defaultSeverity
		}
		terms[i].Severity = min(t.Severity, maxSeverity)
	}
	writeSection(&source, userSection, terms)
	writeSection(&source, allowSection, allow)
	return mustParse(source.String())
}

func writeSection[T Term | string](source *strings.Builder, heading string, items []T) {
	source.WriteString("\n" + heading + "\n")
	lines := json.NewEncoder(source)
	for _, item := range items {
		_ = lines.Encode(item) // strings and integers always encode
	}
}
