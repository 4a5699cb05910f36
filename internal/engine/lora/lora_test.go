package lora

import (
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/tameez/tameez/internal/engine/kernel"
	"github.com/tameez/tameez/internal/engine/nn"
	"github.com/tameez/tameez/internal/engine/tensor"
)

func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func distance(got, want []float32) (worst float64) {
	for i := range want {
		worst = max(worst, math.Abs(float64(got[i]-want[i])))
	}
	return worst
}

func near(t *testing.T, what string, got, want []float32, tolerance float64) {
	t.Helper()
	worst := distance(got, want)
	if t.Logf("%s: off by %.2g at most", what, worst); !(worst <= tolerance) {
		t.Errorf("the limit is %g", tolerance)
	}
}

func everything(string) bool { return true }

// layer is a graph with one linear layer, and weights of zero.
func layer(inputs, outputs int) (out *tensor.Tensor, weight *tensor.Param, base tensor.Weights) {
	out = nn.Root.Project("layer", nn.Root.Embed("words", 1, inputs, tensor.Index{}), outputs, false)
	weight = out.Params()[0]
	return out, weight, tensor.Weights{"words.weight": make(tensor.Floats, inputs), weight.Name: make(tensor.Floats, weight.Size())}
}

func TestOnlyTheChosenLinearLayersGetAdapters(t *testing.T) {
	x := nn.Root.Convolve("convolution", nn.Root.Embed("words", 5, 8, tensor.Index{}), 3)
	out := nn.Root.Linear("head", nn.Root.Linear("twice", nn.Root.Linear("twice", x, 8), 8), 2)
	adapted := Attach(out, Settings{Rank: 2, Alpha: 2, Dropout: 0.25}, func(weight string) bool { return weight != "head.weight" })
	var names []string
	for _, t := range tensor.Order(adapted) {
		if op, ok := t.Op.(tensor.Linear); ok && t.In[0].Op == (tensor.Dropout{Rate: 0.25}) {
			names = append(names, op.Weight.Name)
		}
	}
	if want := []string{"twice.lora_A.weight", "twice.lora_A.weight"}; !slices.Equal(names, want) || len(Fresh(adapted, 1)) != 2 {
		t.Errorf("dropout feeds %q, and there are %d fresh weights", names, len(Fresh(adapted, 1)))
	}
}

func TestFreshWeightsStartAsPEFTs(t *testing.T) {
	const inputs, bound = 400, 0.05
	out, weight, _ := layer(inputs, 7)
	s := Settings{Rank: 8, Alpha: 8}
	a, b := s.Pair(weight)
	fresh := func(seed uint64, p *tensor.Param) []float32 { return Fresh(Attach(out, s, everything), seed).All(p) }
	near(t, "B", fresh(1, b), make([]float32, b.Size()), 0)
	sorted := slices.Sorted(slices.Values(fresh(1, a)))
	near(t, "A's range and median", []float32{sorted[0], sorted[len(sorted)/2], sorted[len(sorted)-1]}, []float32{-bound, 0, bound}, bound/20)
	if !slices.Equal(fresh(1, a), fresh(1, a)) || slices.Equal(fresh(1, a), fresh(2, a)) {
		t.Error("A does not follow the seed")
	}
}

func TestAnyRangeOfAMergedMatrixHoldsTheProduct(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		inputs, s := rapid.IntRange(1, 150).Draw(t, "inputs"), Settings{Rank: rapid.IntRange(1, 5).Draw(t, "rank"), Alpha: 3}
		out, weight, base := layer(inputs, 4)
		a, b := s.Pair(weight)
		draw := func(p *tensor.Param) tensor.Floats {
			return rapid.SliceOfN(rapid.Float32Range(-1, 1), p.Size(), p.Size()).Draw(t, p.Name)
		}
		want, down, up := draw(weight), draw(a), draw(b)
		merged, err := Merge(out, base, tensor.Weights{weight.Name: slices.Clone(want), a.Name: down, b.Name: up}, s)
		if err != nil {
			t.Fatal(err)
		}
		for i := range want {
			for k := range s.Rank {
				want[i] += 3 / float32(s.Rank) * up[i/inputs*s.Rank+k] * down[k*inputs+i%inputs]
			}
		}
		from := rapid.IntRange(0, len(want)).Draw(t, "from")
		n, got := rapid.IntRange(0, len(want)-from).Draw(t, "n"), make([]float32, len(want)+kernel.Block)
		merged[weight.Name].Read(got[:n], from)
		if !(distance(got, want[from:from+n]) < 1e-5) || slices.ContainsFunc(got[n:], func(x float32) bool { return x != 0 }) {
			t.Fatalf("got %v, want %v", got, want[from:from+n])
		}
	})
}

func TestMergeNamesWhatIsMissing(t *testing.T) {
	out, _, base := layer(2, 2)
	for name, c := range map[string]struct{ base, adapter tensor.Weights }{
		"words.weight":        {},
		"layer.lora_B.weight": {base, tensor.Weights{"layer.lora_A.weight": tensor.Floats{1, 1}}},
	} {
		if _, err := Merge(out, c.base, c.adapter, Settings{Rank: 1}); err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("without %s: %v", name, err)
		}
	}
}

func BenchmarkMergedRead(b *testing.B) {
	const width = 768
	out, weight, base := layer(width, 4*width)
	s, row := Settings{Rank: 16, Alpha: 32}, kernel.Aligned(width)
	values := must(Merge(out, base, Fresh(Attach(out, s, everything), 1), s))(b)[weight.Name]
	for b.Loop() {
		for from := 0; from < weight.Size(); from += width {
			values.Read(row, from)
		}
	}
	b.ReportMetric(float64(b.Elapsed())/float64(b.N*weight.Size()), "ns/value")
}
