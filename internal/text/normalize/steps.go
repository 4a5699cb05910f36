package normalize

import (
	"fmt"
	"slices"
	"strings"
)

// Action says what a step does with the thing that it finds.
type Action string

// The actions. Each field of [Steps] names those that it takes.
const (
	Keep        Action = "keep"
	Drop        Action = "drop"
	Placeholder Action = "token"
	Split       Action = "split"
	Decode      Action = "decode"
)

// Steps switches the text steps of a recipe.
type Steps struct {
	// URLs, Mentions and Numbers take keep, drop or token (<URL>, <USER>, <NUM>).
	URLs     Action `yaml:"urls" json:"urls"`
	Mentions Action `yaml:"mentions" json:"mentions"`
	Numbers  Action `yaml:"numbers" json:"numbers"`
	// Hashtags takes keep, drop or split (#GoHome becomes "go home").
	Hashtags Action `yaml:"hashtags" json:"hashtags"`
	// Emoji and Punctuation take keep or drop.
	Emoji       Action `yaml:"emoji" json:"emoji"`
	Punctuation Action `yaml:"punctuation" json:"punctuation"`
	// HTMLEntities takes keep, drop or decode.
	HTMLEntities Action `yaml:"html_entities" json:"html_entities"`
	// NFC composes letters and their marks, and Malayalam chillus, in one way.
	NFC       bool `yaml:"nfc" json:"nfc"`
	Lowercase bool `yaml:"lowercase" json:"lowercase"`
	// MaxRepeat cuts a run of one character to this length. 0 leaves runs alone.
	MaxRepeat int `yaml:"max_repeat" json:"max_repeat"`
	// Fold removes invisible characters, and makes fancy and look-alike letters plain.
	Fold bool `yaml:"fold" json:"fold"`
	// Undisguise undoes leet, masks, spaced or dotted letters and misspelt terms.
	Undisguise bool `yaml:"undisguise" json:"undisguise"`
	// Transliterate writes words of Indic scripts in Latin letters.
	Transliterate bool `yaml:"transliterate" json:"transliterate"`
	// LanguageTag puts a tag such as <ta> in front. The tag depends on the whole
	// comment, so [Normalizer.Normalize] adds it and [Normalizer.AppendTokens] does not.
	LanguageTag bool `yaml:"language_tag" json:"language_tag"`
}

// DefaultSteps returns the steps that suit an n-gram classifier.
func DefaultSteps() Steps {
	return Steps{
		URLs: Placeholder, Mentions: Placeholder, Numbers: Keep, Hashtags: Split,
		Emoji: Keep, Punctuation: Keep, HTMLEntities: Decode,
		NFC: true, Lowercase: true, MaxRepeat: 2, Fold: true, Undisguise: true,
	}
}

// Validate names the first switch that holds a value it does not take.
func (s Steps) Validate() error {
	for _, step := range []struct {
		name  string
		value Action
		takes []string
	}{
		{"urls", s.URLs, []string{"keep", "token", "drop"}},
		{"mentions", s.Mentions, []string{"keep", "token", "drop"}},
		{"numbers", s.Numbers, []string{"keep", "token", "drop"}},
		{"hashtags", s.Hashtags, []string{"keep", "split", "drop"}},
		{"emoji", s.Emoji, []string{"keep", "drop"}},
		{"punctuation", s.Punctuation, []string{"keep", "drop"}},
		{"html_entities", s.HTMLEntities, []string{"keep", "decode", "drop"}},
	} {
		if !slices.Contains(step.takes, string(step.value)) {
			return fmt.Errorf("text step %s is %q: use one of %s", step.name, step.value, strings.Join(step.takes, ", "))
		}
	}
	if s.MaxRepeat < 0 {
		return fmt.Errorf("text step max_repeat is %d: use 1 or more, or 0 to leave repeats alone", s.MaxRepeat)
	}
	return nil
}
