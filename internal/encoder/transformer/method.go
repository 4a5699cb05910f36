package transformer

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tameez/tameez/internal/encoder/transformer/arch"
	"github.com/tameez/tameez/internal/engine/lora"
	"github.com/tameez/tameez/internal/engine/tensor"
)

// Adapter is the settings of LoRA. A rank of zero means none.
type Adapter struct {
	Rank    int     `yaml:"rank" json:"rank"`
	Alpha   float64 `yaml:"alpha" json:"alpha"`
	Dropout float32 `yaml:"dropout" json:"dropout"`
	// Targets lists the roles of the layers to adapt, or is "all".
	Targets []arch.Role `yaml:"targets" json:"targets"`
}

const all, half, unquantised, quantisedNF4 = "all", "half", "none", "nf4"

// LoRA gives the settings in the engine's terms.
func (a Adapter) LoRA() lora.Settings {
	return lora.Settings{Rank: a.Rank, Alpha: a.Alpha, Dropout: a.Dropout}
}

func (s Settings) validateMethod() error {
	const highestRank = 1024
	targets, a := []arch.Role{all, arch.Query, arch.Key, arch.Value, arch.AttentionOutput, arch.FeedForward}, s.Adapter
	frozen, err := s.frozen(2)
	switch {
	case err != nil:
		return err
	case s.Covers < 0 || !(s.Covers <= 1):
		return errors.New("covers must be a share of the rows, from 0 to 1")
	case s.Dropout != nil && !(*s.Dropout >= 0 && *s.Dropout < 1):
		return errors.New("dropout must be from 0 to below 1")
	case a.Rank < 0 || a.Rank > highestRank:
		return fmt.Errorf("adapter.rank must be from 0, for no adapter, to %d", highestRank)
	case a.Rank > 0 && !(a.Alpha > 0 && a.Alpha < 1e6 && a.Dropout >= 0 && a.Dropout < 1):
		return errors.New("adapter.alpha must be above 0, and adapter.dropout from 0 to below 1")
	case a.Rank > 0 && (len(a.Targets) == 0 || slices.ContainsFunc(a.Targets, func(r arch.Role) bool { return !slices.Contains(targets, r) })):
		return fmt.Errorf("adapter.targets must list some of %s", targets)
	case !slices.Contains([]string{"", unquantised, quantisedNF4}, s.Quantise):
		return fmt.Errorf("quantise is %q, and must be %s or %s", s.Quantise, unquantised, quantisedNF4)
	case s.Quantise == quantisedNF4 && a.Rank == 0 && frozen == 0:
		return errors.New("only layers that do not train can be quantised: set adapter.rank or frozen_layers too")
	case slices.ContainsFunc(s.AddedTokens, func(token string) bool { return token == "" || strings.TrimSpace(token) != token }):
		return errors.New("an added token cannot be empty, or begin or end with a space")
	}
	return nil
}

// frozen counts the frozen ones of so many layers.
func (s Settings) frozen(layers int) (int, error) {
	switch s.FrozenLayers {
	case "":
		return 0, nil
	case half:
		return (layers + 1) / 2, nil
	case all:
		return layers, nil
	}
	n, err := strconv.Atoi(s.FrozenLayers)
	if err != nil || n < 0 {
		return 0, fmt.Errorf("frozen_layers is %q, and must be a number of layers, %s or %s", s.FrozenLayers, half, all)
	}
	return n, nil
}

// method is what the settings do to each weight of one model.
type method struct {
	Settings
	config       *arch.Config
	frozenLayers int
}

func newMethod(s Settings, config *arch.Config) (method, error) {
	frozen, err := s.frozen(config.Layers())
	switch {
	case frozen > config.Layers():
		err = fmt.Errorf("transformer.frozen_layers cannot be %d, as it has only %d", frozen, config.Layers())
	case frozen == config.Layers() && s.Adapter.Rank > 0:
		err = errors.New("every layer is frozen, which leaves none for the adapter: lower transformer.frozen_layers")
	}
	return method{s, config, frozen}, err
}

// whole reports whether every weight trains.
func (m method) whole() bool { return m.Adapter.Rank == 0 && m.frozenLayers == 0 }

func (m method) trains(name string) bool {
	if m.whole() || lora.IsAdapter(name) || strings.HasSuffix(name, shiftSuffix) {
		return true
	}
	place := m.config.Place(name)
	return place.Part == arch.Head || m.Adapter.Rank == 0 && place.Part == arch.Layer && place.Layer >= m.frozenLayers
}

// adapt attaches the adapters, if there are any.
func (m method) adapt(out *tensor.Tensor) *tensor.Tensor {
	return lora.Attach(out, m.Adapter.LoRA(), func(name string) bool {
		place, targets := m.config.Place(name), m.Adapter.Targets
		return m.Adapter.Rank > 0 && place.Role != "" && place.Layer >= m.frozenLayers &&
			(slices.Contains(targets, place.Role) || slices.Contains(targets, all))
	})
}

// quantise puts each layer's matrices in NF4 unless they train. With keep they stay in memory.
func (m method) quantise(out *tensor.Tensor, weights tensor.Weights, keep bool) {
	for _, p := range tensor.Params(out) {
		if m.Quantised() && m.config.Place(p.Name).Role != "" && !m.trains(p.Name) {
			weights[p.Name] = &quantised{source: weights[p.Name], size: p.Size(), keep: keep}
		}
	}
}
