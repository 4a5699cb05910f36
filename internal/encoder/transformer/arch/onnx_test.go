//go:build checkpoints

package arch

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"github.com/tameez/tameez/internal/engine/cpu"
	"github.com/tameez/tameez/internal/engine/onnx"
	"github.com/tameez/tameez/internal/engine/tensor"
)

// python runs a script of bench/reference and returns its lines, of which there must be so many.
func python(t *testing.T, lines int, input []byte, script string, args ...string) [][]byte {
	t.Helper()
	program := os.Getenv("TAMEEZ_PYTHON")
	if program == "" {
		t.Fatal("set TAMEEZ_PYTHON to a Python that has sentence-transformers, onnx and onnxruntime")
	}
	var remarks bytes.Buffer
	cmd := exec.CommandContext(t.Context(), program, append([]string{"../../../../bench/reference/" + script}, args...)...)
	cmd.Stdin, cmd.Stderr = bytes.NewReader(input), &remarks
	out, err := cmd.Output()
	got := slices.Collect(bytes.Lines(out))
	if err != nil || len(got) != lines {
		t.Fatalf("%s gave %d lines of %d: %v\n%s", script, len(got), lines, err, &remarks)
	}
	return got
}

// compareONNX runs each graph in ONNX Runtime, as it was built and as it is for scoring.
func compareONNX(t *testing.T, graphs []graph, tolerance float64) {
	var all []graph
	for _, g := range graphs {
		narrowed := g
		narrowed.name, narrowed.out = g.name+"/scoring", tensor.ForScoring(g.out)
		all = append(all, g, narrowed)
	}
	dir := t.TempDir()
	var jobs []byte
	for i, g := range all {
		job := struct {
			File  string `json:"file"`
			Texts []text `json:"texts"`
		}{filepath.Join(dir, strconv.Itoa(i)+".onnx"), g.texts}
		file := must(os.Create(job.File))(t)
		if err := errors.Join(onnx.Write(file, g.out, g.weights), file.Close()); err != nil {
			t.Fatal(err)
		}
		jobs = append(append(jobs, must(json.Marshal(job))(t)...), '\n')
	}
	for i, line := range python(t, len(all), jobs, "onnx_run.py") {
		t.Run(all[i].name, func(t *testing.T) { all[i].compare(t, decode[[]float32](t, line), tolerance) })
	}
}

func TestONNXRuntimeAgreesOnTinyModels(t *testing.T) { compareONNX(t, tinyGraphs(t), 1e-4) }

// The CPU back end's LSTM stands in for PyTorch's, with which TestTrainingAgreesWithPyTorch compares it.
func TestONNXRuntimeAgreesOnABiLSTM(t *testing.T) {
	c := must(ReadConfig(fixture("bert")))(t)
	g := graph{name: "bilstm", out: biLSTM(c.Encoder(), 5).Pool(tensor.Mean), texts: referenceOf(t, "bert").Texts}
	g.weights, _ = bindTraining(t, c, g.out, fixture("bert"), 1)
	vectors := g.run(t, cpu.Options{Precision: cpu.Float32, Threads: 1})
	for i := range g.texts {
		g.texts[i].Vector = vectors[i*g.out.Width:][:g.out.Width]
	}
	g.want = func(x text) []float32 { return x.Vector }
	compareONNX(t, []graph{g}, 1e-5)
}
