package wordvec

import (
	"cmp"
	"fmt"

	"github.com/tameez/tameez/internal/encoder/wordvec/vecfile"
)

// Method is a way to learn vectors.
type Method string

// The methods.
const (
	SkipGram Method = "word2vec"
	CBOW     Method = "cbow"
	GloVe    Method = "glove"
	FastText Method = "fasttext"
)

var usualRates = map[Method]float64{SkipGram: 0.025, CBOW: 0.05, GloVe: 0.1, FastText: 0.05}

// Settings says how vectors are trained.
type Settings struct {
	Method Method `yaml:"method" json:"method"`
	Width  int    `yaml:"width" json:"width"`
	// Window is the most words on each side of a word that count as its context.
	Window int `yaml:"window" json:"window"`
	// LeastCount is how often a word must be used to get a vector.
	LeastCount int `yaml:"least_count" json:"least_count"`
	Epochs     int `yaml:"epochs" json:"epochs"`
	// Negatives is the number of random words that each true one is told from. GloVe needs none.
	Negatives int `yaml:"negatives" json:"negatives"`
	// Sample thins out the words whose share of the text is above it. Zero keeps all, as GloVe always does.
	Sample float64 `yaml:"sample" json:"sample"`
	// Rate is the rate of learning at the start. Zero means the method's usual one.
	Rate float64 `yaml:"rate" json:"rate"`
	// Shortest and Longest bound the characters in a subword, for fastText.
	Shortest int `yaml:"shortest" json:"shortest"`
	Longest  int `yaml:"longest" json:"longest"`
}

// Validate names the first setting that is out of range, among those that the method uses.
func (s Settings) Validate() error {
	if _, known := usualRates[s.Method]; !known {
		return fmt.Errorf("vectors.method is %q; choose from %s, %s, %s and %s", s.Method, SkipGram, CBOW, GloVe, FastText)
	}
	err := cmp.Or(
		within("width", s.Width, 1, vecfile.MaxWidth), within("window", s.Window, 1, 100),
		within("least_count", s.LeastCount, 1, 1_000_000_000), within("epochs", s.Epochs, 1, 10_000),
		within("sample", s.Sample, 0, 1), within("rate", s.Rate, 0, 1),
	)
	if s.Method != GloVe {
		err = cmp.Or(err, within("negatives", s.Negatives, 1, 100))
	}
	if s.Method == FastText {
		err = cmp.Or(err, within("shortest", s.Shortest, 1, vecfile.MaxSubword), within("longest", s.Longest, s.Shortest, vecfile.MaxSubword))
	}
	return err
}

func within[T int | float64](key string, value, least, most T) error {
	if value >= least && value <= most {
		return nil
	}
	return fmt.Errorf("vectors.%s is %v; it must be from %v to %v", key, value, least, most)
}
