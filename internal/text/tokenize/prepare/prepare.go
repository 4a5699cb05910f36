// Package prepare runs the normalizers and pre-tokenizers of tokenizer.json: it rewrites a text and cuts it into words.
package prepare

import (
	"errors"
	"fmt"

	"github.com/tameez/tameez/internal/text/tokenize/chars"
)

// Step is a normalizer or a pre-tokenizer as tokenizer.json describes it. The zero Step does nothing.
type Step struct {
	Type          string `json:"type"`
	Normalizers   []Step `json:"normalizers"`
	PreTokenizers []Step `json:"pretokenizers"`

	CleanText    bool  `json:"clean_text"`
	SpaceHan     bool  `json:"handle_chinese_chars"`
	StripAccents *bool `json:"strip_accents"`
	Lowercase    bool  `json:"lowercase"`

	CharMap    []byte  `json:"precompiled_charsmap"`
	StripLeft  bool    `json:"strip_left"`
	StripRight bool    `json:"strip_right"`
	Prepend    string  `json:"prepend"`
	Pattern    Pattern `json:"pattern"`
	Content    string  `json:"content"`

	Behavior         string `json:"behavior"`
	Invert           bool   `json:"invert"`
	IndividualDigits bool   `json:"individual_digits"`
	AddPrefixSpace   *bool  `json:"add_prefix_space"`
	UseRegex         *bool  `json:"use_regex"`
	Replacement      string `json:"replacement"`
	PrependScheme    string `json:"prepend_scheme"`
	Split            *bool  `json:"split"`
}

// Work is the memory of one goroutine's calls.
type Work struct {
	// Origin is the offset of the text's first character, before which some pre-tokenizers put a space.
	Origin int32

	arena        []chars.Char // rewritten text; only ever appended to, so slices of it stay good
	words, spare [][]chars.Char
	spelt        []chars.Char
	utf8         []byte
}

// Reset frees the results of earlier calls for reuse.
func (w *Work) Reset() { w.arena = w.arena[:0] }

// keep takes back the arena after a step appended to it, and returns what was appended.
func (w *Work) keep(grown []chars.Char) []chars.Char {
	text := grown[len(w.arena):]
	w.arena = grown
	return text
}

// A normalizer may overwrite text, which is never empty.
type normalizer func(w *Work, text []chars.Char) []chars.Char

// A splitter appends the parts of word, which it may overwrite. No word or part is empty.
type splitter func(w *Work, dst [][]chars.Char, word []chars.Char) [][]chars.Char

// Pipeline is a normalizer and a pre-tokenizer, ready to run.
type Pipeline struct {
	normalizers []normalizer
	splitters   []splitter
	spellsBytes bool    // the last splitter was ByteLevel
	growth      float64 // the most characters that one can turn into
}

// Limits that keep a hostile file from multiplying the work. Real ones stay far below.
const (
	maxSteps  = 32
	maxGrowth = 4096
)

// New builds a pipeline, or names the step that it cannot run exactly.
func New(normalizer, preTokenizer Step) (*Pipeline, error) {
	p := &Pipeline{growth: 1}
	if err := p.addNormalizer(normalizer); err != nil {
		return nil, fmt.Errorf("normalizer: %w", err)
	}
	if err := p.addSplitter(preTokenizer); err != nil {
		return nil, fmt.Errorf("pre_tokenizer: %w", err)
	}
	if len(p.normalizers)+len(p.splitters) > maxSteps || p.growth > maxGrowth {
		return nil, errors.New("the normalizer and pre_tokenizer have too many steps, or lengthen a text too much")
	}
	return p, nil
}

// Normalize rewrites text, in place where it can.
func (p *Pipeline) Normalize(w *Work, text []chars.Char) []chars.Char {
	for _, normalize := range p.normalizers {
		if len(text) > 0 {
			text = normalize(w, text)
		}
	}
	return text
}

// Words cuts a normalized text, which must not be empty. The list is good until the next call.
func (p *Pipeline) Words(w *Work, text []chars.Char) [][]chars.Char {
	w.words = append(w.words[:0], text)
	for _, split := range p.splitters {
		parts := w.spare[:0]
		for _, word := range w.words {
			parts = split(w, parts, word)
		}
		w.words, w.spare = parts, w.words
	}
	return w.words
}

func unsupported(what, name string) error {
	return fmt.Errorf("%s %.120q is not supported", what, name)
}

func isOff(setting *bool) bool { return setting != nil && !*setting }
