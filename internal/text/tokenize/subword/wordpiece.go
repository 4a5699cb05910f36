package subword

import "github.com/tameez/tameez/internal/text/tokenize/chars"

type wordPiece struct {
	vocab    *Vocab
	inner    node // where the pieces that continue a word start
	unknown  int32
	maxChars int
}

// NewWordPiece takes the longest piece again and again. A word that is longer than maxChars, or that cannot be
// spelt, is the unknown token.
func NewWordPiece(vocab *Vocab, unknown, innerPrefix string, maxChars int) (Model, error) {
	id, err := vocab.unknown(unknown)
	return &wordPiece{vocab, vocab.walk(vocab.root, innerPrefix), id, maxChars}, err
}

func (m *wordPiece) Append(_ *Work, dst []Token, word []chars.Char) []Token {
	if len(word) > m.maxChars {
		return append(dst, Cover(m.unknown, word))
	}
	before := len(dst)
	for from, rest := m.vocab.root, word; len(rest) > 0; from = m.inner {
		id, length := m.vocab.longest(from, rest)
		if length == 0 {
			return append(dst[:before], Cover(m.unknown, word))
		}
		dst, rest = append(dst, Cover(id, rest[:length])), rest[length:]
	}
	return dst
}
