package peft

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tameez/tameez/internal/engine/lora"
	"github.com/tameez/tameez/internal/engine/tensor"
	"github.com/tameez/tameez/internal/hub/safetensors"
)

// usualHeads are the modules that PEFT takes whole from every classifier's adapter, and never adapts.
var usualHeads = []string{"classifier", "pre_classifier", "score"}

// Files gives a folder that PEFT loads over the base's ForSequenceClassification class. out is that
// class's graph with adapters attached, and weights holds all its weights. Beside the adapters and
// the usual heads, the folder gets each layer that has a weight that differs from the base checkpoint's,
// and the rows of any tokens.
func (c Config) Files(out *tensor.Tensor, weights tensor.Weights, differs func(name string) bool, tokens Tokens) (map[string][]byte, error) {
	targets, whole, keys := map[string]bool{}, map[string]bool{}, map[string]*tensor.Param{}
	for _, p := range tensor.Params(out) {
		if lora.IsAdapter(p.Name) {
			targets[moduleOf(moduleOf(p.Name))], keys[p.Name] = true, p
		}
	}
	if len(targets) == 0 {
		return nil, errors.New("the model has no adapters; export it whole")
	}
	for _, t := range tensor.Order(out) {
		layer := t.Params()
		if len(layer) == 0 || lora.IsAdapter(layer[0].Name) {
			continue
		}
		module := moduleOf(layer[0].Name)
		top, _, _ := strings.Cut(module, ".")
		inner := "."
		switch isHead := slices.Contains(usualHeads, top); {
		case isHead && targets[module]:
			return nil, fmt.Errorf("PEFT cannot load an adapter on the head's layer %s; export the model whole", module)
		case isHead:
			whole[top] = true
		case !slices.ContainsFunc(layer, func(p *tensor.Param) bool { return differs(p.Name) }):
			continue
		case targets[module]:
			inner = baseLayer
		case len(t.In) > 0: // PEFT would copy a table of modules_to_save, and so untie BART's
			whole[module] = true
		}
		for _, p := range layer {
			keys[module+inner+p.Name[len(module)+1:]] = p
		}
	}
	var file safetensors.File
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		safetensors.Put(&file, keyPrefix+key, weights.All(keys[key]), keys[key].Shape...)
	}
	if tokens.Table != "" {
		safetensors.Put(&file, keyPrefix+moduleOf(tokens.Table)+rowsSuffix, []float32(tokens.Rows), len(tokens.IDs), len(tokens.Rows)/len(tokens.IDs))
	}
	config, err := c.encode(slices.Sorted(maps.Keys(targets)), slices.Sorted(maps.Keys(whole)), tokens)
	return map[string][]byte{ConfigFile: config, weightsFile: file.Bytes()}, err
}

// moduleOf drops the last part of a name.
func moduleOf(name string) string { return name[:max(strings.LastIndexByte(name, '.'), 0)] }
