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
	latin   [latinEnd]int32 // the ids of single characters
}

// latinEnd takes in the alphabet of byte-level BPE.
const latinEnd = 0x180

// symbol is a piece of the word being merged. With more than four fields, Go would not keep it in registers.
type symbol struct {
	id, size int32 // the size in bytes, or 0 once merged into the one before
	joined   int32 // the id that a merge with the next would make
	link
}

type link struct{ previous, next int32 }

// NewBPE joins neighbouring pieces in the order of merges.
func NewBPE(vocab *Vocab, merges []Merge, options BPEOptions) (Model, error) {
	table, err := newMergeTable(vocab, merges)
	if err != nil {
		return nil, err
	}
	m := &bpe{BPEOptions: options, vocab: vocab, merges: table, unknown: None, bytes: bytePieces(vocab)}
	for r := range rune(latinEnd) {
		m.latin[r] = vocab.step(vocab.root, r).id
	}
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
	w.queue.reset(len(w.symbols))
	m.merge(w.queue, w.symbols)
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

func (m *bpe) idOf(r rune) int32 {
	if r < latinEnd {
		return m.latin[r]
	}
	return m.vocab.step(m.vocab.root, r).id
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
		if id := m.idOf(c.Rune); id != None {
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

func (m *bpe) merge(q queue, symbols []symbol) {
	consider := func(left, right int32) {
		merge := m.merges.find(symbols[left].id, symbols[right].id)
		symbols[left].joined = merge.id
		q.set(left, merge.rank)
	}
	end := int32(len(symbols))
	for i := range end {
		if symbols[i].link = (link{i - 1, i + 1}); i > 0 {
			consider(i-1, i)
		}
	}
	for i, ok := q.first(); ok; i, ok = q.first() {
		s := &symbols[i]
		right := &symbols[s.next]
		q.set(s.next, 0)
		s.id, s.size, s.next = s.joined, s.size+right.size, right.next
		right.size = 0
		if s.previous >= 0 {
			consider(s.previous, i)
		}
		if s.next < end {
			symbols[s.next].previous = i
			consider(i, s.next)
		} else {
			q.set(i, 0)
		}
	}
}
