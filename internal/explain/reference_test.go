package explain

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/tameez/tameez/internal/catalog"
	"github.com/tameez/tameez/internal/classifier/neural"
	"github.com/tameez/tameez/internal/encoder/transformer/arch"
	"github.com/tameez/tameez/internal/encoder/window"
	"github.com/tameez/tameez/internal/engine/cpu"
	"github.com/tameez/tameez/internal/engine/tensor"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/model/modeltest"
)

type checkpointCase struct {
	Model, Label   string
	Comment        model.Comment
	SHAP, LIME, IG []float64
	// Fit is a few of lime's own samples, and the line that it fitted to them.
	Fit struct {
		Texts           []string
		Scores, Weights []float64
		Intercept       float64
	}
}

func TestCheckpointsAgreeWithShapLimeAndCaptum(t *testing.T) {
	models := map[string]*catalog.Model{"two": open(t, modeltest.TwoClasses(), catalog.Options{}), "many": open(t, modeltest.ManyClasses(), catalog.Options{})}
	for _, c := range fixture[checkpointCase](t, "checkpoints.json") {
		weights := func(method Method, samples int) []float64 {
			return weightsOf(explainOne(t, models[c.Model], c.Comment, Options{Method: method, Label: c.Label, Samples: samples}))
		}
		wantClose(t, "shap of "+c.Comment.Text, weights(SHAP, 0), c.SHAP, 1e-5)
		wantClose(t, "ig of "+c.Comment.Text, weights(IG, 50), c.IG, 1e-4)
		wantClose(t, "lime of "+c.Comment.Text, weights(LIME, 20_000), c.LIME, 0.02) // each draws its own samples
	}
}

func TestTheLineIsLimesOwnOnItsSamples(t *testing.T) {
	for _, c := range fixture[checkpointCase](t, "checkpoints.json") {
		words := strings.Fields(c.Comment.Text)
		features := slices.Compact(slices.Sorted(slices.Values(words)))
		samples := make([][]bool, len(c.Fit.Texts))
		for i, text := range c.Fit.Texts {
			for _, feature := range features {
				samples[i] = append(samples[i], slices.Contains(strings.Fields(text), feature))
			}
		}
		weights, intercept := fitLine(samples, c.Fit.Scores)
		var got []float64
		for _, word := range words {
			got = append(got, weights[slices.Index(features, word)])
		}
		wantClose(t, c.Comment.Text, append(got, intercept), append(c.Fit.Weights, c.Fit.Intercept), 1e-6)
	}
}

type networkCase struct {
	Name    string
	IDs     []int32
	Weights map[string]tensor.Floats
	IG      []float64
}

func (c networkCase) graph(t *testing.T) (*tensor.Tensor, tensor.Weights) {
	if c.Weights == nil {
		folder := os.DirFS("../encoder/transformer/arch/testdata/" + c.Name)
		config := must(arch.ReadConfig(folder))(t)
		out := must(config.Classifier([]int32{c.IDs[0], c.IDs[len(c.IDs)-1]}))(t)
		return out, must(config.Bind(out, folder))(t)
	}
	weights := tensor.Weights{}
	for name, values := range c.Weights {
		weights[name] = values
	}
	words := tensor.Lookup(&tensor.Param{Name: "table", Shape: []int{8, 4}}, tensor.Index{Kind: tensor.ID})
	return neural.Settings{Head: neural.BiLSTM, Hidden: 3, Dropout: 0.5}.Apply(words, 3), weights
}

func TestEachArchitectureAgreesWithCaptum(t *testing.T) {
	task := model.Task{Kind: model.ManyClasses, Labels: []string{"a", "b", "c"}}
	for _, c := range fixture[networkCase](t, "networks.json") {
		out, weights := c.graph(t)
		reading := window.Reading{Batch: tensor.Batch{IDs: c.IDs, Ends: []int{len(c.IDs)}}, Start: []int32{5}, Spans: make([]window.Span, len(c.IDs))}
		for i := 1; i < len(c.IDs)-1; i++ {
			reading.Spans[i] = window.Span{Start: i, End: i + 1}
		}
		got := make([]float64, len(c.IDs))
		in := window.Integral{To: 1, Logits: 3, Visit: func(start, _ int, weight float64) { got[start] = weight }, Score: func(logits []float64) float64 {
			task.Kind.Activate(logits)
			return logits[0]
		}}
		in.Points, in.Weights = gaussLegendre(50)
		runner := must(window.Compile(out, weights, cpu.Options{Precision: cpu.Float32}))(t)
		must(runner.Integrate(t.Context(), must(window.NewHead(task, task.Labels, nil))(t), &reading, in))(t)
		wantClose(t, c.Name, got, c.IG, 1e-4)
	}
}
