package prepare

import (
	"encoding/binary"
	"errors"
	"strings"
	"unicode/utf8"

	"github.com/clipperhouse/uax29/v2/graphemes"

	"github.com/tameez/tameez/internal/text/tokenize/chars"
)

// charMap is SentencePiece's precompiled normalizer: a double-array trie over UTF-8, whose values are offsets
// of replacements that end in a zero byte.
type charMap struct {
	units        []unit
	replacements string
	longest      int
}

type unit uint32

const valueFlag unit = 1 << 31

func (u unit) hasValue() bool { return u&(1<<8) != 0 }
func (u unit) value() int     { return int(u &^ valueFlag) }
func (u unit) label() unit    { return u & (valueFlag | 0xFF) }
func (u unit) offset() uint   { return uint(u>>10) << (u & (1 << 9) >> 6) }

func parseCharMap(data []byte) (*charMap, error) {
	damaged := errors.New("the precompiled character map is damaged")
	if len(data) < 8 {
		return nil, damaged
	}
	count, data := binary.LittleEndian.Uint32(data)/4, data[4:]
	if count == 0 || uint(count) > uint(len(data)/4) || !utf8.Valid(data[4*count:]) {
		return nil, damaged
	}
	m := &charMap{units: make([]unit, count), replacements: string(data[4*count:]) + "\x00"}
	for i := range m.units {
		m.units[i] = unit(binary.LittleEndian.Uint32(data[4*i:]))
	}
	for i, u := range m.units {
		if u&valueFlag != 0 || !u.hasValue() {
			continue
		}
		leaf := uint(i) ^ u.offset()
		if leaf >= uint(count) {
			return nil, damaged
		}
		if at := m.units[leaf].value(); at >= len(m.replacements) || !utf8.RuneStart(m.replacements[at]) {
			return nil, damaged
		}
	}
	for replacement := range strings.SplitSeq(m.replacements, "\x00") {
		m.longest = max(m.longest, utf8.RuneCountInString(replacement))
	}
	return m, nil
}

// maxCluster is the longest grapheme cluster, in bytes, that Hugging Face looks up whole.
const maxCluster = 5

// shortest finds the shortest key that text starts with, and gives its size, or 0, and its replacement.
func (m *charMap) shortest(text []byte) (size int, replacement string) {
	at := m.units[0].offset()
	for i, b := range text[:min(len(text), maxCluster)] {
		at ^= uint(b)
		if b == 0 || at >= uint(len(m.units)) || m.units[at].label() != unit(b) {
			break
		}
		u := m.units[at]
		if at ^= u.offset(); u.hasValue() {
			replacement, _, _ = strings.Cut(m.replacements[m.units[at].value():], "\x00")
			return i + 1, replacement
		}
	}
	return 0, ""
}

// normalize follows Hugging Face rather than SentencePiece: a short grapheme cluster that starts with a key is
// replaced whole, and a longer one character by character.
func (m *charMap) normalize(w *Work, text []chars.Char) []chars.Char {
	w.utf8 = chars.Encode(w.utf8[:0], text)
	clusters := graphemes.FromBytes(w.utf8)
	out, copied := w.arena, 0
	for i, at, size := 0, 0, 0; i < len(text); i, at = i+1, at+size {
		size = text[i].Size()
		key, replacement := m.shortest(w.utf8[at:])
		if key == 0 {
			continue
		}
		count := 1
		if i+1 < len(text) && size+text[i+1].Size() <= maxCluster {
			for clusters.End() <= at && clusters.Next() {
				continue
			}
			if cluster := clusters.Value(); clusters.Start() == at && key <= len(cluster) && len(cluster) <= maxCluster {
				count, size = utf8.RuneCount(cluster), len(cluster)
			}
		}
		if key > size {
			continue
		}
		out = appendUnchanged(out, text[copied:i])
		left := int32(count)
		for _, r := range replacement {
			out = append(out, edit(text[i].As(r), min(left, 1)))
			left = max(0, left-1)
		}
		if len(out) > len(w.arena) {
			out[len(out)-1].Start += left
		}
		copied = i + count
		i = copied - 1
	}
	if copied == 0 {
		return text
	}
	return align(w.keep(appendUnchanged(out, text[copied:])), text)
}

func appendUnchanged(edits, text []chars.Char) []chars.Char {
	for _, c := range text {
		edits = append(edits, edit(c, 1))
	}
	return edits
}
