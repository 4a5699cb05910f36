package arch

import (
	"encoding/json"
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/tameez/tameez/internal/engine/tensor"
)

func TestAChangedConfigKeepsItsOtherKeys(t *testing.T) {
	folder := edited(t, "distilbert", "config.json", `{"torch_dtype":"float16","num_labels":3,"own":{"a":[1]},"hidden_size":12}`)
	old := must(ReadConfig(folder))(t)
	before := old.JSON()
	c := must(old.With(Changes{Labels: []string{"no", "yes"}, ProblemType: MultiLabel, Vocab: 43, Dropout: new(float32(0.25))}))(t)

	want := decode[map[string]any](t, folder["config.json"].Data)
	delete(want, "torch_dtype")
	delete(want, "num_labels")
	if err := json.Unmarshal([]byte(`{"id2label":{"0":"no","1":"yes"},"label2id":{"no":0,"yes":1},"problem_type":"multi_label_classification",
		"vocab_size":43,"dtype":"float32","dropout":0.25,"attention_dropout":0.25,"seq_classif_dropout":0.25}`), &want); err != nil {
		t.Fatal(err)
	}
	if got := decode[map[string]any](t, c.JSON()); !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if !slices.Equal(c.Labels, []string{"no", "yes"}) || c.Vocab != 43 || c.ProblemType != MultiLabel || !slices.Equal(old.JSON(), before) {
		t.Errorf("got %+v from %s", c, old.JSON())
	}
}

func TestEveryModelBecomesAClassifierWithOneRateOfDropout(t *testing.T) {
	for _, name := range fixtureNames(t) {
		c := changed(t, fixture(name), Changes{Labels: []string{"no", "yes"}, Vocab: 1, Dropout: new(float32(0.5))})
		if c = must(configOf(c.JSON()))(t); !c.HasHead || c.Vocab != 40 {
			t.Errorf("%s: got %+v", name, c)
		}
		for _, x := range tensor.Order(must(c.Classifier([]int32{0, 2}))(t)) {
			dropout, drops := x.Op.(tensor.Dropout)
			if attention, attends := x.Op.(tensor.Attention); drops && dropout.Rate != 0.5 || attends && attention.Dropout != 0.5 {
				t.Errorf("%s has %+v", name, x.Op)
			}
		}
	}
}

func TestALlamaClassifierGetsAPaddingToken(t *testing.T) {
	for _, test := range []struct {
		keys string
		pad  *int32
		want float64
	}{
		{`{}`, nil, 1},
		{`{}`, new(int32(40)), 40},
		{`{"pad_token_id":null,"eos_token_id":[7,8]}`, nil, 7},
		{`{"pad_token_id":-1}`, nil, 2},
	} {
		c := changed(t, edited(t, "llama-sentence", "config.json", test.keys), Changes{Labels: []string{"hate"}, Vocab: 41, Pad: test.pad})
		if got := decode[map[string]any](t, c.JSON())["pad_token_id"]; got != test.want {
			t.Errorf("%s: got %v, want %v", test.keys, got, test.want)
		}
	}
}

func TestUnsoundChangesAreRefused(t *testing.T) {
	for says, changes := range map[string]Changes{
		`the label "a" twice`:               {Labels: []string{"a", "a"}},
		"needs two labels":                  {Labels: []string{"a"}, ProblemType: SingleLabel},
		"outside the range":                 {Dropout: new(float32(1))},
		"cannot be NaN":                     {Dropout: new(float32(math.NaN()))},
		"no token to pad with":              {Labels: []string{"a"}, Pad: new(int32(40))},
		"llama has no masked-language head": {Masked: true},
	} {
		_, err := must(ReadConfig(fixture("llama")))(t).With(changes)
		refused(t, err, says)
	}
}
