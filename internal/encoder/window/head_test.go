package window

import (
	"math"
	"slices"
	"testing"

	"github.com/tameez/tameez/internal/model"
)

func TestWindowsMerge(t *testing.T) {
	windows := [][]float64{{0.7, 0.2, 0.1}, {0.1, 0.4, 0.5}, {0.4, 0.55, 0.05}}
	for name, c := range map[string]struct {
		harms []int
		want  []float64
	}{
		"no harm takes the mean":     {nil, []float64{0.4, 1.15 / 3, 0.65 / 3}},
		"one harm takes its highest": {[]int{1}, windows[2]},
		"harms count together":       {[]int{1, 2}, windows[1]},
	} {
		contest, text, window := contest{[]int{0, 1, 2}, c.harms}, make([]float64, 3), make([]float64, 3)
		for before, shares := range windows {
			var outputs []float32
			for _, share := range shares {
				outputs = append(outputs, float32(math.Log(share)+10*float64(before))) // a softmax ignores what is added to all
			}
			contest.read(window, outputs)
			contest.merge(text, window, before)
		}
		if !slices.EqualFunc(text, c.want, func(log, want float64) bool { return math.Abs(math.Exp(log)-want) < 1e-5 }) {
			t.Errorf("%s: got the logarithms %v, want those of %v", name, text, c.want)
		}
	}
}

func TestOneOutputIsASigmoidEitherWayRound(t *testing.T) {
	for labels, want := range map[[2]string]float64{{"clean", "not_clean"}: 3000, {"not_clean", "clean"}: -3000} {
		contests, err := NewHead(model.Task{Kind: model.TwoClasses, Labels: labels[:]}, []string{"clean"}, nil)
		if err != nil {
			t.Fatal(err)
		}
		logs, logit := make([]float64, 2), make([]float64, 1)
		contests[0].read(logs, []float32{3000}) // far past where exp overflows
		if contests[0].write(logit, logs); logit[0] != want {
			t.Errorf("%v: got %v", labels, logit)
		}
	}
}
