package normalize

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/tameez/tameez/internal/text/langid"
	"github.com/tameez/tameez/internal/text/lexicon"
)

func standard() *Normalizer { return New(DefaultSteps(), lexicon.Builtin()) }

func TestDefaultSteps(t *testing.T) {
	for text, want := range map[string]string{
		"Hello, World!!!!":                     "hello , world !!",
		"don’t say 'no'":                       "don't say ' no '",
		"see https://a.in/x?y=1). (@asha_k)":   "see <URL> ). ( <USER> )",
		"youtu.be/x,idiot www.a.in/1,2":        "<URL> , idiot <URL>",
		"asha@example.com":                     "asha @ example . com",
		"#GoHome #BJPWins #top10 #go_home":     "go home bjp wins top 10 go home",
		"#lovemusic #therapist #mankibaat":     "love music therapist mankibaat",
		"1,000.50 or 10000 at 5:30":            "1,000.50 or 10000 at 5:30",
		"tom &amp; jerry&#39;s &amp;amp; R&D;": "tom & jerry's & r & d ;",
		"😂😂😂😂👍🏽🇮🇳🇮🇳":                           "😂 😂 👍🏽 🇮🇳 🇮🇳",
		"👨\u200d👩\u200d👧❤\ufe0f1\ufe0f\u20e3":  "👨\u200d👩\u200d👧 ❤ 1\u20e3",
		"बहुत अच्छा।":                          "बहुत अच्छा ।",
		"அம்மா க\u0bc6\u0bbeடு":                "அம்மா க\u0bcaடு",
		"അവന\u0d4d\u200d അവൻ":                  "അവൻ അവൻ",
		"one\u00a0two\xff th\xffree":           "one two three",
		"ｈｅｌｌｏ 𝐡𝐞𝐥𝐥𝐨 ⓗⓔⓛⓛⓞ ʜᴇʟʟᴏ 🅷🅴🅻🅻🅾": "hello hello hello hello hello",
		"h\u0435ll\u043e hel\u200blo":      "hello hello",
		"а я и привет καλημέρα café":       "а я и привет καλημέρα café",
		"sooo goood yaaaaar www":           "so good yar ww",
		"k h a n a, k.h.a.n.a kh4n4 kh@n@": "khana , khana khana khana",
		"u r a b i t c h":                  "u r a bitch",
		"u r a star":                       "u r a star",
		"mp3 covid19 top5 H1N1 AK47s 600k": "mp3 covid19 top5 h1n1 ak47s 600k",
		"thanks!to **bold** $million":      "thanks ! to ** bold ** $ million",
	} {
		if got := standard().Normalize(text).Text; got != want {
			t.Errorf("%q gave %q, want %q", text, got, want)
		}
	}
}

func TestEachSwitch(t *testing.T) {
	for _, c := range []struct {
		set        func(*Steps)
		text, want string
	}{
		{func(s *Steps) { s.URLs = Keep }, "see www.a.in/x", "see www.a.in/x"},
		{func(s *Steps) { s.URLs = Drop }, "see www.a.in/x", "see"},
		{func(s *Steps) { s.Mentions = Keep }, "hi @asha", "hi @asha"},
		{func(s *Steps) { s.Mentions = Drop }, "hi @asha", "hi"},
		{func(s *Steps) { s.Numbers = Placeholder }, "12 or १२", "<NUM> or <NUM>"},
		{func(s *Steps) { s.Numbers, s.Punctuation = Drop, Drop }, "12 sh1t, a$$!", "shit ass"},
		{func(s *Steps) { s.Hashtags = Keep }, "#GoHome", "#gohome"},
		{func(s *Steps) { s.Hashtags = Drop }, "ok #GoHome", "ok"},
		{func(s *Steps) { s.Emoji = Drop }, "ok😂", "ok"},
		{func(s *Steps) { s.HTMLEntities = Keep }, "&lt;", "& lt ;"},
		{func(s *Steps) { s.HTMLEntities = Drop }, "a&lt;b", "a b"},
		{func(s *Steps) { s.NFC = false }, "cafe\u0301", "cafe\u0301"},
		{func(s *Steps) { s.Lowercase = false }, "Hello YOU", "Hello YOU"},
		{func(s *Steps) { s.Undisguise = false }, "sooooo sh1t f u c k", "soo sh1t f u c k"},
		{func(s *Steps) { s.Undisguise, s.MaxRepeat = false, 0 }, "sooooo", "sooooo"},
		{func(s *Steps) { s.MaxRepeat = 1 }, "good", "god"},
		{func(s *Steps) { s.Fold = false }, "ｈｉ", "ｈｉ"},
		{func(s *Steps) { s.Transliterate = true }, "दिल ok", "dil ok"},
		{func(s *Steps) { s.LanguageTag, s.Transliterate = true, true }, "दिल", "<hi> dil"},
	} {
		steps := DefaultSteps()
		c.set(&steps)
		if got := New(steps, lexicon.Builtin()).Normalize(c.text).Text; got != c.want {
			t.Errorf("%q with %+v gave %q, want %q", c.text, steps, got, c.want)
		}
	}
}

