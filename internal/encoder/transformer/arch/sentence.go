package arch

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"
	"unicode"

	"github.com/tameez/tameez/internal/engine/nn"
	"github.com/tameez/tameez/internal/engine/tensor"
)

const (
	modulesFile = "modules.json"
	maxModules  = 64
)

// Sentence is how sentence-transformers makes one vector from a model's hidden states.
type Sentence struct {
	// MaxTokens is the length at which a text is cut, or 0 if that is left to the tokenizer.
	MaxTokens int
	// Lowercase says that a text, with its prompt, is lower-cased before it is tokenized.
	Lowercase bool
	// Prompt goes before every text.
	Prompt string

	poolings []pooling
	steps    []step
}

// pooling makes a row for each text, and a step changes such rows.
type (
	pooling func(*tensor.Tensor) *tensor.Tensor
	step    func(*tensor.Tensor) (*tensor.Tensor, error)
)

// module is an entry of modules.json.
type module struct{ Type, Path string }

// class is the module's name within sentence-transformers, whose packages have moved between versions.
func (m module) class() string {
	if !strings.HasPrefix(m.Type, "sentence_transformers.") {
		return ""
	}
	return path.Ext(m.Type)[1:]
}

// ReadSentence reads the files of sentence-transformers. A model without them gets mean pooling.
func ReadSentence(folder fs.FS) (*Sentence, error) {
	plain := &Sentence{poolings: []pooling{pool(tensor.Mean)}}
	var modules []module
	if err := readJSON(folder, modulesFile, &modules); errors.Is(err, fs.ErrNotExist) {
		return plain, nil
	} else if err != nil {
		return nil, err
	}
	general, err := readOptionalSettings(folder, "config_sentence_transformers.json")
	if err != nil {
		return nil, err
	}
	if get(general, "model_type", "") == "CrossEncoder" { // its modules make scores, not vectors
		return plain, nil
	}
	if err := checkModules(modules); err != nil {
		return nil, err
	}
	sentence := &Sentence{}
	if name := get(general, "default_prompt_name", ""); name != "" {
		prompt, found := get[map[string]string](general, "prompts", nil)[name]
		general.check(found, "the default prompt %.60q is not among the prompts", name)
		sentence.Prompt = prompt
	}
	general.without("truncate_dim", "shortened vectors are not supported; remove the setting")
	if general.err != nil {
		return nil, general.err
	}
	for _, m := range modules {
		if err := sentence.add(folder, m); err != nil {
			return nil, err
		}
	}
	return sentence, nil
}

func checkModules(modules []module) error {
	const supported = "use a model with a Transformer in its main folder, then Pooling, then only Dense and Normalize"
	for i, m := range modules {
		class := m.class()
		fits := i == 0 && class == "Transformer" && path.Clean(m.Path) == "." ||
			i == 1 && class == "Pooling" || i > 1 && (class == "Dense" || class == "Normalize")
		if !fits {
			return fmt.Errorf("%s: module %d, %.120q, is not supported there; %s", modulesFile, i, m.Type, supported)
		}
		odd := func(r rune) bool { return !unicode.IsPrint(r) }
		if i > 0 && (!fs.ValidPath(m.Path) || m.Path == "." || strings.ContainsFunc(m.Path, odd)) {
			return fmt.Errorf("%s: %.120q is not a folder inside the model's; correct the file or download it again", modulesFile, m.Path)
		}
	}
	if len(modules) < 2 || len(modules) > maxModules {
		return fmt.Errorf("%s lists %d modules; %s", modulesFile, len(modules), supported)
	}
	return nil
}

func (sentence *Sentence) add(folder fs.FS, m module) error {
	file, open, read := path.Join(m.Path, "config.json"), readSettings, sentence.readPooling
	switch m.class() {
	case "Transformer":
		file, open, read = "sentence_bert_config.json", readOptionalSettings, sentence.readTransformer
	case "Dense":
		read = sentence.readDense
	case "Normalize":
		open, read = readOptionalSettings, sentence.readNormalize
	}
	s, err := open(folder, file)
	if err != nil {
		return err
	}
	only(s, "module_input_name", "sentence_embedding")
	read(s)
	return s.err
}

