// Package subword cuts words into the pieces of a vocabulary, by WordPiece, Unigram or BPE.
package subword

import (
	"fmt"
	"math/bits"
	"math/rand/v2"

	"github.com/tameez/tameez/internal/text/tokenize/chars"
)

// Token is an id, and the bytes of the original text that it stands for.
type Token struct{ ID, Start, End int32 }

// Cover is the token that stands for text, which must not be empty.
func Cover(id int32, text []chars.Char) Token { return Token{id, text[0].Start, text[len(text)-1].End} }

// Model cuts words into tokens.
type Model interface {
	// Append appends the tokens of a word, which must not be empty.
	Append(w *Work, dst []Token, word []chars.Char) []Token
}

// Work is the memory of one goroutine's calls.
type Work struct {
	paths   []path
	symbols []symbol
	queue   queue
}

// Piece is an entry of a vocabulary. Only Unigram reads the score.
type Piece struct {
	Text  string
	ID    int32
	Score float64
}

// Limits that keep a hostile file from multiplying the time or memory that a text takes.
const (
	MaxID     = 1<<22 - 1
	maxLength = 1024     // bytes in a piece
	maxTotal  = 16 << 20 // bytes in all pieces
)

// None is the id of a piece that is not there.
const None = -1

// Vocab is a trie over characters, whose edges lie in one hash table. An edge's slot follows from the text that
// leads to it, not from the edge before, so the processor can fetch the steps of a walk side by side.
type Vocab struct {
	edges    []edge
	root     node
	distinct int
}

type edge struct {
	from int32 // the slot of the edge before; 0 if this slot is free
	r    rune
	id   int32
}

// node is the end of a walk from the root.
type node struct {
	hash     uint64
	slot, id int32 // the slot counts from 1, and is 0 if the walk left the trie
}

// Limit checks the sizes of one vocabulary's pieces as they come.
type Limit struct{ total int }

// Check refuses a piece that is too long, or that makes the vocabulary too large.
func (l *Limit) Check(piece string) error {
	if len(piece) > maxLength {
		return fmt.Errorf("the token %.20q is longer than %d bytes", piece, maxLength)
	}
	if l.total += len(piece) + 1; l.total > maxTotal {
		return fmt.Errorf("the tokens take more than %d MiB", maxTotal>>20)
	}
	return nil
}

// NewVocab indexes pieces. Of two with one text, the later counts.
func NewVocab(pieces []Piece) (*Vocab, error) {
	var limit Limit
	for _, piece := range pieces {
		if piece.ID < 0 || piece.ID > MaxID {
			return nil, fmt.Errorf("token id %d is not between 0 and %d", piece.ID, MaxID)
		}
		if err := limit.Check(piece.Text); err != nil {
			return nil, err
		}
	}
	return Index(pieces), nil
}

// Index is NewVocab for pieces that need no checking.
func Index(pieces []Piece) *Vocab {
	// Real vocabularies have two or three edges a piece. The seed keeps a file from aiming at one slot.
	for size := 4*len(pieces) + 256; ; size *= 2 {
		v := &Vocab{edges: make([]edge, size), root: node{hash: rand.Uint64(), slot: -1, id: None}}
		if v.fill(pieces) {
			return v
		}
	}
}

func (v *Vocab) fill(pieces []Piece) (fits bool) {
	room := len(v.edges) * 3 / 4
	for _, piece := range pieces {
		n, id := v.root, &v.root.id
		for _, r := range piece.Text {
			hash, i := v.probe(n, r)
			e := &v.edges[i]
			if e.from == 0 {
				if room--; room < 0 {
					return false
				}
				*e = edge{n.slot, r, None}
			}
			n, id = node{hash: hash, slot: int32(i + 1)}, &e.id
		}
		if *id == None {
			v.distinct++
		}
		*id = piece.ID
	}
	return true
}

// probe finds the edge from n by r, or the free slot where it belongs.
func (v *Vocab) probe(n node, r rune) (hash uint64, i int) {
	hash = (bits.RotateLeft64(n.hash, 29) ^ uint64(r)) * 0x9E3779B97F4A7C15
	i = int(hash >> 32 * uint64(len(v.edges)) >> 32)
	for {
		if e := &v.edges[i]; e.from == 0 || e.from == n.slot && e.r == r {
			return hash, i
		}
		if i++; i == len(v.edges) {
			i = 0
		}
	}
}

func (v *Vocab) step(n node, r rune) node {
	hash, i := v.probe(n, r)
	if e := &v.edges[i]; e.from != 0 {
		return node{hash, int32(i + 1), e.id}
	}
	return node{id: None}
}

func (v *Vocab) walk(n node, text string) node {
	for _, r := range text {
		if n = v.step(n, r); n.slot == 0 {
			break
		}
	}
	return n
}

// Len counts the distinct pieces.
func (v *Vocab) Len() int { return v.distinct }

// ID gives the id of a piece, or None.
func (v *Vocab) ID(piece string) int32 { return v.walk(v.root, piece).id }

// Longest finds the longest piece that text starts with, and counts its characters. Without one, length is 0.
func (v *Vocab) Longest(text []chars.Char) (id int32, length int) { return v.longest(v.root, text) }

func (v *Vocab) longest(n node, text []chars.Char) (id int32, length int) {
	for i := range text {
		if n = v.step(n, text[i].Rune); n.slot == 0 {
			break
		}
		if n.id != None {
			id, length = n.id, i+1
		}
	}
	return id, length
}

func (v *Vocab) unknown(name string) (int32, error) {
	if id := v.ID(name); id != None {
		return id, nil
	}
	return None, fmt.Errorf("the unknown token %.40q is not in the vocabulary", name)
}
