package workflow

import (
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/model/dataset"
)

// Voice is how a job speaks while it runs. Any function may be nil.
type Voice struct {
	// Note is told what was chosen, and Warn what was set aside or looks wrong.
	Note, Warn func(string)
	// Progress is told how far a stage has come, maybe from several goroutines at once.
	Progress func(stage string, done, total int)
	// Pulse is told of each step of a neural network's training, and Download how much of a checkpoint's file has come.
	Pulse    func(model.Pulse)
	Download func(file string, done, total int64)
}

// job is one that speaks with this voice.
func (v Voice) job() model.Job {
	return model.Job{Note: v.Note, Warn: v.Warn, Progress: v.Progress, Pulse: v.Pulse}
}

func (v Voice) progress(stage string) func(done, total int) {
	return func(done, total int) { v.job().Report(stage, done, total) }
}

func (v Voice) note(lines ...string) { v.job().Tell(lines...) }
func (v Voice) warn(lines ...string) { v.job().Caution(lines...) }

func (v Voice) tell(remarks dataset.Remarks) {
	v.note(remarks.Notes...)
	v.warn(remarks.Warnings...)
}
