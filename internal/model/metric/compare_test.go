package metric

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/tameez/tameez/internal/model"
)

// sheetOf measures a model that is right on the given rows, of which the even ones are positive.
func sheetOf(rows int, right func(row int) bool) *Sheet {
	scores, targets := model.NewMatrix(rows, 1), model.NewMatrix(rows, 1)
	for r := range rows {
		targets.Data[r], scores.Data[r] = float64(bit(r%2 == 0)), float64(bit(r%2 == 0 == right(r)))
	}
	return NewSheet(model.Task{Kind: model.TwoClasses, Labels: []string{"yes", "no"}}, model.Decision{Thresholds: []float64{0.5}}, scores, targets, 0)
}

func drawsOf(t *testing.T, s *Sheet) Draws {
	draws, err := s.Draw(t.Context(), 0, 0)
	if err != nil {
		t.Fatal(err)
	}
	return draws
}

func TestAPairedTestOfAccuracyAgreesWithTheExactOne(t *testing.T) {
	for _, c := range []struct {
		onlyA, onlyB int
		exact        float64 // of the binomial test
	}{{45, 27, 0.0444}, {4, 0, 0.125}, {8, 0, 0.0078}, {9, 2, 0.0654}, {5, 5, 1}, {0, 0, 1}} {
		a := sheetOf(1000, func(r int) bool { return r < c.onlyA || r >= 300 })
		b := sheetOf(1000, func(r int) bool { return r >= 300-c.onlyB })
		got := Paired(drawsOf(t, a), drawsOf(t, b), "accuracy", a.Summary().Accuracy-b.Summary().Accuracy, a.Disagreements(b))
		if !(math.Abs(float64(got.P)-c.exact) < 0.01+0.15*c.exact) || got.Interval[0] > got.Value || got.Interval[1] < got.Value {
			t.Errorf("%+v gives %+v", c, got)
		}
	}
}

func TestGroupsThatAreRightOrWrongTogetherWidenAnInterval(t *testing.T) {
	const size = 16
	s := sheetOf(1600, func(r int) bool { return r/size%4 > 0 })
	apart := drawsOf(t, s).Intervals()["accuracy"]
	s.Groups = make([][]int, s.Rows()/size)
	for r := range s.Rows() {
		s.Groups[r/size] = append(s.Groups[r/size], r)
	}
	together := drawsOf(t, s).Intervals()["accuracy"]
	if ratio := (together[1] - together[0]) / (apart[1] - apart[0]); ratio < 3.3 || ratio > 4.7 {
		t.Errorf("the interval goes from %v to %v, and should be four times as wide", apart, together)
	}
}

func TestPoolingSeedsCoversTheirLuck(t *testing.T) {
	var seeds []Draws
	for _, wrong := range []int{100, 200, 300} {
		seeds = append(seeds, drawsOf(t, sheetOf(1000, func(r int) bool { return r >= wrong })))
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
