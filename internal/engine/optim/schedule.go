package optim

import "math"

// Schedule says how the rate changes over a run.
type Schedule string

// The schedules. Linear and Cosine fall to zero. Plateau is Constant, but for the cuts that
// the training loop makes when validation stops improving.
const (
	Linear   Schedule = "linear"
	Cosine   Schedule = "cosine"
	Constant Schedule = "constant"
	Plateau  Schedule = "plateau"
)

// Schedules lists them.
var Schedules = []Schedule{Linear, Cosine, Constant, Plateau}

// Decays reports whether the rate falls to zero by itself.
func (s Schedule) Decays() bool { return s == Linear || s == Cosine }

// Share is the share of the full rate when a share of the run is done. It rises in a straight
// line over the first warmUp of the run, which is below one.
func (s Schedule) Share(done, warmUp float64) float64 {
	if done < warmUp {
		return done / warmUp
	}
	switch fallen := min((done-warmUp)/(1-warmUp), 1); s {
	case Linear:
		return 1 - fallen
	case Cosine:
		return (1 + math.Cos(math.Pi*fallen)) / 2
	}
	return 1
}
