package tokenize

import (
	"slices"
	"unicode/utf8"

	"github.com/tameez/tameez/internal/text/tokenize/chars"
	"github.com/tameez/tameez/internal/text/tokenize/subword"
)

// trimmer takes the spaces at a token's ends out of its offsets, as RoBERTa's tokenizer does.
type trimmer struct {
	margins     []margins // by id
	prefixSpace bool      // the first token's one space was not in the text
}

// margins count the spaces at each end of a token.
type margins struct{ left, right int32 }

func marginsOf(token []chars.Char) margins {
	const byteLevelSpace = 'Ġ'
	solid := func(c chars.Char) bool { return c.Rune != byteLevelSpace && !c.Is(chars.Space) }
	left := slices.IndexFunc(token, solid)
	if left < 0 {
		return margins{int32(len(token)), int32(len(token))}
	}
	end := len(token)
	for !solid(token[end-1]) {
		end--
	}
	return margins{int32(left), int32(len(token) - end)}
}

func (t *trimmer) measure(pieces []subword.Piece, size int) {
	t.margins = make([]margins, size)
	var text []chars.Char
	for _, piece := range pieces {
		text = chars.Decode(text[:0], piece.Text)
		t.margins[piece.ID] = marginsOf(text)
	}
}

// reach counts the tokens up to the last one that has margins. It is 0 without a trimmer.
func (t *trimmer) reach(tokens []Token) int {
	for n := len(tokens); t != nil && n > 0; n-- {
		if t.margins[tokens[n-1].ID] != (margins{}) {
			return n
		}
	}
	return 0
}

func (t *trimmer) apply(out *output, i int, m margins) {
	token := &out.tokens[i]
	if t.prefixSpace && m.left == 1 && (i == out.first || token.Start == out.origin) {
		m.left = 0
	}
	for ; m.left > 0 && token.Start < token.End; m.left-- {
		_, size := utf8.DecodeRuneInString(out.text[token.Start:token.End])
		token.Start += int32(size)
	}
	for ; m.right > 0 && token.Start < token.End; m.right-- {
		_, size := utf8.DecodeLastRuneInString(out.text[token.Start:token.End])
		token.End -= int32(size)
	}
}
