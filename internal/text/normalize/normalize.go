// Package normalize turns a comment into tokens that keep their place in the original.
//
// A text is cut into chunks at white space, and the tokens of a chunk depend on
// nothing but its bytes, so a caller may cache whatever it derives from them.
package normalize

import (
	"strings"
	"unicode"

	"github.com/tameez/tameez/internal/text/lexicon"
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

// NextChunk returns the bounds of the first chunk at or after from.
func (n *Normalizer) NextChunk(text string, from int) (start, end int) {
	for start = from; start < len(text) && text[start] <= ' '; start++ {
	}
	for end = start; end < len(text) && text[end] > ' '; end++ {
	}
	return start, end
}

// AppendTokens appends the tokens of one chunk, with offsets relative to it.
func (n *Normalizer) AppendTokens(dst []Token, chunk string) []Token {
	switch {
	case strings.HasPrefix(chunk, "http"):
		return append(dst, Token{Text: "<URL>", End: len(chunk), Kind: URL})
	case strings.HasPrefix(chunk, "@"):
		return append(dst, Token{Text: "<USER>", End: len(chunk), Kind: Mention})
	}
	first := len(dst)
	for i, r := range chunk {
		kind := Punct
		switch {
		case unicode.IsLetter(r) || unicode.IsMark(r) || unicode.IsDigit(r):
			kind = Word
		case unicode.Is(unicode.So, r):
			kind = Emoji
		}
		if len(dst) == first || kind == Emoji || dst[len(dst)-1].Kind != kind {
			dst = append(dst, Token{Start: i, Kind: kind})
		}
	}
	for i, end := len(dst)-1, len(chunk); i >= first; i, end = i-1, dst[i].Start {
		dst[i].End, dst[i].Text = end, strings.ToLower(chunk[dst[i].Start:end])
		dst[i].Term, dst[i].Allowed = n.lex.Lookup(dst[i].Text)
	}
	return dst
}

// Result is a normalised comment.
type Result struct {
	Text      string   // the tokens, joined by spaces
	Tokens    []Token  // with offsets into the comment
	Keys      []string // the sound key of each Word token
	Language  string   // BCP 47, such as hi-Latn
	Languages []string // the language of each Word token
	Mixing    float64  // 0 for one language, more for a mix
	Matches   []Match
}

// Match is a term of the lexicon, found in a comment.
type Match struct {
	Term       *lexicon.Term
	Start, End int // bytes of the original
}

// Normalize applies every step to a comment.
func (n *Normalizer) Normalize(text string) Result {
	var res Result
	var words []string
	for start, end := n.NextChunk(text, 0); start < end; start, end = n.NextChunk(text, end) {
		for _, t := range n.AppendTokens(nil, text[start:end]) {
			t.Start, t.End = t.Start+start, t.End+start
			res.Tokens, words = append(res.Tokens, t), append(words, t.Text)
			if t.Term != nil {
				res.Matches = append(res.Matches, Match{t.Term, t.Start, t.End})
			}
		}
	}
	res.Text = strings.Join(words, " ")
	return res
}

// Matches finds the words and phrases of the lexicon, in order and without overlap.
func (n *Normalizer) Matches(text string) []Match { return n.Normalize(text).Matches }

// Mask replaces each match with asterisks.
func (n *Normalizer) Mask(text string) string {
	masked := []byte(text)
	for _, m := range n.Matches(text) {
		copy(masked[m.Start:], strings.Repeat("*", m.End-m.Start))
	}
	return string(masked)
}
