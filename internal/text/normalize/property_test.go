package normalize

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/tameez/tameez/internal/text/lexicon"
)

var awkward = []string{
	" ", " ", "\n", "a", "f", "u", "S", "ooo", "fuck", "madar", "chod", "1", "4", "*", "@", "#", "$", "!", ".", "-", "_", "'", "&amp;", "&#8203;", "&",
	"www.", "https://", "चू", "त", "्", "़", "ന്", "ெ", "ா", "😂", "🏽", "🇮", "\u200d", "\u200b", "\ufe0f", "\u20e3", "\u0301", "\u3164", "\u00a0", "ｆ", "İ", "с", "\xff", "\xe0\xa4",
}

func anyText() *rapid.Generator[string] {
	return rapid.OneOf(
		rapid.Map(rapid.SliceOfN(rapid.SampledFrom(awkward), 0, 30), func(parts []string) string { return strings.Join(parts, "") }),
		rapid.Map(rapid.SliceOf(rapid.Byte()), func(b []byte) string { return string(b) }),
		rapid.String(),
	)
}

// stepsFrom turns each bit of a number into a switch.
func stepsFrom(bits uint16) Steps {
	on := func() bool { bits = bits>>1 | bits<<15; return bits&1 == 0 }
	either := func(a, b Action) Action { return map[bool]Action{true: a, false: b}[on()] }
	return Steps{
		URLs: either(Placeholder, Keep), Mentions: either(Placeholder, Keep), Numbers: either(Keep, Drop), Hashtags: either(Split, Keep),
		Emoji: either(Keep, Drop), Punctuation: either(Keep, Drop), HTMLEntities: either(Decode, Drop),
		NFC: on(), Lowercase: on(), Fold: on(), Undisguise: on(), Transliterate: !on(), LanguageTag: !on(), MaxRepeat: (int(bits>>1) + 2) % 4,
	}
}

func checkInvariants(t rapid.TB, text string, bits uint16) {
	res := New(stepsFrom(bits), lexicon.Builtin()).Normalize(text)
	end, words := 0, 0
	for _, token := range res.Tokens {
		if token.Start < end || token.End <= token.Start || token.End > len(text) || token.Text == "" || !utf8.ValidString(token.Text) {
			t.Fatalf("%q: the token %+v follows byte %d", text, token, end)
		}
		if end = token.End; token.Kind == Word {
			words++
		}
	}
	if len(res.Keys) != words || len(res.Languages) != words {
		t.Fatalf("%q: %d words, %d keys, %d languages", text, words, len(res.Keys), len(res.Languages))
	}
	end = 0
	for _, m := range res.Matches {
		if m.Start < end || m.End <= m.Start || m.End > len(text) {
			t.Fatalf("%q: the match %+v follows byte %d", text, m, end)
		}
		end = m.End
	}
}

func TestOffsetsAreOrderedAndInRange(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		checkInvariants(t, anyText().Draw(t, "text"), rapid.Uint16().Draw(t, "steps"))
	})
}

func FuzzNormalize(f *testing.F) {
	f.Add(strings.Join(awkward, ""), uint16(0))
	f.Add("f u c k #GoHome a$$ f**k ch.u.t", uint16(0x555))
	f.Fuzz(func(t *testing.T, text string, bits uint16) { checkInvariants(t, text, bits) })
}

func TestChunksHoldAllButSpace(t *testing.T) {
	steps := DefaultSteps()
	steps.Undisguise = false
	n := New(steps, nil)
	rapid.Check(t, func(t *rapid.T) {
		text := anyText().Draw(t, "text")
		var got []string
		for start, end := n.NextChunk(text, 0); start < len(text); start, end = n.NextChunk(text, end) {
			got = append(got, text[start:end])
		}
		if want := strings.FieldsFunc(text, func(r rune) bool { return r <= ' ' }); !slices.Equal(got, want) {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}

func TestTheShortCutAgreesWithTheScanner(t *testing.T) {
	n := standard()
	check := func(word string) {
		if got, want := n.AppendTokens(nil, word), n.scan(nil, word); !slices.Equal(got, want) {
			t.Errorf("%+q gave %+v, but the scanner %+v", word, got, want)
		}
	}
	for block := rune(indicFirst); block < indicLast; block += 0x80 {
		for pair := range rune(0x80 * 0x80) {
			check(string([]rune{block + 0x15, block + pair/0x80, block + pair%0x80}))
		}
	}
	rapid.Check(t, func(t *rapid.T) { check(rapid.StringMatching("[abcfhikostu]{1,9}").Draw(t, "word")) })
}
