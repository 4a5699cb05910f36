package langid

import (
	"math"
	"slices"
	"strings"
	"testing"
	"unicode"

	"pgregory.net/rapid"
)

func TestLanguageOfComment(t *testing.T) {
	for text, want := range map[string]Tag{
		"":                                       Unknown,
		"123 456":                                Unknown,
		"give it to me on the main road":         English,
		"nice pic bro plz reply":                 English,
		"that was the best biryani i ever had":   English,
		"main to ghar ja raha hu":                HindiLatin,
		"meeting cancel ho gayi because of rain": HindiLatin,
		"bahuuuuut acchaaaaa":                    HindiLatin,
		"padam romba nalla irukku":               TamilLatin,
		"njan innale aa cinema kandu":            MalayalamLatin,
		"यह video बहुत अच्छा है": Hindi,
		"படம் super": Tamil,
		"നല്ല പടം":   Malayalam,
		"খুব ভালো":   "und-Beng",
		"بہت اچھا":   "und-Arab",
	} {
		if got := Identify(strings.Fields(text)).Language; got != want {
			t.Errorf("%q is %s, want %s", text, got, want)
		}
	}
}

func TestLanguageOfWords(t *testing.T) {
	for text, want := range map[string][]Tag{
		"come to me":                   {English, English, English},
		"tum to ghar me ho":            {HindiLatin, HindiLatin, HindiLatin, HindiLatin, HindiLatin},
		"main 2 din rukunga":           {HindiLatin, Unknown, HindiLatin, HindiLatin},
		"mujhe nahi pata talk to them": {HindiLatin, HindiLatin, HindiLatin, English, English, English},
		"yeh computer kharab hai":      {HindiLatin, English, HindiLatin, HindiLatin},
		"घर me है":                     {Hindi, HindiLatin, Hindi},
		"intha government romba mosam": {TamilLatin, English, TamilLatin, TamilLatin},
	} {
		if got := Identify(strings.Fields(text)).Words; !slices.Equal(got, want) {
			t.Errorf("%q is %v, want %v", text, got, want)
		}
	}
}

func TestMixing(t *testing.T) {
	for text, want := range map[string]float64{
		"":                          0,
		"only english here":         0,
		"बहुत accha hai":            0,
		"bahut accha thank you 100": 0.5,
		"yeh computer kharab hai":   0.25,
		"नमस्ते வணக்கம் привет hello": 0.75,
	} {
		if got := Identify(strings.Fields(text)).Mixing; math.Abs(got-want) > 1e-9 {
			t.Errorf("%q mixes %v, want %v", text, got, want)
		}
	}
}

func TestResultIsConsistent(t *testing.T) {
	word := rapid.OneOf(rapid.String(), rapid.StringMatching(`[a-z]{1,40}`), rapid.SampledFrom([]string{"है", "படம்", "\xff", "nahi"}))
	rapid.Check(t, func(t *rapid.T) {
		words := rapid.SliceOfN(word, 0, 80).Draw(t, "words")
		result := Identify(words)
		if len(result.Words) != len(words) || !(result.Mixing >= 0 && result.Mixing < 1) {
			t.Fatalf("%+v", result)
		}
		if result.Language != Unknown && !slices.Contains(result.Words, result.Language) {
			t.Fatalf("no word is in the comment's language: %+v", result)
		}
	})
}

func TestScript(t *testing.T) {
	for want, runes := range map[string]string{
		"Latn": "aZéß", "Deva": "कािं्ॐ", "Taml": "கா்ஃ", "Mlym": "കൻം", "Guru": "ਕੰ", "Arab": "بے", "Hani": "漢",
		"Cyrl": "ж", "Zyyy": "𝐚", "Zzzz": "ᚠ", "": "1 @[`{।१௧₹😀\u200d\ufffd",
	} {
		for _, r := range runes {
			if got := Script(r); got != want {
				t.Errorf("Script(%q) = %q, want %q", r, got, want)
			}
		}
	}
}

func TestScriptAgreesWithUnicodeOnIndicLetters(t *testing.T) {
	for r := rune(0x900); r < 0xD80; r++ {
		if letter := unicode.IsLetter(r) || unicode.IsMark(r); unicode.IsGraphic(r) && letter != (Script(r) != "") {
			t.Errorf("Script(%U) = %q", r, Script(r))
		}
	}
}

func BenchmarkIdentify(b *testing.B) {
	words := strings.Fields("yaar ye video bahut accha hai lekin tumhara comment samajh nahi aaya")
	b.ReportAllocs()
	for b.Loop() {
		Identify(words)
	}
}
