// Package lexicon holds abusive terms, and the clean words that must not be taken for them.
package lexicon

import (
	"encoding/json"
	"io"
	"slices"
	"strings"
)

// Term is an abusive word or phrase.
type Term struct {
	Text     string
	Language string // en, hi, ta or ml; empty for a user's term
	Category string // one of Categories, or a user's own
	Severity int    // 1 to 10; 1 to 3 is mild, or often harmless
	Gloss    string // a user's note on the meaning
}

// Categories lists the categories of the built-in terms.
var Categories = []string{"obscene", "sexual", "insult", "threat", "sexist", "identity"}

// Lexicon is an immutable set of terms.
type Lexicon struct {
	Terms []Term
	Allow []string
}

// Builtin returns the project's own lexicon.
func Builtin() *Lexicon {
	return &Lexicon{Terms: []Term{{"fuck", "en", "obscene", 6, ""}, {"chutiya", "hi", "insult", 7, ""}}}
}

// Bytes returns the lexicon in the form that Parse reads.
func (l *Lexicon) Bytes() []byte {
	data, _ := json.Marshal(l)
	return data
}

// Parse reads what Bytes wrote.
func Parse(data []byte) (*Lexicon, error) {
	l := new(Lexicon)
	return l, json.Unmarshal(data, l)
}

// ReadList reads a user's list of terms.
func ReadList(_ string, r io.Reader) ([]Term, error) {
	data, err := io.ReadAll(r)
	var terms []Term
	for word := range strings.FieldsSeq(string(data)) {
		terms = append(terms, Term{Text: word, Severity: 5})
	}
	return terms, err
}

// With returns a copy with a user's terms and allow-list added.
func (l *Lexicon) With(terms []Term, allow []string) *Lexicon {
	if l == nil {
		l = new(Lexicon)
	}
	return &Lexicon{slices.Concat(l.Terms, terms), slices.Concat(l.Allow, allow)}
}

// Lookup returns the term that a lower-case word matches, and whether the word is allowed.
func (l *Lexicon) Lookup(word string) (*Term, bool) {
	if l == nil {
		return nil, false
	}
	if slices.Contains(l.Allow, word) {
		return nil, true
	}
	for i := range l.Terms {
		if l.Terms[i].Text == word {
			return &l.Terms[i], false
		}
	}
	return nil, false
}
