// Package wordmodel scores a Latin-script word, by itself, as Hindi, Tamil or
// Malayalam against English: a linear model on hashed character n-grams.
package wordmodel

import _ "embed" // the weights

// The languages that are scored, as indexes of Scores.
const (
	Hindi = iota
	Tamil
	Malayalam
	Languages
)

// The weights are one signed byte for each bucket and language, in units of Step.
const (
	Buckets = 96 << 10
	Step    = 1.0 / 32
)

const (
	longestGram = 5
	maxLetters  = 24 // the rest of a longer word is not read
)

// MaxFeatures is the most that AppendFeatures appends.
const MaxFeatures = (maxLetters+2)*longestGram + 1

//go:embed weights.bin
var weights string

// Scores holds, for each language, the log of how much likelier a word is in it than in English.
type Scores [Languages]float64

// Score scores a lower-case word.
func Score(word string) Scores {
	var buf [MaxFeatures]uint32
	var hindi, tamil, malayalam int
	for _, bucket := range AppendFeatures(buf[:0], word) {
		row := weights[bucket*Languages:][:Languages]
		hindi += int(int8(row[Hindi]))
		tamil += int(int8(row[Tamil]))
		malayalam += int(int8(row[Malayalam]))
	}
	return Scores{float64(hindi) * Step, float64(tamil) * Step, float64(malayalam) * Step}
}

// AppendFeatures appends the buckets of the word's n-grams and of the whole
// word. It reads only the letters a to z, and at most two of a kind in a row.
func AppendFeatures(dst []uint32, word string) []uint32 {
	var buf [maxLetters + 2]byte
	text := append(buf[:0], ' ')
	for i := 0; i < len(word) && len(text) <= maxLetters; i++ {
		c, n := word[i], len(text)
		if 'a' <= c && c <= 'z' && (c != text[n-1] || c != text[n-2]) {
			text = append(text, c)
		}
	}
	text = append(text, ' ')

	var whole uint64
	for start, first := range text {
		whole = mix(whole, first)
		gram := uint64(1)
		for _, c := range text[start:min(start+longestGram, len(text))] {
			gram = mix(gram, c)
			dst = append(dst, bucketOf(gram))
		}
	}
	return append(dst, bucketOf(whole))
}

func mix(hash uint64, c byte) uint64 { return (hash>>29 ^ hash ^ uint64(c)) * 0x9E3779B97F4A7C15 }

func bucketOf(hash uint64) uint32 { return uint32(hash >> 32 * Buckets >> 32) }
