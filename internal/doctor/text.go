package doctor

import (
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"github.com/tameez/tameez/internal/model/dataset"
)

func emptyTexts(rows []*dataset.Row) []Finding {
	isEmpty := func(row *dataset.Row) bool { return strings.TrimSpace(row.Text) == "" }
	return flawed("empty_texts", where(rows, isEmpty), "no text", "remove them, or train with --set train.drop_empty=true")
}

func garbled(rows []*dataset.Row) []Finding {
	const seriousOneIn = 100
	found := append(
		flawed("garbled_text", where(rows, func(row *dataset.Row) bool { return misdecoded(row.Text) }),
			"garbled text, UTF-8 that was read as Windows-1252",
			"its emoji and Indic words mean nothing to a model, so export the text again as UTF-8, or drop --encoding if you gave it"),
		flawed("replacement_characters", where(rows, func(row *dataset.Row) bool { return strings.Contains(row.Text, "\uFFFD") }),
			"text garbled by the replacement character U+FFFD",
			"letters were lost in decoding, so name the right --encoding, or export the text again as UTF-8")...)
	for i := range found {
		found[i].serious = found[i].Rows*seriousOneIn >= len(rows)
	}
	return found
}

// misdecoded reports whether text holds the start of a UTF-8 sequence, each byte of it
// written as its Windows-1252 or Latin-1 character.
func misdecoded(text string) bool {
	const latinLead = 0xC3 // begins each of À to ÿ
	for {
		at := strings.IndexByte(text, latinLead)
		if at < 0 {
			return false
		}
		first, size := utf8.DecodeRuneInString(text[at:])
		text = text[at+size:]
		next, _ := utf8.DecodeRuneInString(text)
		if second, ok := charmap.Windows1252.EncodeRune(next); ok && startsSequence(first, rune(second)) || startsSequence(first, next) {
			return true
		}
	}
}

// startsSequence knows only the starts that no language writes: "voilà…" and "café’s" are sound.
func startsSequence(first, second rune) bool {
	switch first {
	case 0xC2, 0xC3, 0xD0, 0xD8: // Latin signs and letters, Cyrillic, Arabic
		return 0xA1 <= second && second <= 0xBA
	case 0xE0: // the Indic scripts
		return 0xA4 <= second && second <= 0xB7
	case 0xE2: // quotes and dashes; hearts and other old emoji
		return second == 0x80 || 0x98 <= second && second <= 0x9E
	case 0xF0: // emoji
		return second == 0x9F
	}
	return false
}

func where(rows []*dataset.Row, test func(*dataset.Row) bool) (kept []*dataset.Row) {
	for _, row := range rows {
		if test(row) {
			kept = append(kept, row)
		}
	}
	return kept
}