func (sentence *Sentence) readTransformer(s *settings) {
	only(s, "transformer_task", "feature-extraction")
	for _, key := range []string{"processing_kwargs", "config_args", "config_kwargs"} {
		s.without(key, "settings that override the model's own are not supported; use another model")
	}
	if _, chats := get[map[string]struct{}](s, "modality_config", nil)["message"]; chats {
		s.fail("the model puts texts in a chat template, which is not supported; use another model")
	}
	sentence.MaxTokens = between(s, "max_seq_length", 0, 0, maxRows)
	sentence.Lowercase = get(s, "do_lower_case", false)
}

func pool(how tensor.Pooling) pooling {
	return func(x *tensor.Tensor) *tensor.Tensor { return x.Pool(how) }
}
func pick(at int) pooling { return func(x *tensor.Tensor) *tensor.Tensor { return x.Pick(at) } }

func (sentence *Sentence) readPooling(s *settings) {
	if sentence.Prompt != "" {
		only(s, "include_prompt", true)
	}
	known := map[string]pooling{
		"cls": pick(0), "lasttoken": pick(-1),
		"max": pool(tensor.Max), "mean": pool(tensor.Mean), "mean_sqrt_len_tokens": pool(tensor.RootMean),
	}
	modes := poolingModes(s)
	s.check(len(modes) <= len(known), "pooling_mode lists %d modes", len(modes))
	for _, mode := range modes {
		sentence.poolings = append(sentence.poolings, choose(s, "pooling_mode", mode, known))
	}
}

// poolingModes reads the list of modes, or the switch that older versions had for each.
func poolingModes(s *settings) []string {
	modes := get[list[string]](s, "pooling_mode", nil)
	if len(modes) > 0 {
		return modes
	}
	for _, old := range [][2]string{
		{"cls_token", "cls"}, {"max_tokens", "max"}, {"mean_tokens", "mean"},
		{"mean_sqrt_len_tokens", "mean_sqrt_len_tokens"}, {"weightedmean_tokens", "weightedmean"}, {"lasttoken", "lasttoken"},
	} {
		if get(s, "pooling_mode_"+old[0], false) {
			modes = append(modes, old[1])
		}
	}
	if len(modes) == 0 {
		return []string{"mean"}
	}
	return modes
}

func (sentence *Sentence) readDense(s *settings) {
	const activations = "torch.nn.modules.activation."
	only(s, "module_output_name", "sentence_embedding")
	only(s, "use_residual", false)
	inputs, outputs := s.size("in_features", 0, maxRows), s.size("out_features", 0, maxWidth)
	biased := get(s, "bias", true)
	functions := choose(s, "activation_function", get(s, "activation_function", activations+"Tanh"), map[string][]tensor.Activation{
		"torch.nn.modules.linear.Identity": nil,
		activations + "Tanh":               {tensor.Tanh},
		activations + "ReLU":               {tensor.ReLU},
		activations + "GELU":               {tensor.GELU},
		activations + "SiLU":               {tensor.SiLU},
	})
	sentence.steps = append(sentence.steps, func(x *tensor.Tensor) (*tensor.Tensor, error) {
		if x.Width != inputs {
			return nil, fmt.Errorf("%s: in_features is %d, but its input has %d values; correct the file or download it again", s.file, inputs, x.Width)
		}
		x = nn.Scope(path.Dir(s.file)+"/").Project("linear", x, outputs, biased)
		for _, f := range functions {
			x = x.Activate(f)
		}
		return x, nil
	})
}

func (sentence *Sentence) readNormalize(s *settings) {
	only(s, "module_output_name", "sentence_embedding")
	sentence.steps = append(sentence.steps, func(x *tensor.Tensor) (*tensor.Tensor, error) { return nn.UnitLength(x), nil })
}

// Embedder gives a vector for each text.
func (c *Config) Embedder(sentence *Sentence) (*tensor.Tensor, error) {
	hidden := c.Encoder()
	x := sentence.poolings[0](hidden)
	for _, pooling := range sentence.poolings[1:] {
		x = x.Concat(pooling(hidden))
	}
	for _, step := range sentence.steps {
		var err error
		if x, err = step(x); err != nil {
			return nil, err
		}
	}
	return x, nil
}
