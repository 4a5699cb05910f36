package arch

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/tameez/tameez/internal/engine/tensor"
	"github.com/tameez/tameez/internal/hub/checkpoint"
)

const classifierSuffix = "ForSequenceClassification"

// ErrNoHead is the error for scoring with a checkpoint that was not trained to label texts.
var ErrNoHead = errors.New("the model has no classification head")

// Bind finds the values of each weight of a graph that c built. A weight named "folder/name" comes
// from that folder's checkpoint. A model with no head is refused before any weights are opened.
func (c *Config) Bind(out *tensor.Tensor, folder fs.FS) (tensor.Weights, error) {
	if !c.HasHead && slices.ContainsFunc(tensor.Params(out), c.inHead) {
		return nil, noHead(c.describe())
	}
	return c.bind(out, folder, c.find)
}

// finder gives a weight its values, from the checkpoint of its folder.
type finder func(*checkpoint.Checkpoint, *tensor.Param) (tensor.Values, error)

func (c *Config) bind(out *tensor.Tensor, folder fs.FS, find finder) (tensor.Weights, error) {
	params := tensor.Params(out)
	main, err := checkpoint.Open(folder)
	if err != nil {
		return nil, err
	}
	if err := c.checkLayers(params, main.Names()); err != nil {
		return nil, err
	}
	weights, checkpoints := tensor.Weights{}, map[string]*checkpoint.Checkpoint{".": main}
	for _, p := range params {
		dir := path.Dir(p.Name)
		if checkpoints[dir] == nil {
			if checkpoints[dir], err = openIn(folder, dir); err != nil {
				return nil, fmt.Errorf("in the folder %s: %w", dir, err)
			}
		}
		if weights[p.Name], err = find(checkpoints[dir], p); err != nil {
			return nil, err
		}
	}
	return weights, checkFilled(out, weights)
}

// checkFilled refuses a layer of nothing but zeros, which is what a broken download leaves in a
// file that was given its full size in advance.
func checkFilled(out *tensor.Tensor, weights tensor.Weights) error {
	for _, t := range tensor.Order(out) {
		var p *tensor.Param
		switch op := t.Op.(type) {
		case tensor.Linear:
			p = op.Weight
		case tensor.Norm:
			p = op.Gain
		}
		if p != nil && allZeros(weights[p.Name], p.Size()) {
			return fmt.Errorf("the tensor %s is all zeros, so the weights are damaged; download or copy them again", p.Name)
		}
	}
	return nil
}

func allZeros(values tensor.Values, size int) bool {
	part := make([]float32, 256)
	for from := 0; from < size; from += len(part) {
		part = part[:min(len(part), size-from)]
		if values.Read(part, from); slices.ContainsFunc(part, func(x float32) bool { return x != 0 }) {
			return false
		}
	}
	return true
}

func openIn(folder fs.FS, dir string) (*checkpoint.Checkpoint, error) {
	inner, err := fs.Sub(folder, dir)
	if err != nil {
		return nil, err
	}
	return checkpoint.Open(inner)
}

func (c *Config) inHead(p *tensor.Param) bool {
	return !strings.HasPrefix(p.Name, string(c.family.base)) && path.Dir(p.Name) == "."
}

func noHead(why string) error {
	return fmt.Errorf("%w: %s; `tameez embed` works on it, but scores need a model fine-tuned to classify texts", ErrNoHead, why)
}

// describe says what a model with no head is.
func (c *Config) describe() string {
	if len(c.classes) == 0 {
		return fmt.Sprintf("config.json does not list %s%s under architectures", c.family.class, classifierSuffix)
	}
	class := c.classes[0]
	for _, kind := range []struct{ suffix, words string }{
		{maskedSuffix, "a masked language model"},
		{"ForPreTraining", "a masked language model"},
		{"ForCausalLM", "a text generator"},
		{"ForConditionalGeneration", "a text generator"},
		{"ForTokenClassification", "a tagger of single tokens"},
		{"ForQuestionAnswering", "a question answerer"},
		{"ForMultipleChoice", "a chooser among answers"},
		{c.family.class + "Model", "a bare encoder"},
	} {
		if strings.HasSuffix(class, kind.suffix) {
			return fmt.Sprintf("it is %s (%.80q)", kind.words, class)
		}
	}
	return fmt.Sprintf("it is a %.80q, not a %s%s", class, c.family.class, classifierSuffix)
}

