//go:build linux

// Command qlora takes steps of QLoRA on a Llama classifier of Sarvam-1's shape, with random
// weights, and prints their speed and the peak of resident memory.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"strings"
	"testing/fstest"
	"time"

	"github.com/tameez/tameez/internal/encoder/transformer/arch"
	"github.com/tameez/tameez/internal/engine/cpu"
	"github.com/tameez/tameez/internal/engine/lora"
	"github.com/tameez/tameez/internal/engine/nf4"
	"github.com/tameez/tameez/internal/engine/optim"
	"github.com/tameez/tameez/internal/engine/tensor"
	"github.com/tameez/tameez/internal/parallel"
)

const (
	shape = `{"model_type": "llama", "num_hidden_layers": %d, "hidden_size": 2048, "intermediate_size": 11008,
		"num_attention_heads": 16, "num_key_value_heads": 8, "vocab_size": %d}`
	vocabulary, head         = 68096, "score.weight"
	texts, shortest, longest = 16, 8, 40
	gigabyte                 = 1e9
)

func main() {
	layers, steps := flag.Int("layers", 28, "the model's depth"), flag.Int("steps", 2, "how many steps to take")
	flag.Parse()
	if err := run(*layers, *steps); err != nil {
		log.Fatal(err)
	}
}

func run(layers, steps int) error {
	config, err := arch.ReadConfig(fstest.MapFS{"config.json": {Data: fmt.Appendf(nil, shape, layers, vocabulary)}})
	if err != nil {
		return err
	}
	logits, err := config.Classifier(nil)
	if err != nil {
		return err
	}
	adapted := lora.Attach(logits, lora.Settings{Rank: 16, Alpha: 32, Dropout: 0.05}, inLayers)
	weights := lora.Fresh(adapted, 1)
	addBase(weights, tensor.Params(logits))
	trainer, err := cpu.NewTrainer(adapted.Loss(tensor.SoftmaxLoss), weights, cpu.Training{
		Optimiser: optim.Optimiser{Kind: optim.AdamW, Beta1: 0.9, Beta2: 0.999, Epsilon: 1e-8, Clip: 1},
		Trains:    func(name string) bool { return lora.IsAdapter(name) || name == head },
	})
	if err != nil {
		return err
	}
	fmt.Printf("%s in %s; the trainer plans %.2f GB beside the base\n", trainer.Kernels.Name, trainer.Precision, float64(trainer.Memory(longest, 0))/gigabyte)
	trainer.Start(longest)
	random := rand.New(rand.NewPCG(1, 1))
	for step := range steps {
		batch, start := randomBatch(random), now()
		outcome, err := trainer.Step(context.Background(), batch, 1e-4)
		if err != nil {
			return err
		}
		fmt.Printf("step %d: loss %.3f, %d tokens, %.1f a second; %s\n",
			step+1, outcome.Loss, len(batch.IDs), float64(len(batch.IDs))/time.Since(start.wall).Seconds(), start.since())
	}
	return nil
}

func inLayers(name string) bool { return strings.HasPrefix(name, "model.layers.") }

// addBase quantises the matrices of the layers, and leaves the other weights to be made as they are read.
func addBase(weights tensor.Weights, params []*tensor.Param) {
	start, values := now(), make([]tensor.Values, len(params))
	parallel.For(0, len(params), 1, func(i, _ int) {
		switch p := params[i]; {
		case len(p.Shape) == 1:
			values[i] = noise{mean: 1, seed: i}
		case inLayers(p.Name):
			values[i] = nf4.Quantise(noise{seed: i}, p.Size())
		default:
			values[i] = noise{seed: i}
		}
	})
	size, bytes := 0, 0
	for i, p := range params {
		weights[p.Name] = values[i]
		if compact, ok := values[i].(tensor.Compact); ok {
			size, bytes = size+p.Size(), bytes+compact.Bytes()
		}
	}
	fmt.Printf("made and quantised %.2f billion weights into %.2f GB; %s\n", float64(size)/1e9, float64(bytes)/gigabyte, start.since())
}

// noise stands in for a checkpoint on disk: its values are a hash of their place, within 0.03 of mean.
type noise struct {
	mean float32
	seed int
}

func (n noise) Read(dst []float32, from int) {
	const odd = 0x9e3779b97f4a7c15
	for i := range dst {
		hash := (uint64(n.seed)<<32 + uint64(from+i)) * odd
		dst[i] = n.mean + float32(int32((hash^hash>>32)*odd>>32))*(0.03/(1<<31))
	}
}

func (noise) Evict() {}

func randomBatch(random *rand.Rand) *tensor.Batch {
	batch := &tensor.Batch{Targets: make([]float32, 2*texts)}
	for text := range texts {
		for range shortest + random.IntN(longest-shortest+1) {
			batch.IDs = append(batch.IDs, random.Int32N(vocabulary))
		}
		batch.Ends, batch.Targets[2*text+text%2] = append(batch.Ends, len(batch.IDs)), 1.0/texts
	}
	return batch
}
