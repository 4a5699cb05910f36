// Package peft reads and writes the folders in which Hugging Face's PEFT keeps a LoRA adapter of a classifier.
package peft

import (
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/tameez/tameez/internal/engine/lora"
	"github.com/tameez/tameez/internal/engine/tensor"
	"github.com/tameez/tameez/internal/hub/checkpoint"
)

const (
	weightsFile = "adapter_model.safetensors"
	// keyPrefix comes before a weight's name in that file, and baseLayer before the last part of an adapted layer's own.
	keyPrefix, baseLayer = "base_model.model.", ".base_layer."
)

// Adapter is what a folder holds. Weights go by the names of a graph's Params.
type Adapter struct {
	Config
	// Weights holds the pairs of lora, and weights that replace the base's, such as a head or a longer table of embeddings.
	Weights tensor.Weights
	// Shapes tells how many labels and tokens the graph must have, which no setting does.
	Shapes map[string][]int
	// Tokens is for the caller to lay over the weights that Merge gives.
	Tokens Tokens
}

// Read opens an adapter's files by name. If the folder has no ConfigFile, the error is fs.ErrNotExist.
func Read(folder fs.FS) (*Adapter, error) {
	config, ids, err := readConfig(folder)
	if err != nil {
		return nil, err
	}
	saved, err := checkpoint.OpenNamed(folder, weightsFile, "adapter_model.bin")
	if err != nil {
		return nil, fmt.Errorf("the adapter's weights: %s", err.Error()) // not wrapped, as this is an adapter even if they are missing
	}
	a := &Adapter{config, tensor.Weights{}, map[string][]int{}, Tokens{IDs: ids}}
	for _, key := range saved.Names() {
		t, _ := saved.Tensor(key)
		name, isPrefixed := strings.CutPrefix(strings.NewReplacer(tokenWrapper+baseLayer, ".", baseLayer, ".").Replace(key), keyPrefix)
		switch {
		case isLeftover(saved, key):
			continue
		case t.Err() != nil:
			return nil, t.Err()
		case strings.Contains(key, ".lora_embedding_"):
			return nil, fmt.Errorf("the tensor %.200q adapts embeddings, which is not supported; %s", key, mergeRemedy)
		case !isPrefixed || a.Weights[name] != nil:
			return nil, unused(key)
		case !strings.HasSuffix(name, rowsSuffix):
			a.Weights[name], a.Shapes[name] = t, t.Shape()
		default:
			if err := a.Tokens.read(name, t); err != nil {
				return nil, err
			}
		}
	}
	if len(ids) > 0 && a.Tokens.Table == "" {
		return nil, errTokens
	}
	return a, nil
}

// isLeftover reports a key from inside the wrapper of one of modules_to_save. PEFT saves those with
// biases and embeddings, beside the key that it loads.
func isLeftover(saved *checkpoint.Checkpoint, key string) bool {
	return slices.ContainsFunc([]string{".original_module.", ".modules_to_save."}, func(inner string) bool {
		before, after, isInside := strings.Cut(key, inner)
		_, hasOuter := saved.Tensor(before + "." + after)
		return isInside && hasOuter
	})
}

func unused(name string) error {
	return fmt.Errorf("the adapter's tensor %.200q has no place in the model; use the base that it was trained on, or %s", name, mergeRemedy)
}

// Merge is lora.Merge, once each of the adapter's tensors has found a place of its shape in out.
// The base need not have the weights that the adapter replaces.
func (a *Adapter) Merge(out *tensor.Tensor, base tensor.Weights) (tensor.Weights, error) {
	places := map[string][]int{}
	for _, p := range tensor.Params(lora.Attach(out, a.Settings, func(string) bool { return true })) {
		places[p.Name] = p.Shape
	}
	for _, name := range slices.Sorted(maps.Keys(a.Shapes)) {
		if places[name] == nil {
			return nil, unused(name)
		}
		if !slices.Equal(a.Shapes[name], places[name]) {
			return nil, fmt.Errorf("the adapter's tensor %s has the shape %v, but the model calls for %v; use the base and the %s that it was trained with",
				name, a.Shapes[name], places[name], ConfigFile)
		}
	}
	return lora.Merge(out, base, a.Weights, a.Settings)
}
