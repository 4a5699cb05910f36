package model

import (
	"context"
	"time"
)

// Job is what a training run gets besides its data.
type Job struct {
	Task    Task
	Seed    uint64
	Threads int
	// ClassWeights says, for each output, how much more a yes counts than a no.
	ClassWeights []float64
	// Began is when a time budget starts to run. If it is zero, that is at the first step.
	Began time.Time

	// Any of the rest may be nil. Note is told what was chosen, and Warn what was set aside or looks wrong.
	Note, Warn func(string)
	// Progress is told how far a stage has come, maybe from several goroutines at once.
	Progress func(stage string, done, total int)
	// Pulse is told of each step of a neural network's training.
	Pulse func(Pulse)
}

// Pulse is how the training of a neural network stands.
type Pulse struct {
	// Done is a share of the run.
	Done, Epoch float64
	// Loss and TokensPerSecond are those of the latest steps.
	Loss, TokensPerSecond float64
	// Left is a guess, and stopping early may cut it short.
	Left time.Duration
}

// Report passes progress on.
func (j Job) Report(stage string, done, total int) {
	if j.Progress != nil {
		j.Progress(stage, done, total)
	}
}

// Beat passes a pulse on.
func (j Job) Beat(p Pulse) {
	if j.Pulse != nil {
		j.Pulse(p)
	}
}

// Tell passes notes on.
func (j Job) Tell(lines ...string) { say(j.Note, lines) }

// Caution passes warnings on.
func (j Job) Caution(lines ...string) { say(j.Warn, lines) }

func say(hear func(string), lines []string) {
	for _, line := range lines {
		if hear != nil {
			hear(line)
		}
	}
}

// LogitsOf scores rows, and reports how far it is under the name of a stage.
func (j Job) LogitsOf(ctx context.Context, stage string, s Scorer, e Examples) (Matrix, error) {
	logits := NewMatrix(e.Len(), e.Targets.Columns)
	for from := 0; from < e.Len(); {
		to := from + s.Cost().Step(e.Comments[from:])
		if err := s.Logits(ctx, e.Comments[from:to], logits.Range(from, to), j.Threads); err != nil {
			return logits, err
		}
		from = to
		j.Report(stage, from, e.Len())
	}
	return logits, nil
}

// Trial is one entry of a training history: a setting or a point of a run, and how it did.
type Trial struct {
	Name    string  `json:"name"`
	Steps   int     `json:"steps"`
	ValLoss float64 `json:"val_loss"`
	Chosen  bool    `json:"chosen,omitempty"`

	// The rest is for a point of a run. TrainLoss is the mean of the steps since the point before.
	Epoch         float64 `json:"epoch,omitempty"`
	Rate          float64 `json:"rate,omitempty"`
	TrainLoss     float64 `json:"train_loss,omitempty"`
	TrainAccuracy float64 `json:"train_accuracy,omitempty"`
	ValAccuracy   float64 `json:"val_accuracy,omitempty"`
	// ValMetric is the figure that the best point is chosen by, unless that is the loss.
	ValMetric float64 `json:"val_metric,omitempty"`
	// OutOfTime marks the last point of a run that its time budget hurried or ended.
	OutOfTime bool `json:"out_of_time,omitempty"`
}
