package normalize

import (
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
func (n *Normalizer) Matches(text string) []Match {
	if n.lex == nil {
		return nil
	}
	reader := Normalizer{DefaultSteps(), n.lex}
	reader.steps.Fold, reader.steps.Undisguise = n.steps.Fold, n.steps.Undisguise

	all := reader.tokens(text)
	tokens, words := all[:0], make([]string, 0, len(all))
	for _, t := range all {
		if t.Text != "-" && t.Text != "_" { // these may join the words of a phrase
			tokens, words = append(tokens, t), append(words, t.Text)
		}
	}
	var matches []Match
	for i := 0; i < len(tokens); {
		hit, length := n.lex.Phrase(words[i:])
		if length == 0 {
			hit.Term, length = tokens[i].Term, 1
		}
		if hit.Term != nil {
			matches = append(matches, Match{hit.Term, tokens[i].Start, tokens[i+length-1].End})
		}
		i += length
	}
	return matches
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
