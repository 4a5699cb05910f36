package transformer

import (
	"iter"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tameez/tameez/internal/text/tokenize"
)

// pieceBytes is the most text that is tokenized at once, so that a huge text takes little memory.
const pieceBytes = 64 << 10

// reader tokenizes a text as far as it is asked to.
type reader struct {
	tokenizer *tokenize.Tokenizer
	tokens    []tokenize.Token
	rest      string
}

func (r *reader) start(text string) { r.tokens, r.rest = r.tokens[:0], text }

// first gives the first n tokens, or all if there are fewer.
func (r *reader) first(n int) []tokenize.Token {
	for len(r.tokens) < n && r.rest != "" {
		piece := head(r.rest, pieceBytes)
		r.tokens, r.rest = r.tokenizer.Append(r.tokens, piece), r.rest[len(piece):]
	}
	return r.tokens[:min(n, len(r.tokens))]
}

// windows gives runs of size tokens, each sharing a quarter or more with the one before.
// The last ends with the text, so all are equally long. A text without tokens has one, which is empty.
func (r *reader) windows(size int) iter.Seq[[]tokenize.Token] {
	return func(yield func([]tokenize.Token) bool) {
		for yield(r.first(size)) {
			ahead := len(r.first(2*size-size/4)) - size
			if ahead <= 0 {
				return
			}
			r.tokens = slices.Delete(r.tokens, 0, ahead)
		}
	}
}

// head gives at most n bytes from the start of text, ending before a space if it can.
func head(text string, n int) string {
	if len(text) <= n {
		return text
	}
	if space := strings.LastIndexByte(text[:n], ' '); space > n/2 {
		return text[:space]
	}
	for back := 1; back < utf8.UTFMax && !utf8.RuneStart(text[n]); back++ {
		n--
	}
	return text[:n]
}
