// Package ngram encodes comments as TF-IDF vectors of word, character and sound n-grams.
//
// Nearly every feature belongs to one chunk, a stretch of text between spaces. So the
// work for a chunk is done once and reused: in training as a row of a matrix factor, and
// in scoring as a cached sum of weights. To allow that, a vector's squared length is
// taken as the sum over its chunks, as if no two of them shared an n-gram.
package ngram

import (
	"errors"
	"fmt"
)

const longestGram = 10

// Settings chooses the features. Each weight scales one family of them; zero leaves it out.
type Settings struct {
	Words      float32 `yaml:"words" json:"words"`
	WordPairs  float32 `yaml:"word_pairs" json:"word_pairs"`
	Chars      float32 `yaml:"chars" json:"chars"`
	Sounds     float32 `yaml:"sounds" json:"sounds"`
	SoundPairs float32 `yaml:"sound_pairs" json:"sound_pairs"`
	SoundChars float32 `yaml:"sound_chars" json:"sound_chars"`
	Shapes     float32 `yaml:"shapes" json:"shapes"`
	Lexicon    float32 `yaml:"lexicon" json:"lexicon"`
	Context    float32 `yaml:"context" json:"context"`

	// CharLengths and SoundLengths are the shortest and longest n-gram.
	CharLengths  [2]int `yaml:"char_lengths,flow" json:"char_lengths"`
	SoundLengths [2]int `yaml:"sound_lengths,flow" json:"sound_lengths"`
	// MinCount drops features that training saw fewer times.
	MinCount int `yaml:"min_count" json:"min_count"`
	// MaxFeatures keeps the commonest features. Zero keeps all.
	MaxFeatures int `yaml:"max_features" json:"max_features"`
}

func (s Settings) weights() [families]float32 {
	return [families]float32{
		word: s.Words, wordPair: s.WordPairs, chars: s.Chars,
		sound: s.Sounds, soundPair: s.SoundPairs, soundChars: s.SoundChars,
		shape: s.Shapes, listed: s.Lexicon, parent: s.Context,
	}
}

// Validate names a setting that cannot work.
func (s Settings) Validate() error {
	var total float32
	for _, weight := range s.weights() {
		if !(weight >= 0 && weight <= 100) {
			return fmt.Errorf("ngram: a family's weight is %v, and must be from 0 to 100", weight)
		}
		total += weight
	}
	usable := func(weight float32, lengths [2]int) bool {
		return weight == 0 || 1 <= lengths[0] && lengths[0] <= lengths[1] && lengths[1] <= longestGram
	}
	switch {
	case total == 0:
		return errors.New("ngram: every family of features has weight 0")
	case !usable(s.Chars, s.CharLengths) || !usable(s.SoundChars, s.SoundLengths):
		return fmt.Errorf("ngram: char_lengths and sound_lengths take [shortest, longest], from 1 to %d", longestGram)
	case s.MinCount < 0 || s.MaxFeatures < 0:
		return errors.New("ngram: min_count and max_features cannot be negative")
	}
	return nil
}
