package answer

import (
	"testing"

	"github.com/tameez/tameez/internal/catalog"
	"github.com/tameez/tameez/internal/model"
)

func TestFields(t *testing.T) {
	two := model.Task{Kind: model.TwoClasses, Labels: []string{"abusive", `"clean"`}, Attributes: []string{"threat"}}
	several := model.Task{Kind: model.SeveralLabels, Labels: []string{"insult", "threat"}}
	for _, c := range []struct {
		task    model.Task
		scores  []float64
		warning catalog.Warning
		want    string
	}{
		{two, []float64{0.25, 0.9999996}, "", `"label":"\"clean\"","scores":{"abusive":0.250000,"\"clean\"":0.750000,"threat":1.000000}`},
		{several, []float64{0.6, 0.7}, "", `"label":"threat","labels":["insult","threat"],"scores":{"insult":0.600000,"threat":0.700000}`},
		{several, []float64{0, 0}, catalog.Empty, `"label":"none","labels":[],"scores":{"insult":0.000000,"threat":0.000000},"warning":"empty"`},
	} {
		w := New(&catalog.Model{Manifest: catalog.Manifest{Task: c.task, Decision: model.Decision{Thresholds: []float64{0.5, 0.5}}}})
		var got []byte
		allocations := testing.AllocsPerRun(3, func() { got = w.AppendFields(got[:0], c.scores, c.warning) })
		if string(got) != c.want || allocations > 0 {
			t.Errorf("got %s in %v allocations, want %s", got, allocations, c.want)
		}
	}
}
