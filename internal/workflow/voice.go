package workflow

import "github.com/tameez/tameez/internal/model/dataset"

// Voice is how a job speaks while it runs. Any function may be nil.
type Voice struct {
	// Note is told what was chosen, and Warn what was set aside or looks wrong.
	Note, Warn func(string)
	// Progress is told how far a stage has come, maybe from several goroutines at once.
	Progress func(stage string, done, total int)
}

func (v Voice) progress(stage string) func(done, total int) {
	return func(done, total int) {
		if v.Progress != nil {
			v.Progress(stage, done, total)
		}
	}
}

func (v Voice) note(lines ...string) { say(v.Note, lines) }
func (v Voice) warn(lines ...string) { say(v.Warn, lines) }

func (v Voice) tell(remarks dataset.Remarks) {
	v.note(remarks.Notes...)
	v.warn(remarks.Warnings...)
}

func say(listener func(string), lines []string) {
	for _, line := range lines {
		if listener != nil {
			listener(line)
		}
	}
}
