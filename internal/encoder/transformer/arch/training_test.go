package arch

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"maps"
	"math"
	"os"
	"path"
	"slices"
	"testing"

	"github.com/tameez/tameez/internal/engine/cpu"
	"github.com/tameez/tameez/internal/engine/kernel"
	"github.com/tameez/tameez/internal/engine/nn"
	"github.com/tameez/tameez/internal/engine/optim"
	"github.com/tameez/tameez/internal/engine/tensor"
)

// trainingRun is ten steps of PyTorch. bench/reference/training.py writes them, and explains the fields.
type trainingRun struct {
	Checkpoint, Head, Variant string
	Optimiser                 optim.Optimiser
	Sigmoid                   bool
	ClassWeights              []float32 `json:"class_weights"`
	Frozen                    int
	Frame                     []int32
	Batches                   [][]labelled
	Fresh                     []string
	// Steps holds each step's rate, loss and length of the gradient.
	Steps [][3]float64
	// Sketches holds each trained weight's first gradient, and how it changed over all the steps.
	Sketches map[string][2]sketch
}

type labelled struct {
	IDs, Types []int32
	// Truth is negative where it is unknown.
	Truth []int
}

// sketch is a tensor's length and two projections.
type sketch [3]float64

// noise gives a value of a weight three numbers from -1 to 1: a start, and one for each projection.
func noise(name string, i int) (numbers [3]float64) {
	digest := sha256.Sum256(fmt.Appendf(nil, "%s %d", name, i))
	for j := range numbers {
		numbers[j] = float64(digest[j])/127.5 - 1
	}
	return numbers
}

func sketchOf(name string, values []float32) (s sketch) {
	for i, value := range values {
		v, directions := float64(value), noise(name, i)
		s = sketch{s[0] + v*v, s[1] + v*directions[1], s[2] + v*directions[2]}
	}
	s[0] = math.Sqrt(s[0])
	return s
}

// differsFrom is the largest difference as a share of the other's length, or of floor if that is more.
func (s sketch) differsFrom(other sketch, floor float64) (worst float64) {
	for i := range s {
		worst = max(worst, math.Abs(s[i]-other[i])/max(other[0], floor))
	}
	return worst
}

func (r trainingRun) loss(t *testing.T, c *Config) *tensor.Tensor {
	const lstmWidth = 10
	var logits *tensor.Tensor
	switch r.Head {
	case "masked":
		return must(c.MaskedLanguage())(t).Loss(tensor.AnswerLoss)
	case "lstm":
		logits = nn.Root.Linear("output", nn.Root.LSTM("lstm", c.Encoder(), lstmWidth).Pool(tensor.Mean), len(c.Labels))
	case "bilstm":
		logits = nn.Root.Linear("output", biLSTM(c.Encoder(), lstmWidth).Pool(tensor.Mean), len(c.Labels))
	default:
		logits = must(c.Classifier(r.Frame))(t)
	}
	if r.Sigmoid {
		return logits.Loss(tensor.SigmoidLoss)
	}
	return logits.Loss(tensor.SoftmaxLoss)
}

// batch makes the loss a mean, as PyTorch does: over the known truths, or by the weights of their classes.
func (r trainingRun) batch(texts []labelled) *tensor.Batch {
	var b tensor.Batch
	var total float32
	for _, x := range texts {
		for i, truth := range x.Truth {
			switch {
			case r.Sigmoid && truth < 0:
				b.Targets = append(b.Targets, 0, 0)
			case r.Sigmoid:
				b.Targets, total = append(b.Targets, float32(truth)*r.ClassWeights[i], float32(1-truth)), total+1
			case r.Head != "masked":
				targets := make([]float32, len(r.ClassWeights))
				targets[truth] = r.ClassWeights[truth]
				b.Targets, total = append(b.Targets, targets...), total+targets[truth]
			case truth >= 0:
				b.Answers = append(b.Answers, tensor.Answer{Token: len(b.IDs) + i, Class: truth})
			}
		}
		b.IDs, b.Types = append(b.IDs, x.IDs...), append(b.Types, x.Types...)
		b.Ends = append(b.Ends, len(b.IDs))
	}
	for i := range b.Targets {
		b.Targets[i] /= total
	}
	for i := range b.Answers {
		b.Answers[i].Weight = 1 / float32(len(b.Answers))
	}
	return &b
}

