package arch

import (
	"encoding/json"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"testing"

	"github.com/tameez/tameez/internal/engine/tensor"
)

// reference is what transformers makes of some texts. bench/reference/models_tiny.py writes those in testdata.
type reference struct {
	Frame    []int32
	Texts    []text
	Dropouts []float32
}

type text struct {
	IDs   []int32 `json:"ids"`
	Types []int32 `json:"types"`
	// Rows lists the tokens whose states Hidden holds.
	Rows   []int     `json:"rows,omitempty"`
	Hidden []float32 `json:"hidden,omitempty"`
	Logits []float32 `json:"logits,omitempty"`
	Vector []float32 `json:"vector,omitempty"`
}

// graph is one result of a model, ready to run.
type graph struct {
	name    string
	out     *tensor.Tensor
	weights tensor.Weights
	texts   []text
	want    func(text) []float32
}

func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func decode[T any](t testing.TB, data []byte) (value T) {
	t.Helper()
	if err := json.Unmarshal(data, &value); err != nil {
		t.Fatal(err)
	}
	return value
}

func fixture(name string) fs.FS { return os.DirFS(filepath.Join("testdata", name)) }

func fixtureNames(t testing.TB) (names []string) {
	for _, file := range must(filepath.Glob("testdata/*/reference.json"))(t) {
		names = append(names, filepath.Base(filepath.Dir(file)))
	}
	if len(names) == 0 {
		t.Fatal("there are no models in testdata")
	}
	return names
}

func referenceOf(t testing.TB, name string) reference {
	return decode[reference](t, must(fs.ReadFile(fixture(name), "reference.json"))(t))
}

// graphsOf builds each result that the reference holds.
func graphsOf(t testing.TB, name string, folder fs.FS, r reference) (graphs []graph) {
	c := must(ReadConfig(folder))(t)
	add := func(result string, out *tensor.Tensor, want func(text) []float32) {
		graphs = append(graphs, graph{name + "/" + result, out, must(c.Bind(out, folder))(t), r.Texts, want})
	}
	add("hidden", c.Encoder(), func(x text) []float32 { return x.Hidden })
	if r.Texts[0].Logits != nil {
		add("logits", must(c.Classifier(r.Frame))(t), func(x text) []float32 { return x.Logits })
	}
	if r.Texts[0].Vector != nil {
		add("vector", must(c.Embedder(must(ReadSentence(folder))(t)))(t), func(x text) []float32 { return x.Vector })
	}
	return graphs
}

func tinyGraphs(t testing.TB) (graphs []graph) {
	for _, name := range fixtureNames(t) {
		graphs = append(graphs, graphsOf(t, name, fixture(name), referenceOf(t, name))...)
	}
	return graphs
}

// rows is the number of rows that a text has in the result.
func (g graph) rows(x text) int {
	if g.out.Rows.Kind == tensor.Tokens {
		return len(x.IDs)
	}
	return 1
}

// compare checks the rows of all the texts against transformers'.
func (g graph) compare(t *testing.T, got []float32, tolerance float64) {
	t.Helper()
	width, worst := g.out.Width, 0.0
	for i, x := range g.texts {
		want, kept := g.want(x), []int{0}
		if g.out.Rows.Kind == tensor.Tokens {
			kept = x.Rows
		}
		if len(want) != len(kept)*width || len(got) < g.rows(x)*width {
			t.Fatalf("text %d: the result's width or number of rows is wrong", i)
		}
		for j, value := range want {
			worst = max(worst, math.Abs(float64(got[kept[j/width]*width+j%width]-value)))
		}
		got = got[g.rows(x)*width:]
	}
	t.Logf("largest difference from transformers: %.2g", worst)
	if !(worst <= tolerance) || len(got) > 0 {
		t.Errorf("the limit is %g, and %d values are left over", tolerance, len(got))
	}
}
