// Package tokenize turns text into the token ids that Hugging Face's tokenizers give.
package tokenize

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Token is an id, and the bytes of the text that it stands for.
type Token struct{ ID, Start, End int32 }

// Role is a job that a checkpoint gives to a special token.
type Role int

// The roles, after the keys of tokenizer_config.json.
const (
	Begin Role = iota
	End
	Unknown
	Separator
	Pad
	Class
	Mask
)

// Tokenizer is safe for concurrent use.
type Tokenizer struct {
	vocab map[string]int32
	lower bool
}

// Load reads the tokenizer of a checkpoint.
func Load(folder fs.FS) (*Tokenizer, error) {
	data, err := fs.ReadFile(folder, "tokenizer.json")
	if err != nil {
		return nil, err
	}
	var file struct {
		Normalizer struct{ Lowercase bool }
		Model      struct{ Vocab map[string]int32 }
	}
	if err := json.Unmarshal(data, &file); err != nil {
		return nil, fmt.Errorf("tokenizer.json: %w", err)
	}
	if _, ok := file.Model.Vocab["[CLS]"]; !ok {
		return nil, errors.New("tokenizer.json: only BERT's WordPiece is supported")
	}
	return &Tokenizer{file.Model.Vocab, file.Normalizer.Lowercase}, nil
}

// Append appends the tokens of text, without a frame of special tokens.
func (t *Tokenizer) Append(dst []Token, text string) []Token {
	start := 0
	for i, r := range text + " " {
		single := unicode.IsPunct(r) || r < 128 && unicode.IsSymbol(r) || unicode.Is(unicode.Han, r)
		if single || unicode.IsSpace(r) {
			dst = t.word(dst, text, start, i)
			start = i + len(string(r))
		}
		if single {
			dst = t.word(dst, text, i, start)
		}
	}
	return dst
}

func (t *Tokenizer) word(dst []Token, text string, start, end int) []Token {
	word := text[start:end]
	if t.lower {
		word = strings.ToLower(norm.NFD.String(word))
	}
	word = strings.Map(func(r rune) rune {
		if r == 0xFFFD || unicode.In(r, unicode.Cc, unicode.Cf, unicode.Co) || t.lower && unicode.Is(unicode.Mn, r) {
			return -1
		}
		return r
	}, word)
	before := len(dst)
	for prefix := ""; word != ""; prefix = "##" {
		n := len(word)
		for ; n > 0 && len(word) <= 400; n-- {
			if id, ok := t.vocab[prefix+word[:n]]; ok {
				dst = append(dst, Token{id, int32(start), int32(end)})
				break
			}
		}
		if n == 0 || len(word) > 400 {
			return append(dst[:before], Token{t.vocab["[UNK]"], int32(start), int32(end)})
		}
		word = word[n:]
	}
	return dst
}

// Frame appends one model input, with its special tokens and type ids.
func (t *Tokenizer) Frame(ids, types []int32, first, second []Token, pair bool) (_, _ []int32) {
	ids, types = append(ids, t.vocab["[CLS]"]), append(types, 0)
	for i, part := range [][]Token{first, second}[:t.Overhead(pair)-1] {
		for _, token := range part {
			ids, types = append(ids, token.ID), append(types, int32(i))
		}
		ids, types = append(ids, t.vocab["[SEP]"]), append(types, int32(i))
	}
	return ids, types
}

// Overhead is how many tokens Frame adds.
func (t *Tokenizer) Overhead(pair bool) int {
	if pair {
		return 3
	}
	return 2
}

// Size is the highest id plus one.
func (t *Tokenizer) Size() int { return len(t.vocab) }

// MaxLength is model_max_length, or 0 if it is not known.
func (t *Tokenizer) MaxLength() int { return 0 }

// ID looks a token up as the vocabulary spells it.
func (t *Tokenizer) ID(token string) (int32, bool) {
	id, ok := t.vocab[token]
	return id, ok
}

// Special gives the token that has a role.
func (t *Tokenizer) Special(role Role) (int32, bool) {
	name := [...]string{Unknown: "[UNK]", Separator: "[SEP]", Pad: "[PAD]", Class: "[CLS]", Mask: "[MASK]"}[role]
	return t.ID(name)
}

// With returns a copy whose vocabulary also has the added tokens.
func (t *Tokenizer) With(added []string) *Tokenizer {
	vocab := maps.Clone(t.vocab)
	for _, token := range added {
		if _, ok := vocab[token]; !ok {
			vocab[token] = int32(len(vocab))
		}
	}
	return &Tokenizer{vocab, t.lower}
}
