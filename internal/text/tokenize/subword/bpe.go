package subword

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tameez/tameez/internal/text/tokenize/chars"
)

// BPEOptions say what becomes of a character that is not in the vocabulary. With none set it is dropped.
type BPEOptions struct {
	ByteFallback bool   // spell it in pieces such as <0xE0>
	Unknown      string // else make it this token
	FuseUnknown  bool   // one token for a run of them
	WholeWords   bool   // a word that is in the vocabulary needs no merges
}

type bpe struct {
	BPEOptions
	vocab   *Vocab
	merges  mergeTable
	unknown int32
	bytes   [256]int32
}

// symbol is a piece of the word being merged, in a linked list.
type symbol struct {
	id, size       int32 // the size in bytes, or 0 once merged into the one before
	previous, next int32
	rank, joined   int32 // of the merge with the next
}

// NewBPE joins neighbouring pieces in the order of merges.
func NewBPE(vocab *Vocab, merges []Merge, options BPEOptions) (Model, error) {
	table, err := newMergeTable(vocab, merges)
	if err != nil {
		return nil, err
	}
	m := &bpe{BPEOptions: options, vocab: vocab, merges: table, unknown: None, bytes: bytePieces(vocab)}
	if options.Unknown != "" {
		m.unknown, err = vocab.unknown(options.Unknown)
	}
	return m, err
}

func bytePieces(vocab *Vocab) (ids [256]int32) {
	for b := range ids {
		ids[b] = vocab.ID(fmt.Sprintf("<0x%02X>", b))
	}
	return ids
}

// KeepsWordsApart reports whether cutting a text before each run of mark would change none of its tokens:
// every character can be spelt, and no merge crosses there.
func (o BPEOptions) KeepsWordsApart(vocab *Vocab, merges []Merge, mark rune) bool {
	bytes, space := bytePieces(vocab), string(mark)
	crosses := func(m Merge) bool { return strings.HasPrefix(m.Right, space) && !strings.HasSuffix(m.Left, space) }
	return o.ByteFallback && !o.WholeWords && vocab.ID(space) != None &&
		!slices.Contains(bytes[:], None) && !slices.ContainsFunc(merges, crosses)
}

func (m *bpe) Append(w *Work, dst []Token, word []chars.Char) []Token {
	if m.WholeWords {
		if id, length := m.vocab.Longest(word); length == len(word) {
			return append(dst, Cover(id, word))
		}
	}
	w.symbols = m.spell(w.symbols[:0], word)
	m.merge(&w.queue, w.symbols)
	// Places are counted off in bytes, as Hugging Face does even after a dropped character.
	at, used := 0, 0
	for _, s := range w.symbols {
		if s.size == 0 {
			continue
		}
		first := at
		for used += int(s.size); used > word[at].Size(); at++ {
			used -= word[at].Size()
		}
		dst = append(dst, Cover(s.id, word[first:at+1]))
		if used == word[at].Size() {
			at, used = at+1, 0
		}
	}
	return dst
}

// spell appends a symbol for each character, or for each byte of one that falls back.
func (m *bpe) spell(dst []symbol, word []chars.Char) []symbol {
	var buffer [utf8.UTFMax]byte
	unknown := symbol{id: m.unknown} // held back until a known character comes
	flush := func() {
		if unknown.size > 0 {
			dst, unknown.size = append(dst, unknown), 0
		}
	}
	for _, c := range word {
		if id := m.vocab.step(m.vocab.root, c.Rune).id; id != None {
			flush()
			dst = append(dst, symbol{id: id, size: int32(c.Size())})
			continue
		}
		bytes := utf8.AppendRune(buffer[:0], c.Rune)
		if m.ByteFallback && !slices.ContainsFunc(bytes, func(b byte) bool { return m.bytes[b] == None }) {
			for _, b := range bytes {
				dst = append(dst, symbol{id: m.bytes[b], size: 1})
			}
		} else if m.unknown != None {
			if !m.FuseUnknown {
				flush()
			}
			unknown.size += int32(len(bytes))
		}
	}
	flush()
	return dst
}

func (m *bpe) merge(q *queue, symbols []symbol) {
	end := int32(len(symbols))
	consider := func(i int32) {
		s := &symbols[i]
		if s.rank = 0; s.next < end {
			merge := m.merges.find(s.id, symbols[s.next].id)
			if s.rank, s.joined = merge.rank, merge.id; s.rank != 0 {
				q.push(s.rank, int(i))
			}
		}
	}
	for i := range end {
		symbols[i].previous, symbols[i].next = i-1, i+1
		consider(i)
	}
	for len(*q) > 0 {
		rank, i := q.pop()
		s := &symbols[i]
		if s.rank != rank {
			continue // an earlier merge took one of the two
		}
		right := &symbols[s.next]
		s.id, s.size, s.next = s.joined, s.size+right.size, right.next
		right.size, right.rank = 0, 0
		if s.next < end {
			symbols[s.next].previous = int32(i)
		}
		consider(int32(i))
		if s.previous >= 0 {
			consider(s.previous)
		}
	}
}
