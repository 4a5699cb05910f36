// Package normalize turns a comment into tokens that keep their place in the original.
//
// A text is cut into chunks at white space, and the tokens of a chunk depend on
// nothing but its bytes, so a caller may cache whatever it derives from them.
package normalize

import (
	"strings"

	"github.com/tameez/tameez/internal/text/langid"
	"github.com/tameez/tameez/internal/text/lexicon"
	"github.com/tameez/tameez/internal/text/phonetic"
)

// Normalizer applies text steps. It is immutable and safe for concurrent use.
type Normalizer struct {
	steps Steps
	lex   *lexicon.Lexicon
}

// New returns a Normalizer for valid steps. With a nil lexicon nothing is matched.
func New(steps Steps, lex *lexicon.Lexicon) *Normalizer {
	return &Normalizer{steps: steps, lex: lex}
}

// Steps returns the steps that it applies.
func (n *Normalizer) Steps() Steps { return n.steps }

// Result is a normalised comment.
type Result struct {
	Text      string       // the tokens joined by spaces, after the language tag if that is on
	Tokens    []Token      // with offsets into the comment
	Keys      []string     // the sound key of each Word token
	Language  langid.Tag   // of the comment as it was written, before any transliteration
	Languages []langid.Tag // of each Word token
	Mixing    float64      // 0 for one language, more for a mix
	Matches   []Match
}

// Normalize applies every step to a comment.
func (n *Normalizer) Normalize(text string) Result {
	res := Result{Tokens: n.tokens(text), Matches: n.Matches(text)}
	written := res.Tokens
	if n.steps.Transliterate {
		native := *n
		native.steps.Transliterate = false
		written = native.tokens(text)
	}
	var words []string
	for _, t := range written {
		if t.Kind == Word {
			word := strings.ToLower(strings.TrimPrefix(t.Text, "#"))
			words, res.Keys = append(words, word), append(res.Keys, phonetic.Key(word))
		}
	}
	identified := langid.Identify(words)
	res.Language, res.Languages, res.Mixing = identified.Language, identified.Words, identified.Mixing

	var texts []string
	if n.steps.LanguageTag && len(res.Tokens) > 0 {
		language, _, _ := strings.Cut(string(res.Language), "-")
		texts = append(texts, "<"+language+">")
	}
	for _, t := range res.Tokens {
		texts = append(texts, t.Text)
	}
	res.Text = strings.Join(texts, " ")
	return res
}

// tokens returns the tokens of a whole comment.
func (n *Normalizer) tokens(text string) []Token {
	var tokens []Token
	for start, end := n.NextChunk(text, 0); start < end; start, end = n.NextChunk(text, end) {
		first := len(tokens)
		tokens = n.AppendTokens(tokens, text[start:end])
		for i := first; i < len(tokens); i++ {
			tokens[i].Start += start
			tokens[i].End += start
		}
	}
	return tokens
}
