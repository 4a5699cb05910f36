package normalize

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// class is the part that a character plays in cutting tokens.
type class uint8

const (
	space class = iota
	letter
	mark // a vowel sign, virama or accent
	digit
	emoji
	punct
	invisible
)

func (c class) inWord() bool { return c == letter || c == mark || c == digit }

const (
	zeroWidthJoiner = '\u200d'
	emojiStyle      = '\ufe0f'
	keycap          = '\u20e3'
	malayalamVirama = '\u0d4d'

	indicFirst, indicLast = '\u0900', '\u0d7f' // Devanagari to Malayalam
)

func isLatin(r rune) bool    { return r|0x20 >= 'a' && r|0x20 <= 'z' }
func isIndic(r rune) bool    { return r >= indicFirst && r <= indicLast }
func isSkinTone(r rune) bool { return r >= 0x1f3fb && r <= 0x1f3ff }
func isFlagHalf(r rune) bool { return r >= 0x1f1e6 && r <= 0x1f1ff }
func isFlagTag(r rune) bool  { return r >= 0xe0020 && r <= 0xe007f }

func classOf(r rune) class {
	switch {
	case isLatin(r):
		return letter
	case r <= ' ':
		return space
	case r >= '0' && r <= '9':
		return digit
	case r < 0x7f:
		return punct
	case r >= 0x1f000 && r <= 0x1faff:
		return emoji
	case isIndic(r) && indicRoles[r%0x80] == sign:
		return mark
	case isIndic(r) && indicRoles[r%0x80] == base:
		return letter
	}
	return rareClassOf(r)
}

func rareClassOf(r rune) class {
	switch {
	case unicode.In(r, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point):
		return invisible
	case unicode.IsLetter(r):
		return letter
	case unicode.IsMark(r):
		return mark
	case unicode.IsDigit(r):
		return digit
	case unicode.IsSpace(r), r == '\u2800': // the blank of Braille
		return space
	case unicode.IsControl(r), r == utf8.RuneError:
		return invisible
	case r >= '←' && unicode.Is(unicode.So, r), strings.ContainsRune("‼⁉〰〽↔⤴⤵◻◼◽◾", r):
		return emoji
	}
	return punct
}

// The Indic blocks share one layout, so a character's place in its block gives its role.
const (
	special = iota // a digit, a danda, or something that NFC may change
	base
	sign
)

var indicRoles = func() (roles [0x80]uint8) {
	for place := range roles {
		switch {
		case place >= 0x05 && place <= 0x39:
			roles[place] = base
		case place >= 0x01 && place <= 0x03, place >= 0x3e && place <= 0x4d:
			roles[place] = sign
		}
	}
	return roles
}()

// plainForm returns the ASCII character that a fancy one is drawn as, or else r.
func plainForm(r rune) rune {
	switch {
	case r < 'ɐ' || isIndic(r):
		return r
	case r >= '🄰' && r <= '🆉' && (r-'🄰')%32 < 26: // squared and circled, three alphabets 32 apart
		return 'a' + (r-'🄰')%32
	case r >= '⒜' && r <= '⒵':
		return 'a' + r - '⒜'
	case r >= 0x1f000:
		return r
	}
	var buf [utf8.UTFMax]byte
	if plain := norm.NFKC.Properties(utf8.AppendRune(buf[:0], r)).Decomposition(); len(plain) == 1 {
		return rune(plain[0])
	}
	return translate(r, "ᴀʙᴄᴅᴇꜰɢʜɪᴊᴋʟᴍɴᴏᴘꞯʀꜱᴛᴜᴠᴡʏᴢɑɡ", "abcdefghijklmnopqrstuvwyzag")
}

// latinLookAlike returns the Latin letter that one of another script looks like, or else r.
func latinLookAlike(r rune) rune {
	if r < utf8.RuneSelf {
		return r
	}
	const (
		cyrillic, cyrillicAs = "аьвсԁеғһніјкӏмпорԛгѕтиѵԝшхуАВСЕНІЈКМОРЅТХУ", "abbcdefhhijklmnopqrstuvwwxyABCEHIJKMOPSTXY"
		greek, greekAs       = "αβϲεηικορτυμνωχγςΑΒΕΗΙΚΜΝΟΡΤΧΥΖ", "abcenikoptuuvwxycABEHIKMNOPTXYZ"
		others, othersAs     = "սոօհıłøđƒ", "unohilodf"
	)
	return translate(r, cyrillic+greek+others, cyrillicAs+greekAs+othersAs)
}

// leetLetter returns the letter that a digit or symbol stands for, or 0.
func leetLetter(r rune) rune {
	if plain := translate(r, "4@8369!1|05$7+€¢", "aabeggiiiossttec"); plain != r {
		return plain
	}
	return 0
}

// translate maps the nth character of from to the nth byte of to.
func translate(r rune, from, to string) rune {
	if i := strings.IndexRune(from, r); i >= 0 {
		return rune(to[utf8.RuneCountInString(from[:i])])
	}
	return r
}
