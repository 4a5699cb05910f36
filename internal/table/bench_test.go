package table

import (
	"io"
	"strings"
	"testing"
)

// repeating yields text over and over.
type repeating struct {
	text string
	at   int
}

func (r *repeating) Read(p []byte) (int, error) {
	n := copy(p, r.text[r.at:])
	r.at = (r.at + n) % len(r.text)
	return n, nil
}

// BenchmarkRead reads rows of about 120 bytes.
func BenchmarkRead(b *testing.B) {
	const latin = "yaar ye video bahut accha hai lekin gaana thoda lamba tha aur awaaz bhi kam thi agli baar"
	const hindi = "यार ये वीडियो बहुत अच्छा है लेकिन गाना"
	for _, c := range []struct{ name, header, row string }{
		{"lines", "", latin + " dhyaan rakhna bhai theek hai"},
		{"csv", "id,text,label\n", "1234567890123456789," + latin + ",clean"},
		{"csv-quoted", "id,text,label\n", `1234567890123456789,"` + latin + `, ""ok""",clean`},
		{"csv-hindi", "id,text,label\n", "1234567890123456789," + hindi + ",clean"},
		{"jsonl", "", `{"id": 12345, "text": "` + latin[:76] + `", "label": "clean"}`},
		{"jsonl-escaped", "", `{"id": 12345, "text": "` + strings.Repeat(`\u092f\u093e\u0930 `, 4) + `", "label": "clean"}`},
	} {
		b.Run(c.name, func(b *testing.B) {
			r, err := Open("-", Options{Stdin: io.MultiReader(strings.NewReader(c.header), &repeating{text: strings.Repeat(c.row+"\n", 1000)})})
			b.SetBytes(int64(len(c.row) + 1))
			b.ReportAllocs()
			for err == nil && b.Loop() {
				_, err = r.Read()
			}
			if err != nil {
				b.Fatal(err)
			}
		})
	}
}
