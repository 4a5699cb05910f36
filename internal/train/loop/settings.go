package loop

import (
	"fmt"
	"slices"
	"time"

	"github.com/tameez/tameez/internal/engine/cpu"
	"github.com/tameez/tameez/internal/engine/optim"
)

// Settings is the part of a recipe's train section that the loop reads.
type Settings struct {
	Optimiser optim.Kind `yaml:"optimiser" json:"optimiser,omitempty"`
	Rate      float64    `yaml:"rate" json:"rate,omitempty"`
	// Momentum is SGD's, and Adam's first beta.
	Momentum float64 `yaml:"momentum" json:"momentum,omitempty"`
	Decay    float64 `yaml:"decay" json:"decay,omitempty"`
	Clip     float64 `yaml:"clip" json:"clip,omitempty"`
	// Batch is the rows of a step. Memory does not grow with it.
	Batch int `yaml:"batch" json:"batch,omitempty"`
	// Epochs may be zero, for a baseline of the weights as they start.
	Epochs int `yaml:"epochs" json:"epochs,omitempty"`

	Schedule optim.Schedule `yaml:"schedule" json:"schedule,omitempty"`
	// WarmUp is a share of the run.
	WarmUp float64 `yaml:"warm_up" json:"warm_up,omitempty"`
	// Without a gain for CutAfter epochs, the plateau schedule divides the rate by CutBy.
	CutAfter float64 `yaml:"cut_after" json:"cut_after,omitempty"`
	CutBy    float64 `yaml:"cut_by" json:"cut_by,omitempty"`
	// Patience, if above zero, is the epochs without a gain that end the run.
	Patience float64 `yaml:"patience" json:"patience,omitempty"`
	// Checks is how often an epoch is validated. Zero is as often as costs little.
	Checks int `yaml:"checks" json:"checks,omitempty"`

	// MaxTime, if above zero, is the time for the whole job.
	MaxTime Duration `yaml:"max_time" json:"max_time,omitempty"`
	// SaveEvery is the most work that a killed run loses.
	SaveEvery Duration `yaml:"save_every" json:"save_every,omitempty"`
	// Precision is what training multiplies in. By default the processor decides.
	Precision cpu.Precision `yaml:"precision" json:"precision,omitempty"`
}

// Validate names a setting that cannot work.
func (s Settings) Validate() error {
	optimisers := []optim.Kind{optim.AdamW, optim.Adam, optim.SGD}
	within := func(value, least, below float64) bool { return value >= least && value < below }
	const huge = 1e9
	for _, rule := range []struct {
		holds     bool
		key, must string
	}{
		{slices.Contains(optimisers, s.Optimiser), "optimiser", fmt.Sprintf("one of %s", optimisers)},
		{s.Rate > 0 && s.Rate < huge, "rate", "above 0, such as 2e-5"},
		{within(s.Momentum, 0, 1), "momentum", "from 0 to below 1"},
		{within(s.Decay, 0, huge), "decay", "0 or more"},
		{within(s.Clip, 0, huge), "clip", "0 or more"},
		{s.Batch >= 1, "batch", "1 or more"},
		{within(float64(s.Epochs), 0, 1e6), "epochs", "from 0 to below a million"},
		{slices.Contains(optim.Schedules, s.Schedule), "schedule", fmt.Sprintf("one of %s", optim.Schedules)},
		{within(s.WarmUp, 0, 1), "warm_up", "a share of the run, from 0 to below 1"},
		{s.Schedule != optim.Plateau || s.CutAfter > 0 && s.CutAfter < huge, "cut_after", "above 0 epochs"},
		{s.Schedule != optim.Plateau || within(s.CutBy, 1, huge), "cut_by", "1 or more"},
		{within(s.Patience, 0, huge), "patience", "0 or more epochs"},
		{s.Checks >= 0, "checks", "0 or more"},
		{s.MaxTime >= 0, "max_time", "0 or more"},
		{s.SaveEvery > 0, "save_every", "above 0, such as 2m"},
		{slices.Contains([]cpu.Precision{"", cpu.BFloat16, cpu.Float32}, s.Precision), "precision", "bfloat16 or float32"},
	} {
		if !rule.holds {
			return fmt.Errorf("train.%s must be %s", rule.key, rule.must)
		}
	}
	return nil
}

// optimiser has PyTorch's defaults for what is no setting.
func (s Settings) optimiser() optim.Optimiser {
	return optim.Optimiser{Kind: s.Optimiser, Beta1: s.Momentum, Beta2: 0.999, Epsilon: 1e-8, Decay: s.Decay, Clip: s.Clip}
}

// Duration is a length of time that is written as 90s, 20m or 1h30m.
type Duration time.Duration

// MarshalText implements encoding.TextMarshaler.
func (d Duration) MarshalText() ([]byte, error) { return []byte(time.Duration(d).String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (d *Duration) UnmarshalText(text []byte) error {
	parsed, err := time.ParseDuration(string(text))
	*d = Duration(parsed)
	return err
}
