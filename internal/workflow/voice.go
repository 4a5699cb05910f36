package workflow

import "github.com/tameez/tameez/internal/model/dataset"

// Voice is how a job speaks while it runs. Either function may be nil.
type Voice struct {
	// Note is told what was chosen, and Warn what was set aside or looks wrong.
	Note, Warn func(string)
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
