// Package arch builds the graphs of Hugging Face's transformer architectures from their config
// files, and finds their weights in a checkpoint. Weights bear the names that transformers gives
// them in the architecture's ForSequenceClassification class.
package arch

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tameez/tameez/internal/engine/nn"
	"github.com/tameez/tameez/internal/engine/tensor"
)

// family is a model_type.
type family struct {
	modelType string
	// class starts the names of its classes in transformers.
	class string
	// base starts the names of the weights below the head.
	base nn.Scope
	// labels is how many there are if the config does not say.
	labels int
	read   func(s *settings, base nn.Scope) network
}

var families = []family{
	{"bart", "Bart", "model.", 3, readBART},
	{"bert", "Bert", "bert.", 2, readBERT},
	{"deberta-v2", "DebertaV2", "deberta.", 2, readDeBERTa},
	{"distilbert", "DistilBert", "distilbert.", 2, readDistilBERT},
	{"llama", "Llama", "model.", 2, readLlama},
	{"mbart", "MBart", "model.", 2, readMBART},
	{"mpnet", "MPNet", "mpnet.", 2, readMPNet},
	{"roberta", "Roberta", "roberta.", 2, readRoBERTa},
	{"xlm-roberta", "XLMRoberta", "roberta.", 2, readXLMR},
}

// network is an architecture with its settings. Its graphs are built only if those are sound.
type network interface {
	input() Input
	layout() layout
	encode() *tensor.Tensor
	classify(hidden *tensor.Tensor, labels int, frame []int32) (*tensor.Tensor, error)
}

// Input says which tokens a network can take.
type Input struct {
	// Vocab is the number of token ids.
	Vocab int
	// MaxTokens is the length of the longest text, with its special tokens.
	MaxTokens int
	// Types is the number of type ids, or 0 if the network reads none.
	Types int
}

func (in Input) input() Input { return in }

// Config is a model's config.json.
type Config struct {
	Input
	ModelType string
	// Labels names the logits. It is empty if the labels are unsound, which Classifier then reports.
	Labels []string
	// ProblemType is empty or one of SingleLabel, MultiLabel and Regression.
	ProblemType string
	// HasHead says that the model was saved as a classifier of whole texts.
	HasHead bool

	family    family
	network   network
	classes   []string
	tied      bool
	labelsErr error
	// values holds the keys of the file, and dropouts lists those that are rates of dropout.
	values   map[string]json.RawMessage
	dropouts []string
}

// The values of ProblemType.
const (
	SingleLabel = "single_label_classification"
	MultiLabel  = "multi_label_classification"
	Regression  = "regression"
)

const configFile = "config.json"

// ReadConfig reads and checks config.json, and opens no other file.
func ReadConfig(folder fs.FS) (*Config, error) {
	s, err := readSettings(folder, configFile)
	if err != nil {
		return nil, err
	}
	return newConfig(s)
}

func newConfig(s *settings) (c *Config, err error) {
	c = &Config{ModelType: get(s, "model_type", ""), classes: get[[]string](s, "architectures", nil), values: maps.Clone(s.values)}
	if c.family, err = findFamily(c.ModelType); err != nil {
		return nil, err
	}
	s.without("quantization_config", "quantised weights are not supported; use the model that they were made from")
	s.without("auto_map", "the model needs Python code of its own, which tameez does not run; use another model")
	s.without("pruned_heads", "pruned heads are not supported; use the model that they were pruned from")
	s.without("per_layer_config", "layers that differ from each other are not supported; use another model")
	decodes := c.ModelType == "llama"
	only(s, "is_causal", decodes)
	if !decodes {
		only(s, "is_decoder", false)
	}
	c.tied = get(s, "tie_word_embeddings", !decodes)
	c.ProblemType = oneOf(s, "problem_type", "", SingleLabel, MultiLabel, Regression)
	c.network = c.family.read(s, c.family.base)
	if s.err != nil {
		return nil, s.err
	}
	c.Input, c.dropouts = c.network.input(), s.rates
	c.HasHead = slices.ContainsFunc(families, func(f family) bool { return slices.Contains(c.classes, f.class+classifierSuffix) })
	labels := readLabels(s, c.family.labels)
	s.check(len(labels) > 1 || c.ProblemType != SingleLabel, "the problem_type %s needs two labels or more", SingleLabel)
	if c.labelsErr = s.err; c.labelsErr == nil {
		c.Labels = labels
	}
	return c, nil
}

func findFamily(modelType string) (family, error) {
	var supported []string
	for _, f := range families {
		if f.modelType == modelType {
			return f, nil
		}
		supported = append(supported, f.modelType)
	}
	problem := fmt.Sprintf("the model_type %.60q is not supported", modelType)
	if modelType == "" {
		problem = "there is no model_type"
	}
	return family{}, fmt.Errorf("config.json: %s; use a model of one of these types: %s", problem, strings.Join(supported, ", "))
}

func readLabels(s *settings, usual int) []string {
	names := get[map[string]label](s, "id2label", nil)
	if len(names) == 0 {
		labels := make([]string, s.size("num_labels", usual, maxWidth))
		for i := range labels {
			labels[i] = "LABEL_" + strconv.Itoa(i)
		}
		return labels
	}
	labels, seen := make([]string, len(names)), map[label]bool{}
	for i := range labels {
		name := names[strconv.Itoa(i)]
		s.check(name != "", "id2label has %d labels but none for id %d", len(names), i)
		s.check(!seen[name], "id2label has the label %.60q twice", name)
		labels[i], seen[name] = string(name), true
	}
	return labels
}

// Encoder gives the last hidden state, a row for each token. BART's and mBART's is their decoder's.
func (c *Config) Encoder() *tensor.Tensor { return c.network.encode() }

// Classifier gives a logit for each of Labels, by the architecture's own head. The frame is the
// token ids of an empty text: it shows where the token that the head reads will stand.
func (c *Config) Classifier(frame []int32) (*tensor.Tensor, error) {
	if c.labelsErr != nil {
		return nil, c.labelsErr
	}
	return c.network.classify(c.Encoder(), len(c.Labels), frame)
}
