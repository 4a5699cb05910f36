package normalize

import (
	"slices"
	"strings"
	"unicode"

	"github.com/tameez/tameez/internal/text/lexicon"
)

// Match is a term of the lexicon, found in a comment.
type Match struct {
	Term       *lexicon.Term
	Start, End int // bytes of the original
}

// Matches finds the words and phrases of the lexicon, in order and without overlap.
// A phrase beats its words, so a clean one (Moby Dick) has no match. Of the steps,
// only Fold and Undisguise change what is found.
func (n *Normalizer) Matches(text string) (matches []Match) {
	n.find(text, func(m Match, _ lexicon.Hit, _ int) {
		if m.Term != nil {
			matches = append(matches, m)
		}
	})
	return matches
}

// Phrase is a match of several words. A clean or allowed one has no Term.
type Phrase struct {
	Match
	Allowed bool
}

// Phrases finds the phrases of the lexicon, in order and without overlap.
func (n *Normalizer) Phrases(text string) (phrases []Phrase) {
	n.find(text, func(m Match, hit lexicon.Hit, words int) {
		if words > 1 {
			phrases = append(phrases, Phrase{m, hit.Allowed})
		}
	})
	return phrases
}

// PhraseOpenings lists each pair of tokens that a phrase may start with, and gives the
// most words that a phrase has.
func (n *Normalizer) PhraseOpenings() (pairs [][2]string, longest int) {
	for phrase := range n.lex.Phrases() {
		words := strings.Split(phrase, " ")
		longest = max(longest, len(words))
		for _, second := range append(joiners[:], words[1]) {
			pairs = append(pairs, [2]string{words[0], second})
		}
	}
	return pairs, longest
}

// joiners may stand between the words of a phrase.
var joiners = [...]string{"-", "_"}

// find visits each phrase, and each token outside one.
func (n *Normalizer) find(text string, visit func(m Match, hit lexicon.Hit, words int)) {
	if n.lex == nil {
		return
	}
	reader := Normalizer{DefaultSteps(), n.lex}
	reader.steps.Fold, reader.steps.Undisguise = n.steps.Fold, n.steps.Undisguise

	all := reader.tokens(text)
	tokens, words := all[:0], make([]string, 0, len(all))
	for _, t := range all {
		if !slices.Contains(joiners[:], t.Text) {
			tokens, words = append(tokens, t), append(words, t.Text)
		}
	}
	for i := 0; i < len(tokens); {
		hit, length := n.lex.Phrase(words[i:])
		if length == 0 {
			hit.Term, length = tokens[i].Term, 1
		}
		visit(Match{hit.Term, tokens[i].Start, tokens[i+length-1].End}, hit, length)
		i += length
	}
}

// Mask returns text with an asterisk for each character of every match, spaces aside.
func (n *Normalizer) Mask(text string) string {
	var masked strings.Builder
	done := 0
	for _, m := range n.Matches(text) {
		masked.WriteString(text[done:m.Start])
		masked.WriteString(strings.Map(func(r rune) rune {
			if unicode.IsSpace(r) {
				return r
			}
			return '*'
		}, text[m.Start:m.End]))
		done = m.End
	}
	return masked.String() + text[done:]
}
