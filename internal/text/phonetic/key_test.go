package phonetic

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

// Each key is pinned: see TestRulesArePartOfTheModelFormat before changing one.
var sameKey = map[string]string{
	"kuta":   "kutta kuttaaa kuta कुत्ता ਕੁੱਤਾ કુત્તા কুত্তা କୁତ୍ତା కుత్తా ಕುತ್ತಾ",
	"nhi":    "nahi nhi nahin nahee नहीं",
	"kr":     "kar kr कर",
	"bhosdi": "bhosdi bhosadi bhosri bhoshdi भोसड़ी भोंसड़ी भोसडी",
	"cutia":  "chutiya chootiya chutia चूतिया",
	"bhnct":  "behenchod bhenchod bahanchod बहनचोद",
	"mdrct":  "madarchod maderchod madharchod मादरचोद",
	"loda":   "lauda loda lawda lavda लौड़ा",
	"aca":    "accha achchha acha अच्छा",
	"ldki":   "ladki larki लड़की",
	"jndki":  "zindagi jindagi ज़िंदगी",
	"ge":     "gaye gye gae गए गये",
	"logo":   "logon logo लोगों",
	"hm":     "hum ham हम",
	"stsn":   "station steshan स्टेशन",
	"tmil":   "thamizh tamil தமிழ்",
	"avrkl":  "avargal avarkal அவர்கள்",
	"intha":  "indha intha இந்த",
	"konjm":  "konjam கொஞ்சம்",
	"njn":    "njan njaan ഞാൻ ഞാന്\u200d",
	"ente":   "ente എന്റെ എൻ്റെ",
	"nnkl":   "ningal നിങ്ങൾ",
	"ithu":   "ithu ഇത്",
	"mllm":   "malayalam മലയാളം",
}

func TestSpellingsShareAKey(t *testing.T) {
	for want, spellings := range sameKey {
		for word := range strings.FieldsSeq(spellings) {
			if got := Key(word); got != want {
				t.Errorf("Key(%q) = %q, want %q", word, got, want)
			}
		}
	}
}

func TestNeighboursStayApart(t *testing.T) {
	for _, group := range []string{
		"chod chhod chud", "चोद छोड़", "chut chutti chhut chutiya chot", "gand gandhi gandi ganda gandu gend",
		"lund land lend", "kutta kutti katta katua kutte", "koothi kutti kudi", "suar sur", "jhant jaihind",
		"sala saal sali", "aage aaj", "xxx kaash",
	} {
		words := map[string]string{}
		for word := range strings.FieldsSeq(group) {
			key := Key(word)
			if other, taken := words[key]; taken {
				t.Errorf("%s and %s share the key %q", other, word, key)
			}
			words[key] = word
		}
	}
}

func TestUnicodeFormsShareASpelling(t *testing.T) {
	for composed, decomposed := range map[string]string{
		"\u095Bरा": "ज\u093Cरा", "ப\u0BCAய்": "ப\u0BC6\u0BBEய்", "പ\u0D4Bയി": "പ\u0D47\u0D3Eയി", "ம\u0BCCனம்": "ம\u0BC6\u0BD7னம்",
	} {
		if a, b := Romanize(composed, nil), Romanize(decomposed, nil); a != b {
			t.Errorf("%+q is %q but %+q is %q", composed, a, decomposed, b)
		}
	}
}

// This fails on nearly any change to the rules, which would change the scores of saved models.
func TestRulesArePartOfTheModelFormat(t *testing.T) {
	hash := sha256.New()
	record := func(word string) { fmt.Fprintln(hash, Key(word), Romanize(word, nil)) }
	for n := range 26 * 26 * 26 {
		word := string([]rune{'a' + rune(n%26), 'a' + rune(n/26%26), 'a' + rune(n/26/26)})
		record(word)
		record("pa" + word + "d")
		record("kelimu" + word)
	}
	for first := rune(devanagari); first < indicEnd; first++ {
		block := first &^ (blockSize - 1)
		for second := block; second < block+blockSize; second++ {
			ma := block + 'म' - devanagari
			record(string([]rune{first, second}))
			record(string([]rune{ma, first, block + virama - devanagari, second, ma}))
		}
	}
	const want = "f41be7a1d33f0487"
	if got := fmt.Sprintf("%x", hash.Sum(nil)[:8]); got != want {
		t.Errorf("the rules hash to %s, not %s: undo the change, or raise the model format's version with a migration", got, want)
	}
}

func TestNoLettersNoKey(t *testing.T) {
	for _, word := range []string{"", "123", "😂", "привет", "१२३।", "\xff\xe0\xa4", "\u094d\u200d"} {
		if got := AppendKey([]byte("kept"), word); string(got) != "kept" {
			t.Errorf("AppendKey(kept, %q) = %q", word, got)
		}
	}
}

func TestElongationKeepsTheKey(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		start := rapid.StringMatching(`[a-z]{0,6}[aiukmnrst]`).Draw(t, "start")
		end := rapid.StringMatching(`[a-z]{0,6}`).Draw(t, "end")
		stretched := start + strings.Repeat(start[len(start)-1:], rapid.IntRange(1, 200).Draw(t, "repeats")) + end
		if want := Key(start + end); want == "" || Key(stretched) != want {
			t.Fatalf("Key(%q) = %q, want %q", stretched, Key(stretched), want)
		}
	})
}

func TestAppendKeyDoesNotAllocate(t *testing.T) {
	dst := make([]byte, 0, 64)
	for _, word := range []string{"bhosadiwale", "अंतर्राष्ट्रीय", "കാത്തിരിക്കുന്നുവെന്ന്"} {
		if n := testing.AllocsPerRun(10, func() { AppendKey(dst, word) }); n != 0 {
			t.Errorf("%s: %v allocations", word, n)
		}
	}
}

func FuzzKey(f *testing.F) {
	for _, spellings := range sameKey {
		f.Add(spellings)
	}
	f.Add("\u093c\u094d\xff\u0bd7")
	f.Fuzz(func(t *testing.T, word string) {
		key := Key(word)
		if strings.Trim(key, "abcdefghijklmnopqrstuvwxyz") != "" {
			t.Errorf("Key(%q) = %q", word, key)
		}
		if latin := Romanize(word, nil); utf8.ValidString(word) && Key(latin) != key {
			t.Errorf("Key(%q) = %q, but Key(%q) = %q", word, key, latin, Key(latin))
		}
	})
}

func BenchmarkAppendKey(b *testing.B) {
	for script, text := range map[string]string{
		"Latin":      "yaar ye video bahut accha hai lekin tumhara comment samajh nahi aaya",
		"Devanagari": "यार ये वीडियो बहुत अच्छा है लेकिन तुम्हारा कमेंट समझ नहीं आया",
		"Tamil":      "இந்த படம் ரொம்ப நல்லா இருக்கு எல்லாரும் பாருங்க",
	} {
		b.Run(script, func(b *testing.B) {
			words, dst := strings.Fields(text), make([]byte, 0, 64)
			for i := 0; b.Loop(); i++ {
				AppendKey(dst, words[i%len(words)])
			}
		})
	}
}
