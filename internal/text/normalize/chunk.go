package normalize

import (
	"math/bits"
	"unicode/utf8"
)

// minSpaced is the fewest single letters that are read as one word.
const minSpaced = 3

// maxChunk bounds the memory that one chunk takes. A longer run without a space is cut.
const maxChunk = 4 << 10

// NextChunk returns the bounds of the first chunk at or after from, or len(text) twice
// when there is none. Chunks end at ASCII white space and control characters, except
// that with Undisguise a run of spaced letters, "f u c k", is one chunk.
func (n *Normalizer) NextChunk(text string, from int) (start, end int) {
	start = min(from, len(text))
	for start < len(text) && text[start] <= ' ' {
		start++
	}
	if cut := start + maxChunk; cut < len(text) {
		for back := 0; back < utf8.UTFMax && !utf8.RuneStart(text[cut]); back++ {
			cut--
		}
		text = text[:cut]
	}
	end = nextSpace(text, start)
	// Spaced letters have a space after the second one too. This rules out nearly all else.
	if size := end - start; size <= utf8.UTFMax && n.steps.Undisguise && end+1 < len(text) && mayBeSingle(text[start], size) {
		end = spacedEnd(text, start, end)
	}
	return start, end
}

// nextSpace returns the index of the first byte up to 0x20 at or after i, or len(text).
func nextSpace(text string, i int) int {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	for ; i+8 <= len(text); i += 8 {
		s := text[i : i+8]
		x := uint64(s[0]) | uint64(s[1])<<8 | uint64(s[2])<<16 | uint64(s[3])<<24 |
			uint64(s[4])<<32 | uint64(s[5])<<40 | uint64(s[6])<<48 | uint64(s[7])<<56
		// The subtraction borrows first at the lowest such byte.
		if found := (x - (' '+1)*ones) &^ x & highs; found != 0 {
			return i + bits.TrailingZeros64(found)/8
		}
	}
	for i < len(text) && text[i] > ' ' {
		i++
	}
	return i
}

// mayBeSingle is a quick test that a short chunk is one character, or an opening
// quote or bracket and one.
func mayBeSingle(first byte, size int) bool {
	return size == 1 || first < '0' || first >= utf8.RuneSelf
}

// spacedEnd returns the end of the spaced letters that start with text[start:end],
// or end if they are too few. Punctuation may follow the last.
func spacedEnd(text string, start, end int) int {
	if end-start > 1 && text[start] < '0' {
		start++
	}
	count, last := 0, end
	for at := start; at < len(text); {
		r, size := utf8.DecodeRuneInString(text[at:])
		if !mayBeSpaced(r) {
			break
		}
		at += size
		next, _ := utf8.DecodeRuneInString(text[at:])
		if c := classOf(next); c.inWord() || next == '\'' || next == '’' {
			break
		}
		count, last = count+1, at
		if next != ' ' {
			break
		}
		at++
	}
	if count < minSpaced {
		return end
	}
	return nextSpace(text, last)
}

// mayBeSpaced leaves out the scripts, such as Cyrillic and Chinese, where three words
// of one letter in a row are ordinary.
func mayBeSpaced(r rune) bool {
	r = plainForm(r)
	return isLatin(r) || leetLetter(r) != 0 || isIndic(r) && classOf(r).inWord()
}
