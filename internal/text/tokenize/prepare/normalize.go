package prepare

import (
	"slices"

	"github.com/tameez/tameez/internal/text/tokenize/chars"
)

func (p *Pipeline) addNormalizer(s Step) error {
	add := func(growth int, n normalizer) {
		p.normalizers = append(p.normalizers, n)
		p.growth *= float64(max(1, growth))
	}
	switch s.Type {
	case "":
	case "Sequence":
		for _, inner := range s.Normalizers {
			if err := p.addNormalizer(inner); err != nil {
				return err
			}
		}
	case "BertNormalizer":
		if s.CleanText {
			add(1, clean)
		}
		if s.SpaceHan {
			add(3, spaceHan)
		}
		if s.StripAccents == nil && s.Lowercase || s.StripAccents != nil && *s.StripAccents {
			add(4, stripAccents)
		}
		if s.Lowercase {
			add(2, lowercase)
		}
	case "Lowercase":
		add(2, lowercase)
	case "NFD", "NFC":
		add(4, form{decomposes: chars.Composed, composes: s.Type == "NFC"}.normalize)
	case "NFKD", "NFKC":
		add(18, form{decomposes: chars.Compatible, composes: s.Type == "NFKC"}.normalize)
	case "Precompiled":
		m, err := parseCharMap(s.CharMap)
		if err != nil {
			return err
		}
		add(m.longest, m.normalize)
	case "Strip":
		add(1, strip(s.StripLeft, s.StripRight))
	case "Prepend":
		prefix := chars.Decode(nil, s.Prepend)
		add(1+len(prefix), func(w *Work, text []chars.Char) []chars.Char { return w.prepend(prefix, text) })
	case "Replace":
		match, err := s.Pattern.matcher()
		if err != nil {
			return err
		}
		content := chars.Decode(nil, s.Content)
		add(len(content), replace(match, content))
	default:
		return unsupported("type", s.Type)
	}
	return nil
}

// index finds the first character of a class, or the end.
func index(text []chars.Char, class chars.Class) int {
	for i := range text {
		if text[i].Is(class) {
			return i
		}
	}
	return len(text)
}

func contains(text []chars.Char, class chars.Class) bool { return index(text, class) < len(text) }

func remove(text []chars.Char, class chars.Class) []chars.Char {
	kept := text[:index(text, class)]
	for _, c := range text[len(kept):] {
		if !c.Is(class) {
			kept = append(kept, c)
		}
	}
	return kept
}

func clean(_ *Work, text []chars.Char) []chars.Char {
	text = remove(text, chars.Control)
	for i := range text {
		if c := &text[i]; c.Rune != ' ' && c.Is(chars.Space) {
			*c = c.As(' ')
		}
	}
	return text
}

func spaceHan(w *Work, text []chars.Char) []chars.Char {
	if !contains(text, chars.Han) {
		return text
	}
	out := w.arena
	for _, c := range text {
		if c.Is(chars.Han) {
			out = append(out, c.As(' '), c, c.As(' '))
		} else {
			out = append(out, c)
		}
	}
	return w.keep(out)
}

func stripAccents(w *Work, text []chars.Char) []chars.Char {
	return remove(form{decomposes: chars.Composed}.normalize(w, text), chars.Accent)
}

func lowercase(w *Work, text []chars.Char) []chars.Char {
	out := slices.Grow(w.arena, len(text))
	for _, c := range text {
		switch {
		case !c.Is(chars.Upper):
			out = append(out, c)
		case c.Rune == 'İ':
			out = append(out, c.As('i'), c.As('\u0307'))
		default:
			out = append(out, c.As(chars.Lower(c.Rune)))
		}
	}
	return w.keep(out)
}

func strip(left, right bool) normalizer {
	return func(_ *Work, text []chars.Char) []chars.Char {
		if left {
			text = text[chars.Leading(text, chars.Space):]
		}
		if right {
			text = text[:len(text)-chars.Trailing(text, chars.Space)]
		}
		return text
	}
}

func appendAt(dst, content []chars.Char, place chars.Char) []chars.Char {
	for _, c := range content {
		dst = append(dst, c.At(place))
	}
	return dst
}

func (w *Work) prepend(prefix, text []chars.Char) []chars.Char {
	return w.keep(append(appendAt(w.arena, prefix, text[0]), text...))
}

func replace(match matcher, content []chars.Char) normalizer {
	return func(w *Work, text []chars.Char) []chars.Char {
		start, end := match(text)
		if start == len(text) {
			return text
		}
		out := w.arena
		for start < len(text) {
			out = appendAt(append(out, text[:start]...), content, text[end-1])
			text = text[end:]
			start, end = match(text)
		}
		return w.keep(append(out, text...))
	}
}

// edit is a rewritten character that has no place yet. Until align gives it one, its Start holds the number of
// the old text's characters that it uses up.
func edit(c chars.Char, uses int32) chars.Char {
	c.Start = uses
	return c
}

// align hands out the old text's places in order, as Hugging Face does even where characters changed their order.
// An edit that uses up nothing shares the last place used.
func align(edits, old []chars.Char) []chars.Char {
	used := 0
	for i, c := range edits {
		switch {
		case c.Start > 0:
			edits[i] = c.At(old[used])
			used += int(c.Start)
		case used > 0:
			edits[i] = c.At(old[used-1])
		default:
			edits[i].Start, edits[i].End = old[0].Start, old[0].Start
		}
	}
	return edits
}
