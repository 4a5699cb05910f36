package arch

import (
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"unicode"

	"github.com/tameez/tameez/internal/engine/tensor"
)

// edited copies a fixture, with some keys of one of its JSON files written over.
func edited(t testing.TB, name, file, keys string) fstest.MapFS {
	folder := fstest.MapFS{}
	for _, path := range append(must(fs.Glob(fixture(name), "*.*"))(t), must(fs.Glob(fixture(name), "*/*"))(t)...) {
		folder[path] = &fstest.MapFile{Data: must(fs.ReadFile(fixture(name), path))(t)}
	}
	data := []byte(keys)
	if old := folder[file]; old != nil && strings.HasPrefix(keys, "{") {
		values := decode[map[string]json.RawMessage](t, old.Data)
		maps.Copy(values, decode[map[string]json.RawMessage](t, data))
		data = must(json.Marshal(values))(t)
	}
	folder[file] = &fstest.MapFile{Data: data}
	return folder
}

func configOf(data []byte) (*Config, error) {
	return ReadConfig(fstest.MapFS{"config.json": {Data: data}})
}

// refused checks for an error of one printable line that says something.
func refused(t *testing.T, err error, says string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), says) || strings.ContainsFunc(err.Error(), unicode.IsControl) || len(err.Error()) > 2000 {
		t.Errorf("got the error %q, want one line with %q", err, says)
	}
}

func TestConfigDescribesTheModel(t *testing.T) {
	three := []string{"LABEL_0", "LABEL_1", "LABEL_2"}
	for _, test := range []struct {
		name, keys string
		want       Config
	}{
		{"bert", `{}`, Config{Input: Input{40, 48, 2}, ModelType: "bert", Labels: three, HasHead: true}},
		{"bert-tagger", `{}`, Config{Input: Input{40, 48, 2}, ModelType: "bert", Labels: three}},
		{"roberta", `{"id2label":null}`, Config{Input: Input{40, 46, 1}, ModelType: "roberta", Labels: three[:2], HasHead: true}},
		{"xlm-roberta", `{"architectures":["RobertaForSequenceClassification"]}`,
			Config{Input: Input{40, 44, 2}, ModelType: "xlm-roberta", Labels: three[:1], HasHead: true}},
		{"mpnet", `{"id2label":null,"num_labels":1}`, Config{Input: Input{40, 148, 0}, ModelType: "mpnet", Labels: three[:1], HasHead: true}},
		{"bart", `{"id2label":null}`, Config{Input: Input{40, 48, 0}, ModelType: "bart", Labels: three, HasHead: true}},
		{"distilbert", `{"id2label":{"2":7,"1":"hate","0":false},"problem_type":"multi_label_classification","pruned_heads":{ }}`,
			Config{Input: Input{40, 48, 0}, ModelType: "distilbert", Labels: []string{"false", "hate", "7"}, ProblemType: MultiLabel, HasHead: true}},
	} {
		c := must(ReadConfig(edited(t, test.name, "config.json", test.keys)))(t)
		got := Config{Input: c.Input, ModelType: c.ModelType, Labels: c.Labels, ProblemType: c.ProblemType, HasHead: c.HasHead}
		if !reflect.DeepEqual(got, test.want) {
			t.Errorf("%s: got %+v, want %+v", test.name, got, test.want)
		}
	}
}

func TestAbsentKeysTakeTheDefaultsOfTransformers(t *testing.T) {
	defaults := decode[map[string]json.RawMessage](t, must(os.ReadFile("testdata/defaults.json"))(t))
	for _, f := range families {
		full, empty := must(configOf(defaults[f.modelType]))(t), must(configOf([]byte(`{"model_type":"`+f.modelType+`"}`)))(t)
		if !reflect.DeepEqual(full.network, empty.network) || !slices.Equal(full.Labels, empty.Labels) || full.tied != empty.tied {
			t.Errorf("%s: got %+v, want %+v", f.modelType, empty.network, full.network)
		}
	}
}

