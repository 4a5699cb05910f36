package arch

import (
	"slices"
	"testing"

	"github.com/tameez/tameez/internal/engine/cpu"
	"github.com/tameez/tameez/internal/engine/kernel"
	"github.com/tameez/tameez/internal/engine/tensor"
)

// run puts all the texts in one batch.
func (g graph) run(t *testing.T, o cpu.Options) []float32 {
	var batch tensor.Batch
	rows := 0
	for _, x := range g.texts {
		batch.IDs, batch.Types = append(batch.IDs, x.IDs...), append(batch.Types, x.Types...)
		batch.Ends = append(batch.Ends, len(batch.IDs))
		rows += g.rows(x)
	}
	out := make([]float32, rows*g.out.Width)
	if err := must(cpu.Compile(g.out, g.weights, o))(t).Run(t.Context(), &batch, out, o.Threads); err != nil {
		t.Fatal(err)
	}
	return out
}

func TestTinyModelsAgreeWithTransformers(t *testing.T) {
	graphs := tinyGraphs(t)
	for _, kernels := range kernel.Runnable() {
		for precision, tolerance := range map[cpu.Precision]float64{cpu.Float32: 1e-4, cpu.BFloat16: 0.1, cpu.Int8: 0.3} {
			for _, g := range graphs {
				t.Run(kernels.Name+"/"+string(precision)+"/"+g.name, func(t *testing.T) {
					g.compare(t, g.run(t, cpu.Options{Precision: precision, Threads: 2, Kernels: kernels}), tolerance)
				})
			}
		}
	}
}

// Llama's head passes over a closing token that doubles as padding, which may be all of an empty text.
func TestAHeadNeverReadsBeforeTheStartOfItsText(t *testing.T) {
	folder := fixture("llama-biased")
	c := must(ReadConfig(folder))(t)
	logits := func(frame ...int32) []float32 {
		g := graph{out: must(c.Classifier(frame))(t), texts: []text{{IDs: []int32{2}, Types: []int32{0}}}}
		g.weights = must(c.Bind(g.out, folder))(t)
		return g.run(t, cpu.Options{Precision: cpu.Float32, Threads: 1})
	}
	if got, want := logits(2), logits(); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
