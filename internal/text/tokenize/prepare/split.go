package prepare

import (
	"cmp"
	"errors"
	"unicode/utf8"

	"github.com/tameez/tameez/internal/text/tokenize/chars"
)

func (p *Pipeline) addSplitter(s Step) error {
	add := func(growth float64, splitters ...splitter) {
		p.splitters = append(p.splitters, splitters...)
		p.growth *= growth
	}
	addMatcher := func(match matcher, behavior string) error {
		cut, err := splitOn(match, behavior, s.Invert)
		add(1, cut)
		return err
	}
	if p.spellsBytes && s.Type != "" {
		return errors.New("a step after ByteLevel is not supported")
	}
	switch s.Type {
	case "":
	case "Sequence":
		for _, inner := range s.PreTokenizers {
			if err := p.addSplitter(inner); err != nil {
				return err
			}
		}
	case "BertPreTokenizer":
		add(1, fields(chars.Punctuation))
	case "WhitespaceSplit":
		add(1, fields(0))
	case "Whitespace":
		add(1, fields(0))
		return addMatcher(wordOrSymbols, "Isolated")
	case "Punctuation":
		return addMatcher(single(chars.Punctuation), cmp.Or(s.Behavior, "Isolated"))
	case "Digits":
		if s.IndividualDigits {
			return addMatcher(single(chars.Digit), "Isolated")
		}
		return addMatcher(run(chars.Digit), "Isolated")
	case "Split":
		match, err := s.Pattern.matcher()
		if err != nil {
			return err
		}
		return addMatcher(match, s.Behavior)
	case "Metaspace":
		cut, err := metaspace(s)
		add(2, cut)
		return err
	case "ByteLevel":
		p.spellsBytes = true
		add(8, byteLevel(!isOff(s.AddPrefixSpace), !isOff(s.UseRegex)))
	default:
		return unsupported("type", s.Type)
	}
	return nil
}

// fields splits at spaces, and around each character of the class alone.
func fields(alone chars.Class) splitter {
	return func(_ *Work, dst [][]chars.Char, text []chars.Char) [][]chars.Char {
		for len(text) > 0 {
			n := max(1, index(text, chars.Space|alone))
			if !text[0].Is(chars.Space) {
				dst = append(dst, text[:n])
			}
			text = text[n:]
		}
		return dst
	}
}

// splitOn cuts a word into matches and gaps; the behavior says which are dropped or joined to a neighbour.
func splitOn(match matcher, behavior string, invert bool) (splitter, error) {
	var joins func(previous, current bool) bool
	switch behavior {
	case "Isolated", "Removed":
		joins = func(_, _ bool) bool { return false }
	case "Contiguous":
		joins = func(previous, current bool) bool { return previous == current }
	case "MergedWithPrevious":
		joins = func(previous, current bool) bool { return current && !previous }
	case "MergedWithNext":
		joins = func(previous, current bool) bool { return previous && !current }
	default:
		return nil, unsupported("behavior", behavior)
	}
	removes := behavior == "Removed"
	return func(_ *Work, dst [][]chars.Char, word []chars.Char) [][]chars.Char {
		first, previous := len(dst), false
		add := func(part []chars.Char, matched bool) {
			switch last := len(dst) - 1; {
			case len(part) == 0, matched && removes:
				return
			case last >= first && joins(previous, matched):
				dst[last] = dst[last][:len(dst[last])+len(part)]
			default:
				dst = append(dst, part)
			}
			previous = matched
		}
		for len(word) > 0 {
			start, end := match(word)
			add(word[:start], invert)
			add(word[start:end], !invert)
			word = word[end:]
		}
		return dst
	}, nil
}

// metaspace writes spaces as a mark that starts the next word, as SentencePiece does.
func metaspace(s Step) (splitter, error) {
	scheme := cmp.Or(s.PrependScheme, "always")
	switch {
	case utf8.RuneCountInString(s.Replacement) != 1:
		return nil, unsupported("replacement", s.Replacement)
	case scheme != "always" && scheme != "first" && scheme != "never":
		return nil, unsupported("prepend_scheme", scheme)
	case isOff(s.AddPrefixSpace) && scheme != "never":
		return nil, errors.New("add_prefix_space contradicts prepend_scheme")
	}
	prefix := chars.Decode(nil, s.Replacement)
	mark, always, first, splits := prefix[0], scheme == "always", scheme == "first", !isOff(s.Split)
	return func(w *Work, dst [][]chars.Char, word []chars.Char) [][]chars.Char {
		if c := word[0]; c.Rune != ' ' && c.Rune != mark.Rune && (always || first && c.Start == w.Origin) {
			word = w.prepend(prefix, word)
		}
		start := 0
		for i := range word {
			if word[i].Rune == ' ' {
				word[i] = mark.At(word[i])
			}
			if word[i].Rune == mark.Rune && splits && i > 0 {
				dst, start = append(dst, word[start:i]), i
			}
		}
		return append(dst, word[start:])
	}, nil
}

// CutBefore adds a cut before each run of mark, for a model whose tokens never cross there.
// Short words are quicker to merge than a whole text, and they come again.
func (p *Pipeline) CutBefore(mark rune) {
	if p.spellsBytes {
		return
	}
	p.splitters = append(p.splitters, func(_ *Work, dst [][]chars.Char, text []chars.Char) [][]chars.Char {
		start := 0
		for i := 1; i < len(text); i++ {
			if text[i].Rune == mark && text[i-1].Rune != mark {
				dst, start = append(dst, text[start:i]), i
			}
		}
		return append(dst, text[start:])
	})
}