func TestUnsupportedOrUnsoundSettingsAreRefused(t *testing.T) {
	for _, test := range []struct{ name, keys, says string }{
		{"bert", `[1]`, "config.json is not the JSON"},
		{"bert", `null`, "no model_type"},
		{"bert", `{"model_type":"gpt2"}`, `"gpt2" is not supported; use a model of one of these types: bart, bert,`},
		{"bert", `{"model_type":"a\nb\u001b"}`, `"a\nb\x1b"`},
		{"bert", `{"position_embedding_type":"relative_key"}`, `position_embedding_type is "relative_key"`},
		{"bert", `{"is_decoder":true}`, "is_decoder"},
		{"bert", `{"is_causal":true}`, "is_causal"},
		{"bert", `{"add_cross_attention":true}`, "add_cross_attention"},
		{"bert", `{"hidden_act":"mish"}`, `hidden_act "mish"`},
		{"bert", `{"quantization_config":{"bits":4}}`, "quantised"},
		{"bert", `{"auto_map":{"AutoModel":"own.Model"}}`, "Python code"},
		{"bert", `{"pruned_heads":{"0":[1]}}`, "pruned_heads"},
		{"bert", `{"problem_type":"ranking"}`, `problem_type "ranking"`},
		{"bert", `{"hidden_size":"24"}`, "hidden_size has a value of the wrong type"},
		{"bert", `{"num_attention_heads":0}`, "num_attention_heads is 0"},
		{"bert", `{"num_attention_heads":5}`, "does not divide the width of 24"},
		{"bert", `{"num_hidden_layers":1000000000}`, "num_hidden_layers"},
		{"bert", `{"type_vocab_size":0}`, "type_vocab_size"},
		{"bert", `{"vocab_size":-1}`, "vocab_size"},
		{"bert", `{"layer_norm_eps":-1}`, "layer_norm_eps"},
		{"bert", `{"hidden_dropout_prob":2}`, "hidden_dropout_prob"},
		{"roberta", `{"pad_token_id":47}`, "positions start at 48"},
		{"mpnet", `{"relative_attention_num_buckets":16}`, "relative_attention_num_buckets"},
		{"deberta-v2", `{"conv_kernel_size":4}`, "not odd"},
		{"deberta-v2", `{"conv_groups":2}`, "conv_groups"},
		{"deberta-v3", `{"position_buckets":46}`, "position_buckets"},
		{"deberta-v3", `{"pos_att_type":"c2p|p2p"}`, "p2p"},
		{"deberta-v3", `{"attention_head_size":4}`, "attention_head_size"},
		{"bart", `{"decoder_start_token_id":40}`, "decoder_start_token_id"},
		{"llama", `{"num_key_value_heads":4}`, "num_key_value_heads"},
		{"llama", `{"head_dim":7}`, "not even"},
		{"llama", `{"is_causal":false}`, "is_causal"},
		{"llama", `{"rope_scaling":{"type":"yarn","factor":2}}`, `rope_type "yarn"`},
		{"llama", `{"rope_parameters":{"rope_type":"linear"}}`, "needs a factor"},
		{"llama", `{"partial_rotary_factor":0.5}`, "partial_rotary_factor"},
	} {
		t.Run(test.keys, func(t *testing.T) {
			_, err := ReadConfig(edited(t, test.name, "config.json", test.keys))
			refused(t, err, test.says)
		})
	}
	if _, err := ReadConfig(fstest.MapFS{}); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("an empty folder gave %v", err)
	}
}

func TestUnsoundLabelsStopOnlyTheClassifier(t *testing.T) {
	for keys, says := range map[string]string{
		`{"id2label":{"1":"a","2":"b"}}`:                                      "none for id 0",
		`{"id2label":{"0":"a"},"problem_type":"single_label_classification"}`: "two labels",
		`{"id2label":{"0":"a","1":"a"}}`:                                      `"a" twice`,
		`{"id2label":null,"num_labels":2000000000}`:                           "num_labels",
	} {
		_, err := must(ReadConfig(edited(t, "bert", "config.json", keys)))(t).Classifier(nil)
		refused(t, err, says)
	}
}

