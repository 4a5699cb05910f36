package transformer

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tameez/tameez/internal/engine/cpu"
)

// LongText says what becomes of a text that does not fit in one window.
type LongText string

// The ways with a long text.
const (
	// Windows reads all of it, in windows that overlap.
	Windows LongText = "windows"
	// Cut reads its first window only.
	Cut LongText = "cut"
)

// Settings is the transformer section of a recipe.
type Settings struct {
	// Checkpoint is an id on the hub or the name of a folder, and Commit the revision on the hub.
	Checkpoint string `yaml:"checkpoint" json:"checkpoint"`
	Commit     string `yaml:"commit" json:"commit,omitempty"`

	Precision cpu.Precision `yaml:"precision" json:"precision"`
	LongText  LongText      `yaml:"long_text" json:"long_text"`
	// Window is the most tokens that are read at once, special ones included. Zero leaves it to the checkpoint.
	Window int `yaml:"window" json:"window"`
	// Harms lists the labels that take their highest score over a text's windows. The others take the mean.
	Harms []string `yaml:"harms" json:"harms,omitempty"`

	// The rest is for a checkpoint that is trained here.

	// Covers, if above zero, shortens the window to what holds that share of the training rows.
	Covers float64 `yaml:"covers" json:"covers,omitempty"`
	// AskedWindow records the window from before that.
	AskedWindow int `yaml:"asked_window" json:"asked_window,omitempty"`
	// Pairs records that it learnt from comments with context.
	Pairs bool `yaml:"pairs" json:"pairs,omitempty"`
	// AddedTokens are kept whole and get embeddings, which train under any method unless FreezeAdded.
	AddedTokens []string `yaml:"added_tokens" json:"added_tokens,omitempty"`
	FreezeAdded bool     `yaml:"freeze_added" json:"freeze_added,omitempty"`
	// Dropout replaces the checkpoint's own rates.
	Dropout *float32 `yaml:"dropout" json:"dropout,omitempty"`
	// FrozenLayers is a number, half or all: so many of the lowest layers do not train, and then neither do the embeddings.
	FrozenLayers string  `yaml:"frozen_layers" json:"frozen_layers,omitempty"`
	Adapter      Adapter `yaml:"adapter" json:"adapter,omitzero"`
	// Quantise is none, or nf4 for the layers' matrices that do not train.
	Quantise string `yaml:"quantise" json:"quantise,omitempty"`
}

const (
	// minRoom is the fewest tokens that a text and its context can share, and minWindow adds the usual special ones.
	minRoom, minWindow = 4, 8
	// longestUsualWindow caps what a checkpoint may ask for, as attention grows with the square of it.
	longestUsualWindow = 1024
)

// Validate names a setting that cannot work.
func (s Settings) Validate() error {
	switch {
	case s.Precision != "" && !slices.Contains(cpu.Precisions, s.Precision):
		return fmt.Errorf("the precision is %q, and must be one of %q", s.Precision, cpu.Precisions)
	case s.LongText != "" && s.LongText != Windows && s.LongText != Cut:
		return fmt.Errorf("the way with long text is %q, and must be %s or %s", s.LongText, Windows, Cut)
	case s.Window != 0 && s.Window < minWindow:
		return fmt.Errorf("the window is %d tokens, and must be at least %d", s.Window, minWindow)
	}
	return s.validateMethod()
}

// settle fills in the defaults, for a checkpoint that can read most tokens at once and was made for usual.
func (s Settings) settle(most, usual int) (Settings, error) {
	s.Precision, s.LongText = cmp.Or(s.Precision, cpu.Int8), cmp.Or(s.LongText, Windows)
	if s.Window = cmp.Or(s.Window, min(cmp.Or(usual, most), most, longestUsualWindow)); s.Window > most {
		return s, fmt.Errorf("it reads at most %d tokens at once, so the window cannot be %d", most, s.Window)
	}
	return s, s.Validate()
}
