// Package tokenize turns text into the tokens that transformers' AutoTokenizer gives for the same checkpoint.
package tokenize

import (
	"maps"
	"sync"

	"github.com/tameez/tameez/internal/text/tokenize/chars"
	"github.com/tameez/tameez/internal/text/tokenize/prepare"
	"github.com/tameez/tameez/internal/text/tokenize/subword"
)

// Token is an ID, with the Start and End of the bytes that it stands for in the text as it came.
type Token = subword.Token

// Role is a job that a checkpoint gives to a special token.
type Role int

// The roles are those of bos_token, eos_token, unk_token, sep_token, pad_token, cls_token and mask_token.
const (
	Begin Role = iota
	End
	Unknown
	Separator
	Pad
	Class
	Mask
	roles
)

// Tokenizer never changes, and is safe for concurrent use.
type Tokenizer struct {
	pipeline  *prepare.Pipeline
	vocab     *subword.Vocab
	model     subword.Model
	added     addedTokens
	frame     frame
	trim      *trimmer // nil if offsets keep their spaces
	names     [roles]string
	size      int
	maxLength int
	source    Source
	scratches *sync.Pool
}

// scratch is the memory of one goroutine's calls to Append.
type scratch struct {
	text    []chars.Char
	prepare prepare.Work
	subword subword.Work

	cache    *wordCache
	numbered [maxCachedWord]chars.Char
	tokens   []Token
}

func newScratches() *sync.Pool {
	return &sync.Pool{New: func() any { return &scratch{cache: new(wordCache)} }}
}

// maxPooledText keeps one huge text from holding its memory for good.
const maxPooledText = 1 << 18

// Append appends the tokens of text, without a frame of special tokens. It skips bytes that are not UTF-8.
// The text must be shorter than 2 GiB.
func (t *Tokenizer) Append(dst []Token, text string) []Token {
	s := t.scratches.Get().(*scratch)
	if s.text = chars.Decode(s.text[:0], text); len(s.text) > 0 {
		s.prepare.Origin = s.text[0].Start
	}
	out := output{dst, len(dst), text, s.prepare.Origin}
	t.added.raw.split(s.text, func(id int32, part []chars.Char) {
		if id != subword.None {
			t.appendAdded(&out, id, part)
			return
		}
		s.prepare.Reset()
		t.added.normalized.split(t.pipeline.Normalize(&s.prepare, part), func(id int32, part []chars.Char) {
			if id != subword.None {
				t.appendAdded(&out, id, part)
			} else {
				t.appendText(&out, s, part)
			}
		})
	})
	if len(text) > maxPooledText {
		*s = scratch{cache: s.cache}
	}
	t.scratches.Put(s)
	return out.tokens
}

// output is the list that a call to Append builds.
type output struct {
	tokens []Token
	first  int // the index of this text's first token
	text   string
	origin int32 // the offset of its first character
}

func (t *Tokenizer) appendAdded(out *output, id int32, text []chars.Char) {
	out.tokens = append(out.tokens, subword.Cover(id, text))
	if t.trim != nil {
		t.trim.apply(out, len(out.tokens)-1, marginsOf(text))
	}
}

func (t *Tokenizer) appendText(out *output, s *scratch, text []chars.Char) {
	for _, word := range t.pipeline.Words(&s.prepare, text) {
		before, trimmed := len(out.tokens), 0
		if len(word) > maxCachedWord {
			out.tokens = t.cut(out.tokens, s, word)
			trimmed = t.trim.reach(out.tokens[before:])
		} else {
			key := keyOf(word)
			e := s.cache.entry(key)
			if !s.cache.holds(e, key, word) {
				t.learn(s, e, key, word)
			}
			out.tokens, trimmed = s.cache.appendTokens(out.tokens, e, word), int(e.trimmed)
		}
		for i := before; i < before+trimmed; i++ {
			t.trim.apply(out, i, t.trim.margins[out.tokens[i].ID])
		}
	}
}

// Size is the highest id plus one.
func (t *Tokenizer) Size() int { return max(t.size, int(t.added.next)) }

// MaxLength is the checkpoint's model_max_length, or 0 if it gives none or an absurd one.
func (t *Tokenizer) MaxLength() int { return t.maxLength }

// ID looks up a token as the vocabulary spells it, or an added token.
func (t *Tokenizer) ID(token string) (int32, bool) {
	if added, ok := t.added.byText[token]; ok {
		return added.ID, true
	}
	if id := t.vocab.ID(token); id != subword.None {
		return id, true
	}
	return 0, false
}

// Special gives the token that has a role, if the checkpoint has one.
func (t *Tokenizer) Special(role Role) (int32, bool) {
	if t.names[role] == "" {
		return 0, false
	}
	return t.ID(t.names[role])
}

// With returns a copy that keeps each added string whole, as add_tokens does. A string that is not yet
// a token gets the next id.
func (t *Tokenizer) With(added []string) *Tokenizer {
	with := *t
	with.added.byText = maps.Clone(t.added.byText)
	tokens := make([]addedToken, len(added))
	for i, text := range added {
		tokens[i].Content = text
		tokens[i].Special = t.added.byText[text].Special
		tokens[i].Normalized = new(true)
	}
	with.add(tokens)
	return &with
}
