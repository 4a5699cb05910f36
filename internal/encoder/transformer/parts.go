package transformer

import (
	"maps"
	"strconv"

	"github.com/tameez/tameez/internal/encoder/transformer/arch"
	"github.com/tameez/tameez/internal/engine/tensor"
	"github.com/tameez/tameez/internal/model"
)

// Parts is a classifier taken apart, to be written in another format. All of it is the caller's to change.
type Parts struct {
	Config *arch.Config
	// Tokenizer holds the files of one that cuts a text where the window ends, and Frame is its ids for an empty text.
	Tokenizer model.Files
	Frame     []int32
	// Out ends in the logits, and Weights is what it scores with, any adapter merged.
	Out     *tensor.Tensor
	Weights tensor.Weights
	// Adapter is nil unless one was trained here.
	Adapter *AdapterParts
}

// AdapterParts is an adapter before it is merged.
type AdapterParts struct {
	// Attach adds it to a graph.
	Attach func(out *tensor.Tensor) *tensor.Tensor
	// Weights holds the base's, unquantised, under all that was trained.
	Weights tensor.Weights
	// Tables lists those with rows for the added tokens, whose ids are Added.
	Tables []*tensor.Param
	Added  []int32
	// ConfigKeys is what OpenPEFT needs in config.json to score as this model does.
	ConfigKeys map[string]string
}

// Quantised reports whether the layers that did not train are held in NF4.
func (s Settings) Quantised() bool { return s.Quantise == quantisedNF4 }

// TakeApart opens what LoadClassifier does, and compiles nothing.
func TakeApart(from Source, s Settings) (*Parts, error) {
	config, err := readHead(from)
	if err != nil {
		return nil, err
	}
	n, err := newNetwork(from, config.Input, s, 0)
	if err != nil {
		return nil, err
	}
	g, err := from.classifier(config, n.vocabulary)
	if err != nil {
		return nil, err
	}
	m, err := newMethod(n.settings, config)
	if err != nil {
		return nil, err
	}
	p := &Parts{Config: config, Out: g.out}
	p.Frame, _ = n.tokenizer.Frame(nil, nil, nil, nil, false)
	if p.Weights, err = from.bind(m, g, n.vocabulary); err != nil {
		return nil, err
	}
	if s.Adapter.Rank > 0 {
		if p.Adapter, err = from.adapterParts(m, g, n.idsOf(s.AddedTokens)); err != nil {
			return nil, err
		}
	}
	p.Tokenizer, err = from.cuttingTokenizer(n.settings.Window)
	return p, err
}

func (from Source) adapterParts(m method, g graph, added addedIDs) (*AdapterParts, error) {
	weights, trained, err := from.unmerged(m, g, added)
	if err != nil {
		return nil, err
	}
	maps.Copy(weights, trained)
	a := &AdapterParts{Attach: m.adapt, Weights: weights, Tables: added.tables(g.out), Added: added}
	if m.Quantised() {
		a.ConfigKeys = map[string]string{quantiseKey: quantisedNF4}
	}
	return a, nil
}

func (from Source) cuttingTokenizer(window int) (model.Files, error) {
	folder, err := from.tokenizerFolder()
	if err != nil {
		return nil, err
	}
	files, err := tokenizerFiles(folder, nil)
	if err != nil {
		return nil, err
	}
	return files, edit(files, "tokenizer_config.json", func(o object) error {
		o["model_max_length"], o["truncation_side"], o["padding_side"] = []byte(strconv.Itoa(window)), encode("right"), encode("right")
		return nil
	})
}
