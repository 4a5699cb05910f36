package arch

import (
	"io/fs"
	"math"
	"slices"
	"testing"

	"github.com/tameez/tameez/internal/engine/nn"
	"github.com/tameez/tameez/internal/engine/tensor"
)

func bindTraining(t *testing.T, c *Config, out *tensor.Tensor, folder fs.FS, seed uint64) (tensor.Weights, []string) {
	t.Helper()
	weights, fresh, err := c.BindTraining(out, folder, seed)
	if err != nil {
		t.Fatal(err)
	}
	return weights, fresh
}

func changed(t *testing.T, folder fs.FS, changes Changes) *Config {
	t.Helper()
	return must(must(ReadConfig(folder))(t).With(changes))(t)
}

func valuesOf(out *tensor.Tensor, weights tensor.Weights) map[string][]float32 {
	values := map[string][]float32{}
	for _, p := range tensor.Params(out) {
		values[p.Name] = weights.All(p)
	}
	return values
}

func rootMeanSquare(values []float32) float64 {
	return sketchOf("", values)[0] / math.Sqrt(float64(len(values)))
}

func TestAHeadForOtherLabelsStartsAsInTransformers(t *testing.T) {
	for _, test := range []struct {
		name, keys string
		fresh      []string
		deviation  float64
	}{
		{"bert", `{}`, []string{"classifier.weight", "classifier.bias"}, 0.02},
		{"bert-masked", `{"initializer_range":0.5}`, []string{"bert.pooler.dense.weight", "bert.pooler.dense.bias", "classifier.weight", "classifier.bias"}, 0.5},
		{"bart", `{"init_std":0.1}`, []string{"classification_head.out_proj.weight", "classification_head.out_proj.bias"}, 0.1},
		{"llama-sentence", `{"initializer_range":null}`, []string{"score.weight"}, 0.02},
	} {
		folder := edited(t, test.name, "config.json", test.keys)
		c := changed(t, folder, Changes{Labels: []string{"a", "b", "c", "d", "e", "f", "g"}})
		out := must(c.Classifier([]int32{0, 2}))(t)
		start := func(seed uint64) map[string][]float32 {
			weights, fresh := bindTraining(t, c, out, folder, seed)
			if !slices.Equal(fresh, test.fresh) {
				t.Fatalf("%s: %v are fresh, want %v", test.name, fresh, test.fresh)
			}
			return valuesOf(out, weights)
		}
		first, again, other := start(1), start(1), start(2)
		for _, p := range tensor.Params(out) {
			fresh, size := slices.Contains(test.fresh, p.Name), rootMeanSquare(first[p.Name])
			random := fresh && len(p.Shape) > 1
			if !slices.Equal(first[p.Name], again[p.Name]) || slices.Equal(first[p.Name], other[p.Name]) == random {
				t.Errorf("%s: %s does not follow the seed as it should", test.name, p.Name)
			}
			if random && math.Abs(size/test.deviation-1) > 0.25 || fresh && !random && size != 0 {
				t.Errorf("%s: %s has values of about %g", test.name, p.Name, size)
			}
		}
	}
}

func TestOtherHeadsStartAsInPyTorch(t *testing.T) {
	c := must(ReadConfig(fixture("bert")))(t)
	x := nn.Norm{}.Apply(nn.Root, "norm", biLSTM(c.Encoder(), 100))
	out := nn.Root.Linear("output", x.Add(nn.Root.Embed("table", 2, 200, tensor.Index{Kind: tensor.Type})), 300)
	weights, _ := bindTraining(t, c, out, fixture("bert"), 1)
	values, uniform := valuesOf(out, weights), func(width float64) float64 { return 1 / math.Sqrt(3*width) }
	for name, want := range map[string]float64{
		"lstm.weight_ih_l0": uniform(100), "lstm.bias_ih_l0_reverse": uniform(100), "lstm.weight_hh_l0_reverse": uniform(100), "lstm.bias_hh_l0": uniform(100),
		"output.weight": uniform(200), "output.bias": uniform(200), "table.weight": 1, "norm.weight": 1, "norm.bias": 0,
	} {
		if got := rootMeanSquare(values[name]); !(math.Abs(got-want) <= 0.1*want) {
			t.Errorf("%s has values of about %g, want %g", name, got, want)
		}
	}
	if slices.Equal(values["lstm.weight_ih_l0"], values["lstm.weight_ih_l0_reverse"]) {
		t.Error("the two directions start alike")
	}
}

func TestTheBodyNeverStartsAfresh(t *testing.T) {
	for says, keys := range map[string]string{
		"lack the tensor bert.encoder.layer.2.":            `{"num_hidden_layers":3}`,
		"have the tensor":                                  `{"num_hidden_layers":1}`,
		"word_embeddings.weight has the shape [40 24]":     `{"vocab_size":39}`,
		"position_embeddings.weight has the shape [48 24]": `{"max_position_embeddings":49}`,
		"initializer_range is -1":                          `{"initializer_range":-1}`,
	} {
		folder := edited(t, "bert", "config.json", keys)
		c := must(ReadConfig(folder))(t)
		_, _, err := c.BindTraining(must(c.Classifier(nil))(t), folder, 1)
		refused(t, err, says)
	}
}

func TestAddedTokensStartNearTheMeanOfTheOldOnes(t *testing.T) {
	const rows, added = 40, 2
	for name, tables := range map[string]int{"bert-masked": 2, "bart-untied": 2, "mbart": 1, "llama": 1} {
		start := func(vocab int) map[string][]float32 {
			c := changed(t, fixture(name), Changes{Vocab: vocab})
			out, err := c.MaskedLanguage()
			if err != nil {
				out = c.Encoder()
			}
			weights, _ := bindTraining(t, c, out, fixture(name), 1)
			return valuesOf(out, weights)
		}
		grown := start(rows + added)
		for weight, old := range start(0) {
			if !slices.Equal(grown[weight][:len(old)], old) {
				t.Errorf("%s: the old values of %s changed", name, weight)
			}
			fresh, width := grown[weight][len(old):], len(old)/rows
			if len(fresh) == 0 {
				continue
			}
			tables--
			for i := range added * width {
				for row := range rows {
					fresh[i] -= old[row*width+i%width] / rows
				}
			}
			if share := rootMeanSquare(fresh) / rootMeanSquare(old); share > 0.2 || slices.Equal(fresh[:width], fresh[width:]) {
				t.Errorf("%s: the new rows of %s are alike, or %g from the mean", name, weight, share)
			}
		}
		if tables != 0 {
			t.Errorf("%s: %d tables did not grow", name, tables)
		}
	}
}

func biLSTM(x *tensor.Tensor, width int) *tensor.Tensor {
	return nn.Root.LSTM("lstm", x, width).Concat(nn.Root.ReverseLSTM("lstm", x, width))
}
