package words

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/tameez/tameez/internal/encoder/wordvec"
	"github.com/tameez/tameez/internal/engine/cpu"
)

// Settings is the vectors section of a recipe.
type Settings struct {
	wordvec.Settings `yaml:",inline"`
	// From is a file of word vectors, or a folder that holds an embedding. Without it one is trained.
	From string `yaml:"from" json:"from,omitempty"`
	// MostWords caps the vocabulary. Of a file's other words, those of the training rows are kept too.
	MostWords int `yaml:"most_words" json:"most_words"`

	// Pairs records that it learnt from comments with context.
	Pairs bool `yaml:"pairs" json:"pairs,omitempty"`

	// The rest is for a network on top.

	// Tuned lets the embedding go on learning, from the labels.
	Tuned bool `yaml:"tuned" json:"tuned,omitempty"`
	// Length is the most words that are read at once. Covers, if above zero, shortens it to what holds that share of the training rows.
	Length int     `yaml:"length" json:"length,omitempty"`
	Covers float64 `yaml:"covers" json:"covers,omitempty"`
	// Reads records the length that training settled on.
	Reads int `yaml:"reads" json:"reads,omitempty"`
	// Precision is what it scores in.
	Precision cpu.Precision `yaml:"precision" json:"precision,omitempty"`
	// Harms lists the labels that take their highest score over a text's windows. The others take the mean.
	Harms []string `yaml:"harms" json:"harms,omitempty"`
}

// shortest and longest bound Length.
const shortest, longest = 8, 4096

// Validate names a setting of the embedding that cannot work.
func (s Settings) Validate() error {
	m, known := methods[s.Method]
	numbers := s.Settings
	if m.learn != nil {
		numbers.Method = wordvec.SkipGram
	}
	switch {
	case !known:
		return fmt.Errorf("vectors.method is %q, and must be one of %s", s.Method, slices.Sorted(maps.Keys(methods)))
	case s.MostWords < 1:
		return errors.New("vectors.most_words must be 1 or more")
	case s.Method == ELMo && s.Width%2 != 0:
		return errors.New("vectors.width must be even for elmo, as each direction has half")
	}
	return numbers.Validate()
}

// ValidateNetwork names a setting that a network on top cannot work with.
func (s Settings) ValidateNetwork() error {
	switch {
	case s.Length < shortest || s.Length > longest || s.Reads != 0 && (s.Reads < shortest || s.Reads > longest):
		return fmt.Errorf("vectors.length must be from %d to %d", shortest, longest)
	case !(s.Covers >= 0 && s.Covers <= 1):
		return errors.New("vectors.covers must be a share from 0 to 1")
	case s.Precision != "" && !slices.Contains(cpu.Precisions, s.Precision):
		return fmt.Errorf("vectors.precision is %q, and must be one of %s", s.Precision, cpu.Precisions)
	case s.Method == Own && !s.Tuned && s.From == "":
		return errors.New("vectors of the method own start at random, so vectors.tuned must be true")
	}
	return nil
}

// TrainsANetwork reports whether learning the embedding takes long enough to keep its state.
func (s Settings) TrainsANetwork() bool { return methods[s.Method].deep != nil && s.From == "" }
