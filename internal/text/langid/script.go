package langid

import "unicode"

// indicScripts names the nine blocks of 128 code points from U+0900.
var indicScripts = [...]string{"Deva", "Beng", "Guru", "Gujr", "Orya", "Taml", "Telu", "Knda", "Mlym"}

// otherScripts are the scripts in wide use, the likeliest first.
var otherScripts = [...]struct {
	code    string
	letters *unicode.RangeTable
}{
	{"Latn", unicode.Latin}, {"Arab", unicode.Arabic}, {"Cyrl", unicode.Cyrillic},
	{"Hani", unicode.Han}, {"Hira", unicode.Hiragana}, {"Kana", unicode.Katakana},
	{"Hang", unicode.Hangul}, {"Thai", unicode.Thai}, {"Sinh", unicode.Sinhala},
	{"Grek", unicode.Greek}, {"Hebr", unicode.Hebrew}, {"Mymr", unicode.Myanmar},
	{"Tibt", unicode.Tibetan}, {"Olck", unicode.Ol_Chiki}, {"Mtei", unicode.Meetei_Mayek},
	{"Thaa", unicode.Thaana}, {"Ethi", unicode.Ethiopic}, {"Khmr", unicode.Khmer},
	{"Laoo", unicode.Lao}, {"Armn", unicode.Armenian}, {"Geor", unicode.Georgian},
	{"Deva", unicode.Devanagari}, {"Zyyy", unicode.Common},
}

// Script returns the ISO 15924 code of a letter, such as "Latn" or "Deva", and
// "" for anything else. The vowel signs of the Indic scripts count as letters.
// A letter that scripts share is "Zyyy", and one of a rare script "Zzzz".
func Script(r rune) string {
	switch {
	case r < 0x80:
		if lower := r | 0x20; 'a' <= lower && lower <= 'z' {
			return "Latn"
		}
		return ""
	case 0x900 <= r && r < 0xD80:
		// Every block keeps its everyday letters and signs in the same places.
		if place := r & 0x7F; 0x05 <= place && place <= 0x4D || unicode.IsLetter(r) || unicode.IsMark(r) {
			return indicScripts[(r-0x900)>>7]
		}
		return ""
	case !unicode.IsLetter(r):
		return ""
	}
	for _, script := range otherScripts {
		if unicode.Is(script.letters, r) {
			return script.code
		}
	}
	return "Zzzz"
}
