package normalize

import (
	"strings"
	"testing"

	"github.com/tameez/tameez/internal/text/lexicon"
)

var samples = []struct{ name, text string }{
	{"latin", "bhai aapka video bahut accha hai lekin thoda lamba tha please upload the second part tomorrow padam vera level"},
	{"indic", "आपका वीडियो बहुत अच्छा है लेकिन लंबा था படம் மிகவும் நன்றாக இருந்தது സിനിമ വളരെ നല്ലതാണ്"},
	{"marked", "Bhai, WOW!! #GoHome @asha 😂😂 sooo k4mina Really? (nice) 100%"},
}

func BenchmarkNextChunk(b *testing.B) {
	n := New(DefaultSteps(), nil)
	for _, sample := range samples {
		text := strings.Repeat(sample.text+" ", 4)
		b.Run(sample.name, func(b *testing.B) {
			chunks := 0
			for b.Loop() {
				for start, end := n.NextChunk(text, 0); start < end; start, end = n.NextChunk(text, end) {
					chunks++
				}
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(chunks), "ns/chunk")
		})
	}
}

func BenchmarkAppendTokens(b *testing.B) {
	for name, lex := range map[string]*lexicon.Lexicon{"bare": nil, "lexicon": lexicon.Builtin()} {
		n := New(DefaultSteps(), lex)
		for _, sample := range samples {
			chunks := strings.Fields(sample.text)
			b.Run(name+"/"+sample.name, func(b *testing.B) {
				b.ReportAllocs()
				var tokens []Token
				for i := 0; b.Loop(); i++ {
					tokens = n.AppendTokens(tokens[:0], chunks[i%len(chunks)])
				}
			})
		}
	}
}

func BenchmarkHostileMegabyte(b *testing.B) {
	n := New(DefaultSteps(), lexicon.Builtin())
	for _, unit := range []string{"a", "ab", "a*", "f**k,", "a.", "a ", "1 ", "1.", "1,1a", "#aB", "@", "$a", "&", "😂", "a\u0301", "ा", "www.", "\xff"} {
		text := strings.Repeat(unit, 1<<20/len(unit))
		b.Run(unit, func(b *testing.B) {
			for b.Loop() {
				n.Matches(text)
			}
		})
	}
}
