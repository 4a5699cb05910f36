package optim

import (
	"math"
	"testing"
)

func TestShare(t *testing.T) {
	done := []float64{0, 0.1, 0.2, 0.4, 0.6, 1, 1.5}
	for schedule, want := range map[Schedule][]float64{
		Linear:   {0, 0.5, 1, 0.75, 0.5, 0, 0},
		Cosine:   {0, 0.5, 1, 0.5 + math.Sqrt2/4, 0.5, 0, 0},
		Constant: {0, 0.5, 1, 1, 1, 1, 1},
	} {
		for i := range done {
			if got := schedule.Share(done[i], 0.2); math.Abs(got-want[i]) > 1e-12 {
				t.Errorf("%s at %v is %v, want %v", schedule, done[i], got, want[i])
			}
		}
	}
}
