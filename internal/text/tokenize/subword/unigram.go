package subword

import (
	"fmt"
	"slices"

	"github.com/tameez/tameez/internal/text/tokenize/chars"
)

type unigram struct {
	vocab        *Vocab
	scores       []float64
	unknown      int32
	unknownScore float64
}

// path is the best way found to spell a word up to some character.
type path struct {
	score      float64
	id, length int32 // of its last piece
}

// NewUnigram picks the spelling with the highest total score. The pieces are the vocabulary's, in order of id.
func NewUnigram(vocab *Vocab, pieces []Piece, unknown int) (Model, error) {
	if unknown < 0 || unknown >= len(pieces) {
		return nil, fmt.Errorf("unk_id %d is not in the vocabulary", unknown)
	}
	scores := make([]float64, len(pieces))
	for i, piece := range pieces {
		scores[i] = piece.Score
	}
	const unknownPenalty = 10
	return &unigram{vocab, scores, int32(unknown), slices.Min(scores) - unknownPenalty}, nil
}

func (p *path) offer(score float64, id int32, length int) {
	if p.length == 0 || score > p.score {
		*p = path{score, id, int32(length)}
	}
}

func (m *unigram) Append(w *Work, dst []Token, word []chars.Char) []Token {
	w.paths = slices.Grow(w.paths[:0], len(word)+1)
	best := w.paths[:len(word)+1]
	clear(best)
	for start := range word {
		n, soFar := m.vocab.root, best[start].score
		for end := start + 1; end <= len(word) && n.slot != 0; end++ {
			if n = m.vocab.step(n, word[end-1].Rune); n.id != None {
				best[end].offer(soFar+m.scores[n.id], n.id, end-start)
			} else if end == start+1 {
				best[end].offer(soFar+m.unknownScore, m.unknown, 1)
			}
		}
	}
	before := len(dst)
	for end := len(word); end > 0; {
		id, start := best[end].id, end-int(best[end].length)
		if id == m.unknown {
			for start > 0 && best[start].id == m.unknown {
				start -= int(best[start].length)
			}
			if fused, length := m.vocab.Longest(word[start:end]); length == end-start {
				id = fused
			}
		}
		dst, end = append(dst, Cover(id, word[start:end])), start
	}
	slices.Reverse(dst[before:])
	return dst
}
