package lexicon

import "testing"

func BenchmarkParse(b *testing.B) {
	data := Builtin().Bytes()
	b.ReportAllocs()
	for b.Loop() {
		if _, err := Parse(data); err != nil {
			b.Fatal(err)
		}
	}
}
