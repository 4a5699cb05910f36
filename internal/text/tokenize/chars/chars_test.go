package chars

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestDecodeAgreesWithGoAroundTheIndicRange(t *testing.T) {
	for _, first := range []byte{0xDF, 0xE0, 0xE1, 0xEF} {
		for rest := range 1 << 16 {
			text := string([]byte{first, byte(rest >> 8), byte(rest), first, byte(rest >> 8)})
			var want []Char
			for at, r := range text {
				if strings.HasPrefix(text[at:], string(r)) {
					want = append(want, Char{r, ClassOf(r), int32(at), int32(at + utf8.RuneLen(r))})
				}
			}
			if got := Decode(nil, text); !slices.Equal(got, want) {
				t.Fatalf("%q gives %v, want %v", text, got, want)
			}
		}
	}
}
