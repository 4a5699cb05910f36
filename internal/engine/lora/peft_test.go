package lora

import (
	"encoding/json"
	"io/fs"
	"maps"
	"os"
	"strings"
	"testing"

	"github.com/tameez/tameez/internal/encoder/transformer/arch"
	"github.com/tameez/tameez/internal/engine/cpu"
	"github.com/tameez/tameez/internal/engine/nf4"
	"github.com/tameez/tameez/internal/engine/optim"
	"github.com/tameez/tameez/internal/engine/tensor"
	"github.com/tameez/tameez/internal/hub/checkpoint"
)

// bench/reference/adapters.py trains these with PEFT.
var trainedByPEFT = map[string]Settings{"bert": {Rank: 3, Alpha: 5}, "llama": {Rank: 2, Alpha: 3, RankStabilised: true}}

var exact = cpu.Options{Precision: cpu.Float32}

// tiny is a classifier with the adapters that PEFT started from.
type tiny struct {
	plain, adapted *tensor.Tensor
	base, adapter  tensor.Weights
	batch          tensor.Batch
	references     *checkpoint.Checkpoint
}

func loadTiny(t *testing.T, name string) *tiny {
	folder := os.DirFS("../../encoder/transformer/arch/testdata/" + name)
	var inputs struct {
		Frame []int32
		Texts []struct{ IDs []int32 }
	}
	if err := json.Unmarshal(must(fs.ReadFile(folder, "reference.json"))(t), &inputs); err != nil {
		t.Fatal(err)
	}
	config := must(arch.ReadConfig(folder))(t)
	m := &tiny{plain: tensor.ForScoring(must(config.Classifier(inputs.Frame))(t)), adapter: tensor.Weights{}}
	m.base = must(config.Bind(m.plain, folder))(t)
	m.references = must(checkpoint.OpenNamed(os.DirFS("testdata"), name+".safetensors", ""))(t)
	for _, key := range m.references.Names() {
		if weight, found := strings.CutPrefix(key, "start/"); found {
			m.adapter[weight], _ = m.references.Tensor(key)
		}
	}
	m.adapted = Attach(m.plain, trainedByPEFT[name], func(weight string) bool {
		return m.adapter[strings.TrimSuffix(weight, weightSuffix)+suffixA] != nil
	})
	for i, text := range inputs.Texts {
		m.batch.IDs = append(m.batch.IDs, text.IDs...)
		target := make([]float32, m.plain.Width)
		target[i%len(target)] = 1 / float32(len(inputs.Texts))
		m.batch.Ends, m.batch.Targets = append(m.batch.Ends, len(m.batch.IDs)), append(m.batch.Targets, target...)
	}
	m.batch.Types = make([]int32, len(m.batch.IDs))
	return m
}

func (m *tiny) reference(key string) []float32 {
	found, _ := m.references.Tensor(key)
	return tensor.Weights{key: found}.All(&tensor.Param{Name: key, Shape: found.Shape()})
}

func (m *tiny) logits(t *testing.T, out *tensor.Tensor, weights tensor.Weights) []float32 {
	logits := make([]float32, len(m.batch.Targets))
	if err := must(cpu.Compile(out, weights, exact))(t).Run(t.Context(), &m.batch, logits, 1); err != nil {
		t.Fatal(err)
	}
	return logits
}

func union(a, b tensor.Weights) tensor.Weights {
	both := maps.Clone(a)
	maps.Copy(both, b)
	return both
}

func TestLogitsAgreeWithPEFTMergedOrNot(t *testing.T) {
	for name, s := range trainedByPEFT {
		m := loadTiny(t, name)
		near(t, name+" unmerged", m.logits(t, m.adapted, union(m.base, m.adapter)), m.reference("logits"), 1e-5)
		near(t, name+" merged", m.logits(t, m.plain, must(Merge(m.plain, m.base, m.adapter, s))(t)), m.reference("logits"), 1e-5)
	}
}

func (m *tiny) trainer(t *testing.T) *cpu.Trainer {
	trainer := must(cpu.NewTrainer(m.adapted.Loss(tensor.SoftmaxLoss), union(m.base, m.adapter), cpu.Training{
		Options:   exact,
		Optimiser: optim.Optimiser{Kind: optim.AdamW, Beta1: 0.9, Beta2: 0.999, Epsilon: 1e-8, Decay: 0.1},
		Trains:    func(name string) bool { return m.adapter[name] != nil },
	}))(t)
	trainer.Start(len(m.batch.IDs))
	return trainer
}

func TestGradientsAndTenStepsAgreeWithPEFT(t *testing.T) {
	for name := range trainedByPEFT {
		m := loadTiny(t, name)
		trainer := m.trainer(t)
		compare := func(kind string, values func(*tensor.Param) []float32, tolerance float64) {
			var got, want []float32
			for _, p := range tensor.Params(m.adapted) {
				if trainer.Trains(p.Name) {
					got, want = append(got, values(p)...), append(want, m.reference(kind+"/"+p.Name)...)
				}
			}
			near(t, name+" "+kind, got, want, tolerance)
		}
		for step := range 10 {
			if must(trainer.Step(t.Context(), &m.batch, 0.01))(t); step == 0 {
				compare("gradient", func(p *tensor.Param) []float32 { return trainer.Gradient(p.Name) }, 1e-5)
			}
		}
		compare("end", trainer.Weights().All, 1e-4)
	}
}

func TestAnAdapterTrainedOverNF4MergesIntoIt(t *testing.T) {
	m := loadTiny(t, "llama")
	for _, p := range tensor.Params(m.plain) {
		if strings.HasSuffix(p.Name, "_proj.weight") {
			m.base[p.Name] = nf4.Quantise(m.base[p.Name], p.Size())
		}
	}
	trainer := m.trainer(t)
	before := must(trainer.Step(t.Context(), &m.batch, 0.01))(t)
	if after := must(trainer.Step(t.Context(), &m.batch, 0.01))(t); !(after.Loss < before.Loss) {
		t.Errorf("the loss went from %v to %v", before.Loss, after.Loss)
	}
	merged := must(Merge(m.plain, nil, trainer.Weights(), trainedByPEFT["llama"]))(t)
	near(t, "logits", m.logits(t, m.plain, merged), m.logits(t, m.adapted, trainer.Weights()), 1e-5)
}
