package transformer

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"

	"github.com/tameez/tameez/internal/encoder/transformer/arch"
	"github.com/tameez/tameez/internal/engine/lora"
	"github.com/tameez/tameez/internal/engine/tensor"
	"github.com/tameez/tameez/internal/hub/safetensors"
)

// A checkpoint that was trained here has weightsFile and, if its head is not one of transformers',
// headFile. One with an adapter has neither, but adapterFile with all that was trained.
const weightsFile, headFile, adapterFile = "model.safetensors", "head.safetensors", "adapter.safetensors"

// Head turns the last layer's tokens into so many logits for each text.
type Head func(hidden *tensor.Tensor, outputs int) *tensor.Tensor

// Source is where a model is read from.
type Source struct {
	// Folder is a checkpoint.
	Folder fs.FS
	// Base has the weights that the adapter in Folder goes on, and is otherwise nil.
	Base fs.FS
	// Head is nil for the architecture's own.
	Head Head
	// PEFT is nil unless Folder is an adapter in that library's layout.
	PEFT *PEFT
}

func (from Source) config() (*arch.Config, error) {
	if from.PEFT == nil {
		return arch.ReadConfig(from.Folder)
	}
	config := *from.PEFT.config
	config.Vocab = cmp.Or(from.PEFT.tableRows(), config.Vocab) // an adapter's own table may be shorter than its base's
	return &config, nil
}

// graph is a network, with the part of it that transformers has a class for.
type graph struct{ out, standard *tensor.Tensor }

func (from Source) classifier(config *arch.Config, v vocabulary) (graph, error) {
	if from.Head == nil {
		frame, _ := v.tokenizer.Frame(nil, nil, nil, nil, false)
		out, err := config.Classifier(frame)
		return graph{out, out}, err
	}
	hidden := config.Encoder()
	out := from.Head(hidden, len(config.Labels))
	if config.ModelType == "llama" && out.Rows.Kind == tensor.Picked {
		return graph{}, errors.New("a decoder's first token knows nothing of the rest: choose another neural.head")
	}
	return graph{out, hidden}, nil
}

// bind finds the weights to score with. An adapter is merged into them as they are read.
func (from Source) bind(m method, g graph, v vocabulary) (tensor.Weights, error) {
	if from.PEFT != nil {
		return from.PEFT.bind(g.out, from.Base, v)
	}
	if from.Base == nil {
		weights, err := m.config.Bind(g.standard, from.Folder)
		if err != nil || g.out == g.standard {
			return weights, err
		}
		head, err := from.readTrained(headFile, g.out, func(name string) bool { return weights[name] == nil }, nil)
		maps.Copy(weights, head)
		return weights, err
	}
	base, adapter, err := from.unmerged(m, g, v.idsOf(m.AddedTokens))
	if err != nil {
		return nil, err
	}
	m.quantise(g.out, base, false)
	return lora.Merge(g.out, base, adapter, m.Adapter.LoRA())
}

// unmerged gives the weights of the base, with the added tokens' rows, and those that were trained on it.
func (from Source) unmerged(m method, g graph, added addedIDs) (base, adapter tensor.Weights, err error) {
	if base, _, err = m.config.BindTraining(g.standard, from.Base, 0); err != nil {
		return nil, nil, fmt.Errorf("its base: %w", err)
	}
	if adapter, err = from.readTrained(adapterFile, m.adapt(g.out), m.trains, added); err != nil {
		return nil, nil, err
	}
	added.patch(g.out, base, adapter)
	return base, adapter, nil
}

// patch lays the saved rows of the added tokens over their tables.
func (ids addedIDs) patch(out *tensor.Tensor, weights, saved tensor.Weights) {
	for _, table := range ids.tables(out) {
		if rows, ok := saved[ids.rowsOf(table).Name].(tensor.Floats); ok {
			weights[table.Name] = patched{weights[table.Name], ids, rows}
		}
	}
}

// trainedParams lists the wanted weights of a graph, and the rows of the added tokens.
func trainedParams(out *tensor.Tensor, wanted func(name string) bool, added addedIDs) (params []*tensor.Param) {
	for _, p := range tensor.Params(out) {
		if wanted(p.Name) {
			params = append(params, p)
		}
	}
	for _, table := range added.tables(out) {
		params = append(params, added.rowsOf(table))
	}
	return params
}

// readTrained reads a file's trainedParams. With an error it still gives all that are there in the right shape.
func (from Source) readTrained(name string, out *tensor.Tensor, wanted func(string) bool, added addedIDs) (tensor.Weights, error) {
	data, err := fs.ReadFile(from.Folder, name)
	if err != nil {
		return nil, err
	}
	file, err := safetensors.Parse(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	weights := tensor.Weights{}
	for _, p := range trainedParams(out, wanted, added) {
		if values, missing := safetensors.Take[float32](file, p.Name, p.Shape...); missing == nil {
			weights[p.Name] = tensor.Floats(values)
		} else if err == nil {
			err = fmt.Errorf("%s: %w", name, missing)
		}
	}
	return weights, err
}
