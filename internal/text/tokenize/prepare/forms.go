package prepare

import (
	"cmp"
	"slices"
	"sync"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/tameez/tameez/internal/text/tokenize/chars"
)

// form is a Unicode normal form. Package norm supplies only the data: it loses each character's place,
// and breaks up runs of more than 30 marks.
type form struct {
	decomposes chars.Class
	composes   bool
}

// lastComposed bounds the characters that decompose or combine.
const lastComposed = 0x2FA1D

func tableOf[V any](class chars.Class, value func(string) V) func() map[rune]V {
	return sync.OnceValue(func() map[rune]V {
		table := map[rune]V{}
		for r := range rune(lastComposed + 1) {
			if chars.ClassOf(r)&class != 0 && utf8.ValidRune(r) {
				table[r] = value(string(r))
			}
		}
		return table
	})
}

var (
	canonical      = tableOf(chars.Composed, norm.NFD.String)
	compatible     = tableOf(chars.Compatible, norm.NFKD.String)
	combiningClass = tableOf(chars.Combining, func(c string) uint8 { return norm.NFD.PropertiesString(c).CCC() })

	composites = sync.OnceValue(func() map[[2]rune]rune {
		table := map[[2]rune]rune{}
		for r, parts := range canonical() {
			if norm.NFC.String(parts) == string(r) {
				last, size := utf8.DecodeLastRuneInString(parts)
				first, _ := utf8.DecodeRuneInString(norm.NFC.String(parts[:len(parts)-size]))
				table[[2]rune{first, last}] = r
			}
		}
		return table
	})
)

// firstMark is the lowest character that composes with the one before it.
const firstMark = 0x300

func rank(c chars.Char) uint8 {
	if !c.Is(chars.Combining) {
		return 0
	}
	return combiningClass()[c.Rune]
}

func (f form) normalize(w *Work, text []chars.Char) []chars.Char {
	mayCompose := f.composes && slices.ContainsFunc(text, func(c chars.Char) bool { return c.Rune >= firstMark })
	if !mayCompose && !contains(text, f.decomposes|chars.Combining) {
		return text
	}
	edits := w.keep(f.decompose(w.arena, text))
	for rest := edits; len(rest) > 0; {
		rest = rest[index(rest, chars.Combining):]
		marks := chars.Leading(rest, chars.Combining)
		slices.SortStableFunc(rest[:marks], func(a, b chars.Char) int { return cmp.Compare(rank(a), rank(b)) })
		rest = rest[marks:]
	}
	if f.composes {
		edits = compose(edits)
	}
	return align(edits, text)
}

func (f form) decompose(dst, text []chars.Char) []chars.Char {
	table := canonical
	if f.decomposes == chars.Compatible {
		table = compatible
	}
	for _, c := range text {
		if !c.Is(f.decomposes) {
			dst = append(dst, edit(c, 1))
			continue
		}
		uses := int32(1)
		for _, r := range table()[c.Rune] {
			dst = append(dst, edit(c.As(r), uses))
			uses = 0
		}
	}
	return dst
}

func compose(edits []chars.Char) []chars.Char {
	out, base := edits[:0], -1
	for _, c := range edits {
		if last := len(out) - 1; base >= 0 && c.Rune >= firstMark && (last == base || rank(out[last]) < rank(c)) {
			if r, ok := composites()[[2]rune{out[base].Rune, c.Rune}]; ok {
				out[base] = edit(c.As(r), out[base].Start+c.Start)
				continue
			}
		}
		if !c.Is(chars.Combining) {
			base = len(out)
		}
		out = append(out, c)
	}
	return out
}
