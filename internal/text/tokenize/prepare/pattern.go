package prepare

import (
	"fmt"
	"slices"

	"github.com/tameez/tameez/internal/text/tokenize/chars"
)

// Pattern is a literal string or a regular expression. Only the expressions named here are supported, each by
// code of its own: so they match with Hugging Face's character classes, in linear time, whatever the file holds.
type Pattern struct {
	Literal string `json:"String"`
	Regex   string `json:"Regex"`
}

// Expressions that tokenizer classes build their normalizers from.
const (
	ManySpaces     = ` {2,}`
	BreaksAndSpace = `\s{2,}|[\n\r\t]`
)

const (
	gpt2Words   = `'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+`
	llama3Start = `(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}`
	llama3End   = `| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+`

	maxLiteral = 64
)

// A matcher finds the first match, which is never empty. Without one, start is len(text).
type matcher func(text []chars.Char) (start, end int)

func (p Pattern) matcher() (matcher, error) {
	if literal := chars.Decode(nil, p.Literal); len(literal) > maxLiteral {
		return nil, fmt.Errorf("a pattern of more than %d characters is not supported", maxLiteral)
	} else if len(literal) > 0 {
		return find(literal), nil
	}
	switch p.Regex {
	case ManySpaces:
		return manySpaces, nil
	case BreaksAndSpace:
		return breaksAndSpace, nil
	case `\s+`:
		return run(chars.Space), nil
	case gpt2Words:
		return gpt2Word, nil
	case llama3Start + `{1,3}` + llama3End:
		return llama3Word(3), nil
	case llama3Start + llama3End:
		return llama3Word(1), nil
	}
	return nil, unsupported("pattern", p.Regex)
}

func find(literal []chars.Char) matcher {
	same := func(a, b chars.Char) bool { return a.Rune == b.Rune }
	return func(text []chars.Char) (start, end int) {
		for i := range len(text) - len(literal) + 1 {
			if text[i].Rune == literal[0].Rune && slices.EqualFunc(text[i:i+len(literal)], literal, same) {
				return i, i + len(literal)
			}
		}
		return len(text), len(text)
	}
}

func single(class chars.Class) matcher {
	return func(text []chars.Char) (start, end int) {
		start = index(text, class)
		return start, min(start+1, len(text))
	}
}

func run(class chars.Class) matcher {
	return func(text []chars.Char) (start, end int) {
		start = index(text, class)
		return start, start + chars.Leading(text[start:], class)
	}
}

func manySpaces(text []chars.Char) (start, end int) {
	for end < len(text) && (text[end].Rune == ' ' || end-start < 2) {
		if end++; text[end-1].Rune != ' ' {
			start = end
		}
	}
	if end-start < 2 {
		return len(text), len(text)
	}
	return start, end
}

func isBreak(c chars.Char) bool { return c.Rune == '\n' || c.Rune == '\r' }

func breaksAndSpace(text []chars.Char) (start, end int) {
	for i, c := range text {
		if n := chars.Leading(text[i:], chars.Space); n > 1 || isBreak(c) || c.Rune == '\t' {
			return i, i + n
		}
	}
	return len(text), len(text)
}

// wordOrSymbols is \w+|[^\w\s]+ on text without spaces.
func wordOrSymbols(text []chars.Char) (start, end int) {
	return 0, max(chars.Leading(text, chars.Word), index(text, chars.Word))
}

const notSymbol = chars.Space | chars.Letter | chars.Number

func gpt2Word(text []chars.Char) (start, end int) {
	if text[0].Rune == '\'' {
		if n := contraction(text, false); n > 0 {
			return 0, n
		}
	}
	end = optionalSpace(text)
	kind := text[end].Class & notSymbol // no character has two of these classes, and a symbol has none
	if kind == chars.Space {
		return 0, spaces(text)
	}
	for end++; end < len(text) && text[end].Class&notSymbol == kind; {
		end++
	}
	return 0, end
}

func llama3Word(maxDigits int) matcher {
	return func(text []chars.Char) (start, end int) {
		if n := contraction(text, true); n > 0 {
			return 0, n
		}
		if text[0].Is(chars.Number) {
			return 0, chars.Leading(text[:min(len(text), maxDigits)], chars.Number)
		}
		if !isBreak(text[0]) {
			if n := chars.Leading(text[1:], chars.Letter); n > 0 || text[0].Is(chars.Letter) {
				return 0, 1 + n
			}
		}
		if space := optionalSpace(text); !text[space].Is(notSymbol) {
			for end = space + index(text[space:], notSymbol); end < len(text) && isBreak(text[end]); {
				end++
			}
			return 0, end
		}
		for end = chars.Leading(text, chars.Space); end > 0; end-- {
			if isBreak(text[end-1]) {
				return 0, end
			}
		}
		return 0, spaces(text)
	}
}

// optionalSpace is 1 if text is a space and more.
func optionalSpace(text []chars.Char) int {
	if text[0].Rune == ' ' && len(text) > 1 {
		return 1
	}
	return 0
}

// spaces is \s+(?!\S)|\s+: the last space of a run is left for the word after it.
func spaces(text []chars.Char) int {
	n := chars.Leading(text, chars.Space)
	if n > 1 && n < len(text) {
		return n - 1
	}
	return n
}

// contraction is 's|'t|'re|'ve|'m|'ll|'d.
func contraction(text []chars.Char, anyCase bool) int {
	if text[0].Rune != '\'' {
		return 0
	}
	var next [2]rune
	for i, c := range text[1:min(len(text), 3)] {
		switch next[i] = c.Rune; {
		case anyCase && c.Rune == 'ſ':
			next[i] = 's'
		case anyCase:
			next[i] = chars.Lower(c.Rune)
		}
	}
	switch next[0] {
	case 's', 't', 'm', 'd':
		return 2
	}
	switch next {
	case [2]rune{'r', 'e'}, [2]rune{'v', 'e'}, [2]rune{'l', 'l'}:
		return 3
	}
	return 0
}
