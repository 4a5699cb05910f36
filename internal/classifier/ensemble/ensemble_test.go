package ensemble

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/model/metric"
	"github.com/tameez/tameez/internal/train"
)

var (
	twoClasses   = model.Task{Kind: model.TwoClasses, Labels: []string{"yes", "no"}}
	threeClasses = model.Task{Kind: model.ManyClasses, Labels: []string{"a", "b", "c"}}
)

// witnesses gives rows, and members that each see the truth through noise of their own, as clearly as their skill lets them.
func witnesses(task model.Task, rows int, seed uint64, skills ...float64) (held model.Examples, opinions []Opinion) {
	random, outputs := rand.New(rand.NewPCG(seed, 0)), len(task.Outputs())
	held = model.Examples{Comments: make([]model.Comment, rows), Targets: model.NewMatrix(rows, outputs)}
	for r := range rows {
		if class := random.IntN(len(task.Labels)); class < outputs {
			held.Targets.Row(r)[class] = 1
		}
	}
	for _, skill := range skills {
		o := Opinion{model.NewMatrix(rows, outputs), model.Decision{Thresholds: slices.Repeat([]float64{0.5}, outputs)}}
		for cell, target := range held.Targets.Data {
			o.Scores.Data[cell] = skill*(target-0.5) + random.NormFloat64()
		}
		for r := range rows {
			task.Kind.Activate(o.Scores.Row(r))
		}
		opinions = append(opinions, o)
	}
	return held, opinions
}

func fit(t rapid.TB, task model.Task, s Settings, opinions []Opinion, held model.Examples) Fitted {
	f, err := Fit(context.Background(), task, s, train.MacroF1, opinions, held)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func TestEveryMethodBeatsMembersWhoseMistakesDiffer(t *testing.T) {
	for _, task := range []model.Task{twoClasses, threeClasses} {
		held, opinions := witnesses(task, 2000, 1, 1.5, 1.5, 1.5)
		fresh, freshOpinions := witnesses(task, 4000, 2, 1.5, 1.5, 1.5)
		alone := metric.NewSheet(task, freshOpinions[0].Decision, freshOpinions[0].Scores, fresh.Targets, 0).Summary().Accuracy
		for _, method := range Methods {
			f := fit(t, task, Settings{Method: method}, opinions, held)
			if got := metric.NewSheet(task, f.Decision, f.Scores(freshOpinions), fresh.Targets, 0).Summary(); got.Accuracy < alone+0.06 || got.ECE > 0.05 && method != Vote || got.ECE > 0.11 {
				t.Errorf("%s of %s: accuracy %v, against %v alone, and calibration error %v", method, task.Kind, got.Accuracy, alone, got.ECE)
			}
		}
	}
}

// Under such noise the best weight of a member's logit is known: it is its skill.
func TestStackingFindsTheBestWeights(t *testing.T) {
	skills := []float64{2, 1, 0}
	held, opinions := witnesses(twoClasses, 20_000, 1, skills...)
	for i, weight := range fit(t, twoClasses, Settings{Method: Stack}, opinions, held).Weights.Data {
		if math.Abs(float64(weight)-skills[i]) > 0.1 {
			t.Errorf("a member of skill %v has the weight %v", skills[i], weight)
		}
	}
}

func TestAnAverageLearnsToIgnoreAUselessMemberUnlessItIsGivenWeights(t *testing.T) {
	held, opinions := witnesses(twoClasses, 2000, 1, 2, 0)
	if learnt := fit(t, twoClasses, Settings{Method: Average}, opinions, held).Weights.Data; learnt[1] > 0.05 {
		t.Errorf("the weights are %v", learnt)
	}
	if given := fit(t, twoClasses, Settings{Method: Average, Weights: []float64{1, 3}}, opinions, held).Weights.Data; !slices.Equal(given, []float32{0.25, 0.75}) {
		t.Errorf("the weights are %v", given)
	}
}

func TestAVoteGoesToTheMostVotes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		task := rapid.SampledFrom([]model.Task{twoClasses, threeClasses}).Draw(t, "task")
		held, opinions := witnesses(task, 30, rapid.Uint64().Draw(t, "seed"), rapid.SliceOfN(rapid.Float64Range(0, 3), 2, 7).Draw(t, "skills")...)
		for _, o := range opinions {
			o.Thresholds[0] = rapid.Float64Range(0.05, 0.95).Draw(t, "threshold")
		}
		f := fit(t, task, Settings{Method: Vote}, opinions, held)
		scores := f.Scores(opinions)
		for r := range held.Len() {
			votes := make([]int, len(task.Labels))
			for _, o := range opinions {
				votes[o.Label(task, o.Scores.Row(r))]++
			}
			if label := f.Decision.Label(task, scores.Row(r)); votes[label] < slices.Max(votes) {
				t.Fatalf("class %d won on the votes %v", label, votes)
			}
		}
	})
}
