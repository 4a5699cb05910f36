package cpu

import (
	"bytes"
	"errors"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tameez/tameez/internal/engine/kernel"
	"github.com/tameez/tameez/internal/engine/optim"
	"github.com/tameez/tameez/internal/engine/tensor"
)

var adamW = optim.Optimiser{Kind: optim.AdamW, Beta1: 0.9, Beta2: 0.999, Epsilon: 1e-8, Decay: 0.01, Clip: 1}

func everything(string) bool { return true }

func start(t *testing.T, loss *tensor.Tensor, weights tensor.Weights, o Options, trains func(string) bool) *Trainer {
	trainer, err := NewTrainer(loss, weights, Training{Options: o, Optimiser: adamW, Trains: trains, Seed: 7})
	if err != nil {
		t.Fatal(err)
	}
	trainer.Start(longest)
	return trainer
}

func takeStep(t *testing.T, trainer *Trainer, b *tensor.Batch, rate float64) Outcome {
	o, err := trainer.Step(t.Context(), b, rate)
	if err != nil {
		t.Fatal(err)
	}
	return o
}

func labelled(b *tensor.Batch, perText int) *tensor.Batch {
	random := rand.New(rand.NewPCG(4, 4))
	for range len(b.Ends) * perText {
		b.Targets = append(b.Targets, random.Float32()*random.Float32())
	}
	return b
}

func tied(dropout float32) *tensor.Tensor {
	x := tokens(dropout).Ask()
	return x.Linear(param("words", vocabulary, x.Width), nil).Concat(linear("others", x, 2)).Loss(tensor.AnswerLoss)
}

// eitherWay guesses a token from those on each side of it.
func eitherWay() *tensor.Tensor {
	guess := func(shift int) *tensor.Tensor {
		return linear("guess", bagged().AskBeside(shift), 3*vocabulary).Loss(tensor.AnswerLoss)
	}
	return guess(-1).Add(guess(1))
}

func matched() *tensor.Tensor {
	x := bagged()
	read := linear("gates", x.Part(1), 256).LSTM(tensor.LSTM{Weight: param("back", 256, 64), Bias: param("bias", 256), Reverse: true})
	return x.Part(0).Pool(tensor.RootMean).Match(linear("narrow", read.Pool(tensor.Mean), 24).Scale(3))
}

func bagged() *tensor.Tensor {
	return tensor.Lookup(param("words", vocabulary, 24), tensor.Index{Kind: tensor.ID}).Activate(tensor.Tanh)
}

// pairs has bags among its tokens, one of them empty, and each text is of two types.
func pairs() *tensor.Batch {
	b := randomBatch(5, 6, 3, 40)
	b.Bags = new(tensor.Bags)
	b.IDs[1], b.IDs[7], b.IDs[20] = b.Bags.Add(3, 4, 4), b.Bags.Add(), b.Bags.Add(9)
	for token := range b.IDs {
		b.Types = append(b.Types, int32(token%3%2))
	}
	b.Answers = []tensor.Answer{{Token: 2, Class: 200, Weight: 1}, {Token: 7, Class: 3, Weight: 0.5}, {Token: 21, Class: 70, Weight: 1}}
	return b
}

// Moving a weight along its gradient must raise the loss by the gradient's length, dropout and all.
func TestGradientsAreTheSlopesOfTheLoss(t *testing.T) {
	for name, c := range map[string]struct {
		loss  *tensor.Tensor
		batch *tensor.Batch
	}{
		"softmax":    {picked(0.2).Loss(tensor.SoftmaxLoss), labelled(randomBatch(5, 6, 1, 70), classes)},
		"sigmoid":    {pooled(0).Loss(tensor.SigmoidLoss), labelled(randomBatch(5, 6, 1, 70), 2*classes)},
		"answers":    {tied(0.2), randomBatch(5, 6, 1, 70)},
		"either way": {eitherWay(), pairs()},
		"match":      {matched(), labelled(pairs(), 1)},
	} {
		t.Run(name, func(t *testing.T) {
			weights, b, exact := randomWeights(c.loss), c.batch, Options{Precision: Float32}
			trainer := start(t, c.loss, weights, exact, everything)
			takeStep(t, trainer, b, 0)
			for _, p := range tensor.Params(c.loss) {
				const move = 0.004
				gradient := trainer.Gradient(p.Name)
				length := math.Sqrt(dot(gradient, gradient))
				lossAt := func(distance float64) float64 {
					moved, values := maps.Clone(weights), weights.All(p)
					for i, slope := range gradient {
						values[i] += float32(distance / length * float64(slope))
					}
					moved[p.Name] = tensor.Floats(values)
					return takeStep(t, start(t, c.loss, moved, exact, func(name string) bool { return name == p.Name }), b, 0).Loss
				}
				if slope := (lossAt(move) - lossAt(-move)) / (2 * move); !(math.Abs(slope-length) < 0.02*length+5e-4) {
					t.Errorf("%s: the gradient's length is %v, and the slope along it %v", p.Name, length, slope)
				}
			}
		})
	}
}

func dot(a, b []float32) (sum float64) {
	for i := range a {
		sum += float64(a[i]) * float64(b[i])
	}
	return sum
}

