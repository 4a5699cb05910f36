package metric

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/tameez/tameez/internal/model"
)

// drawsOf measures a model that is right on the given rows, of which the even ones are positive.
func drawsOf(t *testing.T, rows int, right func(row int) bool) (Figure, Draws) {
	scores, targets := model.NewMatrix(rows, 1), model.NewMatrix(rows, 1)
	for r := range rows {
		targets.Data[r], scores.Data[r] = float64(bit(r%2 == 0)), float64(bit(r%2 == 0 == right(r)))
	}
	sheet := NewSheet(model.Task{Kind: model.TwoClasses, Labels: []string{"yes", "no"}}, model.Decision{Thresholds: []float64{0.5}}, scores, targets, 0)
	draws, err := sheet.Draw(t.Context(), 0, 0)
	if err != nil {
		t.Fatal(err)
	}
	return sheet.Summary().Accuracy, draws
}

func TestAPairedTestOfAccuracyAgreesWithMcNemars(t *testing.T) {
	const onlyA, onlyB = 45, 27
	a, ofA := drawsOf(t, 1000, func(r int) bool { return r < onlyA || r >= 300 })
	b, ofB := drawsOf(t, 1000, func(r int) bool { return r >= 300-onlyB })
	got, want := Paired(ofA, ofB, "accuracy", a-b), math.Erfc((onlyA-onlyB)/math.Sqrt(2*(onlyA+onlyB)))
	if math.Abs(float64(got.P)-want) > 0.01 || got.Interval[0] <= 0 || got.Interval[1] < a-b {
		t.Errorf("got %+v, want a p of %.3f", got, want)
	}
	if apart := ofA.Intervals()["accuracy"][0] > ofB.Intervals()["accuracy"][1]; apart {
		t.Error("the models differ so much that the test needed no pairs")
	}
	if same := Paired(ofA, ofA, "accuracy", 0); same.P != 1 {
		t.Errorf("a model differs from itself: %+v", same)
	}
}

func TestPoolingSeedsCoversTheirLuck(t *testing.T) {
	var seeds []Draws
	for _, wrong := range []int{100, 200, 300} {
		_, draws := drawsOf(t, 1000, func(r int) bool { return r >= wrong })
		seeds = append(seeds, draws)
	}
	rows, both := Pool(seeds, nil).Intervals()["accuracy"], Pool(seeds, rand.New(rand.NewPCG(1, 1))).Intervals()["accuracy"]
	if rows[0] > 0.8 || rows[1] < 0.8 || both[1]-both[0] < 3*(rows[1]-rows[0]) {
		t.Errorf("the rows alone give %v, and with the seeds %v", rows, both)
	}
}

func TestHolm(t *testing.T) {
	tests := []*Difference{{P: 0.04}, {P: 0.01}, {P: Undefined}, {P: 0.03}, {P: 0.9}}
	Holm(tests)
	for i, want := range []string{"0.090", "0.040", "-", "0.090", "0.900"} {
		if got := tests[i].P.String(); got != want {
			t.Errorf("test %d has p %s, want %s", i, got, want)
		}
	}
}