func TestValidate(t *testing.T) {
	if err := DefaultSteps().Validate(); err != nil {
		t.Error(err)
	}
	for name, set := range map[string]func(*Steps){
		"emoji":      func(s *Steps) { s.Emoji = Split },
		"urls":       func(s *Steps) { s.URLs = "" },
		"max_repeat": func(s *Steps) { s.MaxRepeat = -1 },
	} {
		steps := DefaultSteps()
		set(&steps)
		if err := steps.Validate(); err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("a wrong %s gave %v", name, err)
		}
	}
}

func TestTokensKeepPlaceKindAndMarks(t *testing.T) {
	want := []Token{
		{Text: "wow", End: 3, Marks: Upper},
		{Text: "so", Start: 4, End: 8, Marks: Title | Elongated},
		{Text: "nice", Start: 9, End: 13, Marks: Disguised},
		{Text: ",", Start: 13, End: 14, Kind: Punct},
		{Text: "day", Start: 16, End: 19, Marks: Hashtag},
		{Text: "7", Start: 20, End: 21, Kind: Number},
		{Text: "🙂", Start: 21, End: 25, Kind: Emoji},
	}
	if got := standard().Normalize("WOW Sooo n1ce, #day 7🙂").Tokens; !slices.Equal(got, want) {
		t.Errorf("got %+v\nwant %+v", got, want)
	}
}

func TestKeysAndLanguages(t *testing.T) {
	res := standard().Normalize("कुत्ता, kuttaaa kut@ 😂")
	if len(res.Keys) != 3 || len(slices.Compact(res.Keys)) != 1 {
		t.Errorf("three spellings gave the keys %q", res.Keys)
	}
	if len(res.Languages) != 3 || res.Languages[0] != langid.Hindi {
		t.Errorf("languages: %q", res.Languages)
	}
}

func TestChunks(t *testing.T) {
	text := " a long\tword\r\nf u c k! \"o k a y\" a b cd i a m'n"
	var got []string
	n := standard()
	for start, end := n.NextChunk(text, 0); start < end; start, end = n.NextChunk(text, end) {
		got = append(got, text[start:end])
	}
	if want := []string{"a", "long", "word", "f u c k!", `"o k a y"`, "a", "b", "cd", "i", "a", "m'n"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestALongRunIsCutBetweenCharacters(t *testing.T) {
	text, n, covered := strings.Repeat("நன்றி", 3000), standard(), 0
	for start, end := n.NextChunk(text, 0); start < end; start, end = n.NextChunk(text, end) {
		if covered += end - start; end-start > maxChunk || !utf8.ValidString(text[start:end]) {
			t.Fatalf("a chunk runs from %d to %d", start, end)
		}
	}
	if covered != len(text) {
		t.Errorf("the chunks cover %d of %d bytes", covered, len(text))
	}
}

func TestPlainWordsDoNotAllocate(t *testing.T) {
	n, tokens := standard(), make([]Token, 0, 1)
	for _, word := range []string{"tomorrow", "अच्छा", "நன்றாக", "അവൻ"} {
		if allocs := testing.AllocsPerRun(10, func() { n.AppendTokens(tokens, word) }); allocs > 0 {
			t.Errorf("%s: %v allocations", word, allocs)
		}
	}
}
