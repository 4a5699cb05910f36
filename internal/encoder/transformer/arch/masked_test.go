package arch

import (
	"math"
	"slices"
	"testing"

	"github.com/tameez/tameez/internal/engine/cpu"
	"github.com/tameez/tameez/internal/engine/tensor"
)

// guesses gives the masked-language logits of every token of a text, by running the head on all rows.
func guesses(t *testing.T, c *Config, weights tensor.Weights, ids []int32) []float32 {
	out := tensor.Rewrite(must(c.MaskedLanguage())(t), func(x *tensor.Tensor) *tensor.Tensor {
		if x.Rows.Kind == tensor.Asked {
			x.Rows = tensor.Rows{Kind: tensor.Tokens}
		}
		if _, asks := x.Op.(tensor.Ask); asks {
			return x.In[0]
		}
		return x
	})
	return graph{out: out, weights: weights, texts: []text{{IDs: ids}}}.run(t, cpu.Options{Precision: cpu.Float32, Threads: 1})
}

func TestACutModelGivesTheLogitsOfTheTokensThatItKeeps(t *testing.T) {
	// 1 and 3 are the padding tokens of these models, and 41 is an added one.
	for _, ids := range [][]int32{{30, 9, 3, 41, 9}, {17, 1, 39}, {20, 21}} {
		for _, name := range []string{"bert-masked", "distilbert", "roberta", "xlm-roberta", "mpnet", "deberta-unbucketed"} {
			c := changed(t, edited(t, name, "config.json", `{"initializer_range":0.3}`), Changes{Masked: true, Vocab: 42})
			whole, _ := bindTraining(t, c, must(c.MaskedLanguage())(t), fixture(name), 1)
			cut := must(c.Cut(ids))(t)
			var renumbered []int32
			for _, id := range ids {
				id, _ = cut.ID(id)
				renumbered = append(renumbered, id)
			}
			got, want := guesses(t, cut.Config, cut.Select(whole), renumbered), guesses(t, c, whole, ids)
			for i, logit := range got {
				if same := want[i/cut.Vocab*c.Vocab+int(cut.IDs[i%cut.Vocab])]; !(math.Abs(float64(logit-same)) < 1e-5) || cut.Vocab > 7 {
					t.Fatalf("%s, cut to %v: got %v, want %v", name, cut.IDs, logit, same)
				}
			}
		}
	}
}

func TestACutModelsWeightsGoBackIntoTheWholeOne(t *testing.T) {
	c := must(ReadConfig(fixture("bert-masked")))(t)
	out, cut := must(c.MaskedLanguage())(t), must(c.Cut([]int32{39, 5}))(t)
	whole, _ := bindTraining(t, c, out, fixture("bert-masked"), 1)
	trained := tensor.Weights{}
	for name, values := range valuesOf(must(cut.MaskedLanguage())(t), cut.Select(whole)) {
		for i := range values {
			values[i]++
		}
		trained[name] = tensor.Floats(values)
	}
	restored := cut.Restore(whole, trained)
	for _, p := range tensor.Params(out) {
		want := whole.All(p)
		for i := range want {
			if row := i / rowWidth(p); p.Shape[0] != c.Vocab || row == 5 || row == 39 {
				want[i]++
			}
		}
		got := make([]float32, len(want)-1)
		if restored[p.Name].Read(got, 1); !slices.Equal(got, want[1:]) {
			t.Errorf("%s has other values", p.Name)
		}
	}
}

func TestAMaskedHeadIsFoundUnderItsOtherNames(t *testing.T) {
	c := must(ReadConfig(fixture("bert-masked")))(t)
	for from, to := range map[string]string{
		`"cls.predictions.transform.dense.weight"`: `"lm_predictions.lm_head.dense.weight"`,
		`"cls.predictions.transform.dense.bias"`:   `"lm_predictions.lm_head.dense.bias"`,
	} {
		if _, fresh := bindTraining(t, c, must(c.MaskedLanguage())(t), respelt(t, "bert-masked", from, to), 1); fresh != nil {
			t.Errorf("%v are fresh", fresh)
		}
	}
}

func TestWhatCannotBeMaskedIsRefused(t *testing.T) {
	for _, name := range []string{"bart", "mbart", "llama"} {
		c := must(ReadConfig(fixture(name)))(t)
		_, err := c.MaskedLanguage()
		refused(t, err, name+" has no masked-language head")
		_, err = c.Cut([]int32{1})
		refused(t, err, name+" has no masked-language head")
	}
	for _, ids := range [][]int32{nil, {-1}, {40}} {
		_, err := must(ReadConfig(fixture("bert")))(t).Cut(ids)
		refused(t, err, "the model's own tokenizer")
	}
}
