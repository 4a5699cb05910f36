// Command training is tameez's trainer as a worker of bench/peers/training.py: it takes a step on
// each batch of each job that it reads, and answers with the time and the losses. bench/run calls it.
//
//	training CHECKPOINT|bilstm METHOD
//
// METHOD is the JSON of a Method of bench/peers/method.py.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"log"
	"maps"
	"os"
	"time"

	"github.com/tameez/tameez/internal/encoder/transformer/arch"
	"github.com/tameez/tameez/internal/engine/cpu"
	"github.com/tameez/tameez/internal/engine/lora"
	"github.com/tameez/tameez/internal/engine/optim"
	"github.com/tameez/tameez/internal/engine/tensor"
	"github.com/tameez/tameez/internal/train/loop"
)

type method struct {
	Rate, Decay, Clip float64
	Window            int
	// A rank of zero means full fine-tuning.
	lora.Settings
	// Words is the size of a BiLSTM's vocabulary, whose vectors train if Tuned.
	Words int
	Tuned bool
}

type comment struct {
	IDs   []int32
	Label int
}

type job struct{ Batches [][]comment }

type answer struct {
	Seconds float64   `json:"seconds"`
	Losses  []float64 `json:"losses"`
	Trained int       `json:"trained"`
}

type learner struct {
	*cpu.Trainer
	rate             float64
	classes, trained int
}

func main() {
	log.SetFlags(0)
	if len(os.Args) != 3 {
		log.Fatal("usage: training MODEL METHOD")
	}
	var m method
	if err := json.Unmarshal([]byte(os.Args[2]), &m); err != nil {
		log.Fatal(err)
	}
	l, err := start(os.Args[1], m)
	if err != nil {
		log.Fatal(err)
	}
	if err := l.serve(context.Background()); !errors.Is(err, io.EOF) {
		log.Fatal(err)
	}
}

func network(checkpoint string, m method) (loop.Network, error) {
	if checkpoint == "bilstm" {
		return bilstm(m), nil
	}
	folder := os.DirFS(checkpoint)
	config, err := arch.ReadConfig(folder)
	if err != nil {
		return loop.Network{}, err
	}
	logits, err := config.Classifier(nil)
	if err != nil {
		return loop.Network{}, err
	}
	weights, _, err := config.BindTraining(logits, folder, 1)
	if err != nil {
		return loop.Network{}, err
	}
	if m.Rank > 0 {
		logits = lora.Attach(logits, m.Settings, func(name string) bool {
			role := config.Place(name).Role
			return role == arch.Query || role == arch.Value
		})
		maps.Copy(weights, lora.Fresh(logits, 1))
	}
	return loop.Network{Out: logits, Weights: weights, Trains: func(name string) bool {
		return m.Rank == 0 || lora.IsAdapter(name) || config.Place(name).Part == arch.Head
	}}, nil
}

func start(checkpoint string, m method) (*learner, error) {
	n, err := network(checkpoint, m)
	if err != nil {
		return nil, err
	}
	l := &learner{rate: m.Rate, classes: n.Out.Width}
	l.Trainer, err = cpu.NewTrainer(n.Out.Loss(tensor.SoftmaxLoss), n.Weights, cpu.Training{
		Optimiser: optim.Optimiser{Kind: optim.AdamW, Beta1: 0.9, Beta2: 0.999, Epsilon: 1e-8, Decay: m.Decay, Clip: m.Clip},
		Trains:    n.Trains, Seed: 1,
	})
	if err != nil {
		return nil, err
	}
	for _, p := range tensor.Params(n.Out) {
		if l.Trains(p.Name) {
			l.trained += p.Size()
		}
	}
	l.Start(m.Window)
	return l, nil
}

func (l *learner) serve(ctx context.Context) error {
	jobs, answers := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	for {
		var j job
		if err := jobs.Decode(&j); err != nil {
			return err
		}
		a, began := answer{Trained: l.trained}, time.Now()
		for _, comments := range j.Batches {
			outcome, err := l.Step(ctx, l.pack(comments), l.rate)
			if err != nil {
				return err
			}
			a.Losses = append(a.Losses, outcome.Loss)
		}
		a.Seconds = time.Since(began).Seconds()
		if err := answers.Encode(a); err != nil {
			return err
		}
	}
}

// pack weighs the targets so that the loss is a mean over the comments.
func (l *learner) pack(comments []comment) *tensor.Batch {
	batch := &tensor.Batch{Targets: make([]float32, l.classes*len(comments))}
	for i, c := range comments {
		batch.IDs = append(batch.IDs, c.IDs...)
		batch.Ends = append(batch.Ends, len(batch.IDs))
		batch.Targets[i*l.classes+c.Label] = 1 / float32(len(comments))
	}
	return batch
}
