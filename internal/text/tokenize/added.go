package tokenize

import (
	"cmp"
	"maps"
	"slices"

	"github.com/tameez/tameez/internal/text/tokenize/chars"
	"github.com/tameez/tameez/internal/text/tokenize/prepare"
	"github.com/tameez/tameez/internal/text/tokenize/subword"
)

// addedToken is a string that is found in the text before it is cut into words.
type addedToken struct {
	ID         int32  `json:"id"`
	Content    string `json:"content"`
	Special    bool   `json:"special"`
	Normalized *bool  `json:"normalized"`  // sought in the normalized text; by default, unless special
	SingleWord bool   `json:"single_word"` // not inside a word
	StripLeft  bool   `json:"lstrip"`      // takes the spaces before it
	StripRight bool   `json:"rstrip"`
}

func (a addedToken) isNormalized() bool { return valueOr(a.Normalized, !a.Special) }

func byID(a, b addedToken) int {
	return cmp.Or(cmp.Compare(a.ID, b.ID), cmp.Compare(a.Content, b.Content))
}

type addedTokens struct {
	byText          map[string]addedToken
	next            int32 // the id of the next new one
	splitSpecial    bool  // special ones are tokenized like any text
	raw, normalized finder
}

// add gives each token the id that it has already, or else the next. As in Hugging Face, the id that a file
// states for it sets only the order.
func (t *Tokenizer) add(tokens []addedToken) {
	a := &t.added
	for _, token := range tokens {
		if token.Content == "" {
			continue
		}
		id, known := t.ID(token.Content)
		if !known {
			id = a.next
		}
		token.ID, a.next = id, max(a.next, id+1)
		a.byText[token.Content] = token
	}
	var raw, normalized []addedToken
	for _, token := range slices.SortedFunc(maps.Values(a.byText), byID) {
		if token.Content = t.sought(token); token.isNormalized() {
			normalized = append(normalized, token)
		} else {
			raw = append(raw, token)
		}
	}
	a.raw, a.normalized = newFinder(raw, a.splitSpecial), newFinder(normalized, a.splitSpecial)
}

// sought is the text to look for.
func (t *Tokenizer) sought(token addedToken) string {
	if !token.isNormalized() {
		return token.Content
	}
	return string(chars.Encode(nil, t.pipeline.Normalize(new(prepare.Work), chars.Decode(nil, token.Content))))
}

// finder finds added tokens: the leftmost, and of those the longest.
type finder struct {
	tokens      []addedToken
	index       *subword.Vocab // from text to a place in tokens
	starts      [256]bool      // by the low byte of a first character
	skipSpecial bool
}

func newFinder(tokens []addedToken, skipSpecial bool) finder {
	f := finder{tokens: tokens, skipSpecial: skipSpecial}
	pieces := make([]subword.Piece, len(tokens))
	for i, token := range tokens {
		pieces[i] = subword.Piece{Text: token.Content, ID: int32(i)}
		if token.Content != "" {
			f.starts[byte([]rune(token.Content)[0])] = true
		}
	}
	f.index = subword.Index(pieces)
	return f
}

// split visits each added token of text with its id, and each stretch between them with subword.None.
// A visit may overwrite its part.
func (f *finder) split(text []chars.Char, visit func(id int32, part []chars.Char)) {
	done := 0
	for at := 0; at < len(text) && len(f.tokens) > 0; at++ {
		if !f.starts[byte(text[at].Rune)] {
			continue
		}
		i, length := f.index.Longest(text[at:])
		if length == 0 {
			continue
		}
		token, start, end := &f.tokens[i], at, at+length
		at = end - 1
		inWord := start > 0 && text[start-1].Is(chars.Word) || end < len(text) && text[end].Is(chars.Word)
		if token.Special && f.skipSpecial || token.SingleWord && inWord {
			continue
		}
		if token.StripLeft {
			start = max(start, done)
			start -= chars.Trailing(text[done:start], chars.Space)
		}
		if token.StripRight {
			end = max(end, done)
			end += chars.Leading(text[end:], chars.Space)
		}
		if done < start {
			visit(subword.None, text[done:start])
		}
		if start < end {
			visit(token.ID, text[start:end])
			done = end
		}
	}
	if done < len(text) {
		visit(subword.None, text[done:])
	}
}
