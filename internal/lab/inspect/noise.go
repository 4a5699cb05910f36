package inspect

import (
	"html"
	"strings"

	"github.com/tameez/tameez/internal/text/normalize"
)

// Noise counts the rows that hold one kind of noise, before and after the default text steps.
type Noise struct {
	Kind   string `json:"kind"`
	Before int    `json:"before"`
	After  int    `json:"after"`
}

// noiseSet has a bit for each of noiseKinds.
type noiseSet uint16

var noiseKinds = [...]string{"urls", "mentions", "hashtags", "emoji", "numbers", "html_entities", "capitals", "elongation", "disguises"}

func noiseOf(text string, tokens []normalize.Token) (set noiseSet) {
	var kinds [normalize.Mention + 1]bool
	var marks normalize.Marks
	for _, t := range tokens {
		if kinds[t.Kind] = true; t.Kind == normalize.Word {
			marks |= t.Marks
		}
	}
	for i, holds := range [len(noiseKinds)]bool{
		kinds[normalize.URL], kinds[normalize.Mention], marks&normalize.Hashtag != 0, kinds[normalize.Emoji], kinds[normalize.Number],
		strings.Contains(text, ";") && html.UnescapeString(text) != text,
		marks&normalize.Upper != 0, marks&normalize.Elongated != 0, marks&normalize.Disguised != 0,
	} {
		if holds {
			set |= 1 << i
		}
	}
	return set
}

func countNoise(rows []traits) []Noise {
	noise := make([]Noise, len(noiseKinds))
	for i, kind := range noiseKinds {
		noise[i].Kind = kind
		for _, t := range rows {
			noise[i].Before += int(t.before >> i & 1)
			noise[i].After += int(t.after >> i & 1)
		}
	}
	return noise
}