// start gives a trainer with the weights that PyTorch started from, and those of them that it trains.
func (r trainingRun) start(t *testing.T, kernels *kernel.Set) (*cpu.Trainer, map[string][]float32) {
	c := must(must(ReadConfig(fixture(r.Checkpoint)))(t).With(Changes{Dropout: new(float32)}))(t)
	loss := r.loss(t, c)
	weights, fresh := bindTraining(t, c, loss, fixture(r.Checkpoint), 1)
	if slices.Sort(fresh); !slices.Equal(fresh, r.Fresh) {
		t.Fatalf("%v are fresh, want %v", fresh, r.Fresh)
	}
	before := map[string][]float32{}
	for _, p := range tensor.Params(loss) {
		if slices.Contains(fresh, p.Name) {
			values := make(tensor.Floats, p.Size())
			for i := range values {
				values[i] = float32(0.3 * noise(p.Name, i)[0])
			}
			weights[p.Name] = values
		}
		if place := c.Place(p.Name); r.Frozen == 0 || place.Part == Head || place.Layer >= r.Frozen {
			before[p.Name] = weights.All(p)
		}
	}
	if got, want := slices.Sorted(maps.Keys(before)), slices.Sorted(maps.Keys(r.Sketches)); !slices.Equal(got, want) {
		t.Fatalf("%v are trained, want %v", got, want)
	}
	r.Optimiser.EveryRow = true
	trainer := must(cpu.NewTrainer(loss, weights, cpu.Training{
		Options:   cpu.Options{Precision: cpu.Float32, Threads: 2, Kernels: kernels},
		Optimiser: r.Optimiser, Trains: func(name string) bool { return before[name] != nil },
	}))(t)
	trainer.Start(c.MaxTokens)
	return trainer, before
}

func (r trainingRun) compare(t *testing.T, kernels *kernel.Set) {
	// The floors are for what is zero but for rounding, such as the gradient of the keys' bias.
	const tolerance, gradientFloor, changeFloor = 2e-4, 1e-2, 3e-2
	worst := map[string]float64{}
	check := func(what, where string, difference float64) {
		if worst[what] = max(worst[what], difference); !(difference <= tolerance) {
			t.Errorf("the %s of %s differs by %.2g", what, where, difference)
		}
	}
	trainer, before := r.start(t, kernels)
	for i, step := range r.Steps {
		got := must(trainer.Step(t.Context(), r.batch(r.Batches[i%len(r.Batches)]), step[0]))(t)
		check("loss", fmt.Sprint("step ", i), math.Abs(got.Loss/step[1]-1))
		check("length", fmt.Sprint("step ", i), math.Abs(got.GradientLength/step[2]-1))
		if i == 0 {
			for name, want := range r.Sketches {
				check("gradient", name, sketchOf(name, trainer.Gradient(name)).differsFrom(want[0], gradientFloor))
			}
		}
	}
	for name, old := range before {
		change := make([]float32, len(old))
		trainer.Weights()[name].Read(change, 0)
		for i := range change {
			change[i] -= old[i]
		}
		check("change", name, sketchOf(name, change).differsFrom(r.Sketches[name][1], changeFloor))
	}
	t.Logf("largest differences from PyTorch: %.2g %.2g %.2g %.2g in loss, length, gradient and change",
		worst["loss"], worst["length"], worst["gradient"], worst["change"])
}

func TestTrainingAgreesWithPyTorch(t *testing.T) {
	untested := map[string]bool{}
	for _, f := range families {
		untested[f.modelType] = true
	}
	for line := range bytes.Lines(must(os.ReadFile("testdata/training.jsonl"))(t)) {
		r := decode[trainingRun](t, line)
		delete(untested, must(ReadConfig(fixture(r.Checkpoint)))(t).ModelType)
		for _, kernels := range kernel.Runnable() {
			t.Run(path.Join(kernels.Name, r.Checkpoint, r.Head, r.Variant), func(t *testing.T) { r.compare(t, kernels) })
		}
	}
	if len(untested) > 0 {
		t.Errorf("there is no run of %v", untested)
	}
}
