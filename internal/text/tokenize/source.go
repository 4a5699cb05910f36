package tokenize

import (
	"unicode/utf8"

	"github.com/tameez/tameez/internal/text/tokenize/subword"
)

const wordListFile, mergesFiles = "vocab.txt", "vocab.json and merges.txt"

// Source describes the files of a vocabulary that are plain lines, and so still parse when some are lost.
type Source struct {
	// WordList says that it came from vocab.txt.
	WordList bool
	// LostMerges counts the tokens of vocab.json that are two others joined, though no line of merges.txt joins them.
	LostMerges int
}

// Source tells where the vocabulary came from.
func (t *Tokenizer) Source() Source { return t.source }

func (l *loader) describe(t *Tokenizer) Source {
	s := Source{WordList: l.file == wordListFile}
	if l.file != mergesFiles {
		return s
	}
	made := make(map[int32]bool, len(l.Model.Merges.merges))
	for _, merge := range l.Model.Merges.merges {
		made[t.vocab.ID(merge.Left+merge.Right)] = true
	}
	for _, piece := range l.Model.Vocab.pieces {
		if _, added := t.added.byText[piece.Text]; !added && !made[piece.ID] && isJoined(t.vocab, piece.Text) {
			s.LostMerges++
		}
	}
	return s
}

func isJoined(vocab *subword.Vocab, piece string) bool {
	for cut := 1; cut < len(piece); cut++ {
		if utf8.RuneStart(piece[cut]) && vocab.ID(piece[:cut]) != subword.None && vocab.ID(piece[cut:]) != subword.None {
			return true
		}
	}
	return false
}
