package linear

import (
	"math"
	"testing"

	"github.com/tameez/tameez/internal/model"
)

// flaggedData has targets that follow the first flag, in rows whose scales differ widely or are zero.
func flaggedData(seed uint64, rows int) Data {
	d := noisyData(seed, rows, 1)
	d.Flags = Flags{Columns: 2, Weight: 1}
	for r := range rows {
		d.Flags.Ones.Add(uint32(r % 2))
		d.Flags.Ones.EndRow()
		d.Targets.Data[r], d.X.RowScale[r] = []float64{0.9, 0.3}[r%2], []float32{0.2, 0.01, 0}[r%3]
	}
	return d
}

func TestAFlagCountsTheSameInEveryRow(t *testing.T) {
	hinge, descent := logisticSettings(1), logisticSettings(0.01)
	hinge.Loss, descent.Loss, descent.Solver = "", "", SGD
	// The gap between the two flags' best margins, under each loss.
	for want, s := range map[float64]Settings{model.Logit(0.9) - model.Logit(0.3): logisticSettings(1), 0.8 + 0.4: hinge, 2: descent} {
		w, trials, err := Fit(t.Context(), jobOf(1, 2), s, Weights{}, flaggedData(1, 3000), flaggedData(2, 300))
		if err != nil {
			t.Fatal(err)
		}
		if got := float64(w.ByFeature[testColumns] - w.ByFeature[testColumns+1]); math.Abs(got-want) > 0.07*want || trials[0].ValLoss > 0.5 {
			t.Errorf("%+v: the flags differ by %v, want %v; %+v", s, got, want, trials)
		}
	}
}
