package arch

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
)

// Changes is what training makes different in a config. A field that is not set changes nothing.
type Changes struct {
	// Labels makes the model a classifier of texts, of that ProblemType.
	Labels      []string
	ProblemType string
	// Masked makes it a masked language model instead.
	Masked bool
	// Vocab is the least number of token ids.
	Vocab int
	// Dropout replaces every rate of dropout.
	Dropout *float32
	// Pad is the tokenizer's padding token. A Llama classifier needs one: if neither this nor the
	// config names it, the end-of-text token serves.
	Pad *int32
}

// With returns the config of a trained copy of the model, whose weights are float32.
func (c *Config) With(changes Changes) (*Config, error) {
	s := c.settings()
	set(s, "vocab_size", max(c.Vocab, changes.Vocab))
	set(s, "dtype", "float32")
	delete(s.values, "torch_dtype")
	if changes.Dropout != nil {
		for _, key := range c.dropouts {
			set(s, key, *changes.Dropout)
		}
	}
	switch {
	case changes.Masked:
		if _, err := c.masker(); err != nil {
			return nil, err
		}
		set(s, "architectures", []string{c.family.class + maskedSuffix})
		set(s, "tie_word_embeddings", true)
		delete(s.values, "legacy") // it would give DeBERTa's head other names
	case len(changes.Labels) > 0:
		set(s, "architectures", []string{c.family.class + classifierSuffix})
		setLabels(s, changes.Labels, changes.ProblemType)
		if m, decodes := c.network.(*llama); decodes {
			m.setPad(s, changes.Pad)
		}
	}
	changed, err := newConfig(s)
	if err == nil && len(changes.Labels) > 0 && changed.labelsErr != nil {
		return nil, changed.labelsErr
	}
	return changed, err
}

func setLabels(s *settings, labels []string, problemType string) {
	names, ids := map[string]string{}, map[string]int{}
	for id, name := range labels {
		names[strconv.Itoa(id)], ids[name] = name, id
	}
	set(s, "id2label", names)
	set(s, "label2id", ids)
	for _, key := range []string{"num_labels", "_num_labels", "problem_type"} {
		delete(s.values, key)
	}
	if problemType != "" {
		set(s, "problem_type", problemType)
	}
}

// setPad names a padding token, without which transformers refuses a batch.
func (m *llama) setPad(s *settings, pad *int32) {
	choices := slices.Concat(m.pads, s.ids("eos_token_id", 2))
	if pad != nil {
		choices = []int32{*pad}
	}
	vocab := get(s, "vocab_size", m.Vocab)
	if i := slices.IndexFunc(choices, func(id int32) bool { return id >= 0 && int(id) < vocab }); i >= 0 {
		set(s, "pad_token_id", choices[i])
	} else {
		s.check(false, "there is no token to pad with among the %d", vocab)
	}
}

// settings gives a copy of the file's keys.
func (c *Config) settings() *settings {
	return &settings{file: configFile, values: maps.Clone(c.values)}
}

// JSON is the config as a config.json, with all the keys of the file that it came from.
func (c *Config) JSON() []byte {
	data, _ := json.MarshalIndent(c.values, "", "  ") // each value has been parsed, or was written by set
	return append(data, '\n')
}