func sameGradients(t *testing.T, loss *tensor.Tensor, got, want *Trainer, tolerance float64) {
	t.Helper()
	for _, p := range tensor.Params(loss) {
		if got.Trains(p.Name) {
			a, b := got.Gradient(p.Name), want.Gradient(p.Name)
			if distance := math.Sqrt(max(dot(a, a)-2*dot(a, b)+dot(b, b), 0)); !(distance <= tolerance*(math.Sqrt(dot(b, b))+0.1)) {
				t.Errorf("%s in %s: the gradient of %s is off by %v of %v", got.Kernels.Name, got.Precision, p.Name, distance, math.Sqrt(dot(b, b)))
			}
		}
	}
}

func TestEveryKernelSetAndPrecisionGivesTheSameGradients(t *testing.T) {
	loss := picked(0.1).Loss(tensor.SoftmaxLoss)
	weights, b := randomWeights(loss), labelled(randomBatch(6, 9, 3, 66), classes)
	want := start(t, loss, weights, Options{Precision: Float32}, everything)
	takeStep(t, want, b, 0)
	for _, set := range kernel.Runnable() {
		for precision, tolerance := range map[Precision]float64{Float32: 1e-4, BFloat16: 0.1} {
			got := start(t, loss, weights, Options{Precision: precision, Kernels: set}, everything)
			takeStep(t, got, b, 0)
			sameGradients(t, loss, got, want, tolerance)
		}
	}
}

type compact struct{ tensor.Values }

func (compact) Bytes() int { return 0 }

func TestAccumulationFreezingAndCompactWeightsChangeNoGradient(t *testing.T) {
	loss, exact := tied(0), Options{Precision: Float32}
	weights, b := randomWeights(loss), randomBatch(7, 9, 30, 3, 20, 12)
	want, inParts := start(t, loss, weights, exact, everything), start(t, loss, weights, exact, everything)
	inParts.jobTokens = 20
	small := tensor.Weights{}
	for name, values := range weights {
		small[name] = compact{values}
	}
	frozen := start(t, loss, small, exact, func(name string) bool { return name == "gain" || strings.HasPrefix(name, "up") })
	for _, trainer := range []*Trainer{want, inParts, frozen} {
		takeStep(t, trainer, randomBatch(8, 40), 0) // whose gradients must be forgotten
		takeStep(t, trainer, b, 0)
	}
	sameGradients(t, loss, inParts, want, 1e-4)
	sameGradients(t, loss, frozen, want, 1e-4)
}

func TestFrozenLayersCostNoBackwardPass(t *testing.T) {
	loss := picked(0).Loss(tensor.SoftmaxLoss)
	trainer := start(t, loss, randomWeights(loss), Options{}, func(name string) bool { return name == "logits" })
	if steps := trainer.compiler.steps; steps[len(steps)-2].out != trainer.job.out {
		t.Error("more than the one weight's gradient follows the loss")
	}
}

func allWeights(loss *tensor.Tensor, trainer *Trainer) (all []float32) {
	for _, p := range tensor.Params(loss) {
		all = append(all, trainer.Weights().All(p)...)
	}
	return all
}

func TestTrainingFitsAndResumesExactlyOnAnyThreads(t *testing.T) {
	loss := picked(0.1).Loss(tensor.SoftmaxLoss)
	weights, b := randomWeights(loss), randomBatch(9, 4, 7, 5)
	b.Targets = []float32{1, 0, 0, 0, 1, 0, 0, 0, 1}
	unbroken, resumed := start(t, loss, weights, Options{}, everything), start(t, loss, weights, Options{Threads: 1}, everything)
	var state bytes.Buffer
	var losses []float64
	for step := range 60 {
		if step == 30 {
			if err := errors.Join(unbroken.Save(&state, true), resumed.Load(bytes.NewReader(state.Bytes()))); err != nil {
				t.Fatal(err)
			}
		}
		if losses = append(losses, takeStep(t, unbroken, b, 0.01).Loss); step >= 30 {
			takeStep(t, resumed, b, 0.01)
		}
	}
	if losses[59] > losses[0]/10 {
		t.Errorf("the loss went from %v to %v", losses[0], losses[59])
	}
	if !slices.Equal(allWeights(loss, unbroken), allWeights(loss, resumed)) {
		t.Error("the resumed run ends with other weights")
	}
	positions := param("positions", longest, 24)
	if used := 7 * 24; !slices.Equal(unbroken.Weights().All(positions)[used:], weights.All(positions)[used:]) {
		t.Error("rows that no text used have changed")
	}
	state.Bytes()[state.Len()/2]++
	if err := resumed.Load(&state); !errors.Is(err, errState) {
		t.Errorf("a damaged state gives %v", err)
	}
}

func TestAStepThatIsNotFiniteChangesNothing(t *testing.T) {
	loss := picked(0).Loss(tensor.SoftmaxLoss)
	trainer, b := start(t, loss, randomWeights(loss), Options{}, everything), labelled(randomBatch(1, 4), classes)
	before := allWeights(loss, trainer)
	b.Targets[0] = float32(math.Inf(1))
	if _, err := trainer.Step(t.Context(), b, 0.1); !errors.Is(err, ErrNotFinite) || !slices.Equal(before, allWeights(loss, trainer)) {
		t.Errorf("got %v, or changed weights", err)
	}
}
