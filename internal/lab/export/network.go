package export

import (
	"encoding/json"
	"slices"

	"github.com/tameez/tameez/internal/catalog"
	"github.com/tameez/tameez/internal/classifier/neural"
	"github.com/tameez/tameez/internal/encoder/transformer/arch"
	"github.com/tameez/tameez/internal/engine/tensor"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/train"
)

const configFile, weightsFile = "config.json", "model.safetensors"

// network is a model whose graph and weights are being brought into the terms of transformers.
type network struct {
	catalog.Parts
	head neural.Head
	// keys replaces some of those in config.json.
	keys map[string]any
	// rest is the calibration that the logits still need.
	rest train.Calibration
}

func newNetwork(parts catalog.Parts) *network {
	n := &network{Parts: parts, head: neural.Own, keys: map[string]any{}}
	if parts.Recipe.Neural != nil {
		n.head = parts.Recipe.Neural.Head
	}
	return n
}

// foldFirst puts the head "first" into that of an architecture whose own differs only by a
// wider hidden layer, as units with zero weights add nothing.
func (n *network) foldFirst() error {
	own, err := n.Config.Classifier(n.Frame)
	if err != nil {
		return err
	}
	const layers = 4 // the weights and biases of two
	from, to := tensor.Params(n.Out), tensor.Params(own)
	from, to = from[len(from)-layers:], to[len(to)-layers:]
	if from[0].Shape[0] > to[0].Shape[0] {
		return nil
	}
	for i, p := range from {
		values, padded := n.Weights.All(p), make(tensor.Floats, to[i].Size())
		width, wider := p.Size()/p.Shape[0], to[i].Size()/to[i].Shape[0]
		for row := range p.Shape[0] {
			copy(padded[row*wider:], values[row*width:][:width])
		}
		n.Weights[to[i].Name] = padded
	}
	n.Out, n.head = own, neural.Own
	n.Config, err = n.Config.With(arch.Changes{Labels: n.Config.Labels, ProblemType: n.Config.ProblemType}) // it was saved as an encoder
	return err
}

// calibrate folds the straight part of the calibration into the last layer. One logit for two classes
// becomes two, of which one is zero: a pipeline would otherwise name the same class for every text.
func (n *network) calibrate() (err error) {
	last, old, changes := n.Out.Op.(tensor.Linear), n.Config.Labels, arch.Changes{}
	if len(old) == 1 {
		changes = arch.Changes{Labels: []string{n.Labels[1], n.Labels[0]}, ProblemType: arch.SingleLabel}
	}
	if n.Config, err = n.Config.With(changes); err != nil {
		return err
	}
	if n.slopesDiffer() {
		n.rest = n.Calibration
		return nil
	}
	labels, width := n.Config.Labels, last.Weight.Shape[1]
	weights, biases := make(tensor.Floats, len(labels)*width), make(tensor.Floats, len(labels))
	n.rest = make(train.Calibration, len(n.Calibration))
	for row, label := range labels {
		output := slices.Index(n.Labels, label)
		scaling := n.Calibration[min(output, len(n.Calibration)-1)] // two classes share one
		if from := slices.Index(old, label); from >= 0 {
			readScaled(weights[row*width:][:width], n.Weights[last.Weight.Name], from*width, scaling.Slope)
			if last.Bias != nil {
				readScaled(biases[row:][:1], n.Weights[last.Bias.Name], from, scaling.Slope)
			}
		}
		if output < len(n.rest) {
			n.rest[output] = train.Scaling{Slope: 1, Intercept: scaling.Intercept, Bends: scaling.Bends, Shift: scaling.Shift}
			if last.Bias != nil { // Llama's head has none
				biases[row] += float32(scaling.Intercept + scaling.Shift)
				n.rest[output].Intercept = -scaling.Shift
			}
		}
	}
	n.Weights[last.Weight.Name], last.Weight.Shape[0] = weights, len(labels)
	if last.Bias != nil {
		n.Weights[last.Bias.Name], last.Bias.Shape[0] = biases, len(labels)
	}
	return nil
}

// slopesDiffer reports a calibration of which nothing can be folded: that of many classes works on
// log-probabilities, whose shared term drops out only if it is scaled alike for all.
func (n *network) slopesDiffer() bool {
	return n.Kind == model.ManyClasses && slices.ContainsFunc(n.Calibration, func(s train.Scaling) bool { return s.Slope != n.Calibration[0].Slope })
}

func readScaled(dst []float32, values tensor.Values, from int, by float64) {
	values.Read(dst, from)
	for i := range dst {
		dst[i] *= float32(by)
	}
}

// plan calibrates the network, and starts an export with its tokenizer and config.
func (n *network) plan() (*plan, error) {
	if err := n.calibrate(); err != nil {
		return nil, err
	}
	config, err := n.configWith(n.keys)
	files := n.Tokenizer
	files[configFile] = config
	return &plan{network: n, files: files, large: map[string]stream{}}, err
}

func (n *network) configWith(keys map[string]any) ([]byte, error) {
	var config map[string]json.RawMessage
	err := json.Unmarshal(n.Config.JSON(), &config)
	for key, value := range keys {
		if err == nil {
			config[key], err = json.Marshal(value)
		}
	}
	if err != nil {
		return nil, err
	}
	return json.MarshalIndent(config, "", "  ")
}