func TestTheFrameShowsWhichTokenTheHeadReads(t *testing.T) {
	for _, test := range []struct {
		name, keys string
		frame      []int32
		at         int
	}{
		{"mbart", `{}`, []int32{3, 2}, -1},
		{"mbart", `{}`, []int32{2, 3}, -2},
		{"llama", `{}`, nil, -1},
		{"llama", `{"pad_token_id":0}`, []int32{0}, -1},
		{"llama", `{"pad_token_id":2}`, []int32{2}, -2},
		{"llama", `{"pad_token_id":null}`, []int32{0, 2}, -1},
	} {
		c := must(ReadConfig(edited(t, test.name, "config.json", test.keys)))(t)
		if at := must(c.Classifier(test.frame))(t).Rows.At; at != test.at {
			t.Errorf("%+v: got %d", test, at)
		}
	}
	_, err := must(ReadConfig(fixture("bart")))(t).Classifier([]int32{0})
	refused(t, err, "eos_token_id")
}

func TestDropoutIsAsInTransformers(t *testing.T) {
	for _, name := range fixtureNames(t) {
		c, r := must(ReadConfig(fixture(name)))(t), referenceOf(t, name)
		if !c.HasHead {
			continue
		}
		var rates []float32
		for _, x := range tensor.Order(must(c.Classifier(r.Frame))(t)) {
			switch op := x.Op.(type) {
			case tensor.Dropout:
				rates = append(rates, op.Rate)
			case tensor.Attention:
				rates = append(rates, op.Dropout)
			}
		}
		if slices.Sort(rates); !slices.Equal(rates, r.Dropouts) {
			t.Errorf("%s: got %v, want %v", name, rates, r.Dropouts)
		}
	}
}

func TestDeBERTaBucketsAtThePublishedSize(t *testing.T) {
	for distance, want := range decode[[]int](t, must(os.ReadFile("testdata/deberta-buckets.json"))(t)) {
		if got := logBucket(distance, 128, 512); got != want {
			t.Errorf("distance %d: got %d, want %d", distance, got, want)
		}
	}
}

// sound checks that a graph asks for no empty weight, and for no row that a table lacks.
func sound(t *testing.T, out *tensor.Tensor) {
	for _, p := range tensor.Params(out) {
		if slices.Min(p.Shape) < 1 {
			t.Errorf("%s has the shape %v", p.Name, p.Shape)
		}
	}
	for _, x := range tensor.Order(out) {
		if a, attends := x.Op.(tensor.Attention); attends && len(a.Terms) > 0 {
			if slices.Min(a.Buckets) < 0 || int(slices.Max(a.Buckets)) >= x.In[3].Rows.Count {
				t.Errorf("the buckets leave their table of %d rows", x.In[3].Rows.Count)
			}
		}
	}
}

func FuzzConfig(f *testing.F) {
	for _, name := range fixtureNames(f) {
		f.Add(must(fs.ReadFile(fixture(name), "config.json"))(f))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		c, err := configOf(data)
		var out *tensor.Tensor
		if err == nil {
			out, err = c.Classifier([]int32{0, 2})
		}
		if err != nil {
			refused(t, err, "config.json")
			return
		}
		sound(t, tensor.ForScoring(out))
	})
}

// Mutated bytes are seldom sound JSON, so this also tries each awkward value under each key.
func TestNoValueOfAnyKeyBreaksBuilding(t *testing.T) {
	for _, name := range fixtureNames(t) {
		values := decode[map[string]json.RawMessage](t, must(fs.ReadFile(fixture(name), "config.json"))(t))
		for key := range values {
			for _, value := range []string{`-2`, `-1`, `0`, `1`, `2`, `3`, `1e99`, `9000000000000000000`, `null`, `true`, `""`, `[null]`} {
				changed := maps.Clone(values)
				changed[key] = json.RawMessage(value)
				if c, err := configOf(must(json.Marshal(changed))(t)); err != nil {
					refused(t, err, "config.json")
				} else {
					sound(t, c.Encoder())
				}
			}
		}
	}
}