func (c *Config) find(saved *checkpoint.Checkpoint, p *tensor.Param) (tensor.Values, error) {
	t, name := c.lookUp(saved, p)
	switch {
	case t == nil && c.inHead(p):
		return nil, noHead("its weights lack the tensor " + p.Name)
	case t == nil:
		return nil, fmt.Errorf("the weights lack the tensor %s; use the config.json that was saved with them, or download the model again", p.Name)
	case t.Err() != nil:
		return nil, t.Err()
	case !slices.Equal(t.Shape(), p.Shape):
		return nil, fmt.Errorf("the tensor %s has the shape %v, but config.json calls for %v; use the config that was saved with these weights",
			path.Join(path.Dir(p.Name), name), t.Shape(), p.Shape)
	}
	return t, nil
}

// lookUp gives a weight's tensor, or nil, and the name that it was saved under.
func (c *Config) lookUp(saved *checkpoint.Checkpoint, p *tensor.Param) (*checkpoint.Tensor, string) {
	for _, name := range c.spellings(path.Base(p.Name)) {
		if t, found := saved.Tensor(name); found {
			return t, name
		}
	}
	return nil, ""
}

// spellings lists the names under which a weight may have been saved, the best first.
func (c *Config) spellings(name string) []string {
	names := []string{name}
	for _, old := range [][2]string{{"LayerNorm.weight", "LayerNorm.gamma"}, {"LayerNorm.bias", "LayerNorm.beta"}} {
		if module, found := strings.CutSuffix(name, old[0]); found {
			names = append(names, module+old[1])
		}
	}
	// DeBERTa's own code has other names for the masked-language head.
	if rest, found := strings.CutPrefix(name, "cls.predictions."); found {
		names = append(names, "lm_predictions.lm_head."+strings.TrimPrefix(rest, "transform."))
	}
	// Of tensors that are one and the same, a safetensors file keeps any one.
	switch module := strings.TrimSuffix(c.bare(name), ".weight"); {
	case name == "cls.predictions.bias", name == "lm_head.bias":
		names = append(names, strings.TrimSuffix(name, "bias")+"decoder.bias")
	case module == "shared":
		names = append(names, "model.encoder.embed_tokens.weight", "model.decoder.embed_tokens.weight", "lm_head.weight")
	case module == "encoder.embed_tokens", module == "decoder.embed_tokens":
		names = append(names, "model.shared.weight")
	case c.tied && (module == "embed_tokens" || module == "embeddings.word_embeddings"):
		names = append(names, "lm_head.weight", "lm_head.decoder.weight", "cls.predictions.decoder.weight", "vocab_projector.weight")
	}
	var both []string
	for _, name := range names {
		both = append(both, name, c.bare(name))
	}
	return both
}

// bare is a weight's name in a checkpoint of the encoder alone.
func (c *Config) bare(name string) string { return strings.TrimPrefix(name, string(c.family.base)) }

// checkLayers refuses a checkpoint that has more layers than the graph.
func (c *Config) checkLayers(params []*tensor.Param, saved []string) error {
	depths := map[string]int{}
	for _, p := range params {
		if stack, index, found := layerOf(c.bare(p.Name)); found {
			depths[stack] = max(depths[stack], index+1)
		}
	}
	for _, name := range saved {
		if stack, index, found := layerOf(c.bare(name)); found && depths[stack] > 0 && index >= depths[stack] {
			return fmt.Errorf("the weights have the tensor %.200q, but config.json ends at layer %d; use the config that was saved with them",
				name, depths[stack]-1)
		}
	}
	return nil
}

// layerOf finds the list of layers that a weight belongs to, and its layer's place in it.
func layerOf(name string) (stack string, index int, found bool) {
	parts := strings.Split(name, ".")
	for i, part := range parts {
		if index, err := strconv.Atoi(part); err == nil {
			return strings.Join(parts[:i], "."), index, true
		}
	}
	return "", 0, false
}
