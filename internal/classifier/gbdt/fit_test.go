package gbdt

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"math"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/train"
)

func TestThreadsAndBundlesDoNotChangeTheForest(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		job, s, fit, val := anyRun(t)
		job.Threads = 1
		first, history := mustFit(t, job, s, nil, fit, val)
		job.Threads, s.Bundle = 3, !s.Bundle
		if second, again := mustFit(t, job, s, nil, fit, val); !bytes.Equal(saved(first), saved(second)) || !slices.Equal(history, again) {
			t.Fatal("the two runs differ")
		}
	})
}

// Training passes rows down by their bins, and scoring by their values.
func TestTheCurvesAreThoseOfTheForest(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		job, s, fit, val := anyRun(t)
		forest, history := mustFit(t, job, s, nil, fit, val)
		last := history[len(history)-1]
		near(t, "the training loss", last.TrainLoss, train.Loss(job.Task.Kind, logitsOf(forest, fit.X), fit.Examples), 1e-6)
		if val.Len() > 0 && fit.Len() > 100 {
			near(t, "the validation loss", last.ValLoss, train.Loss(job.Task.Kind, logitsOf(forest, val.X), val.Examples), 1e-4)
		}
		for _, tree := range forest.trees {
			depths := make([]int, len(tree))
			for i, n := range tree {
				if n.left != 0 {
					depths[n.left], depths[n.left+1] = depths[i]+1, depths[i]+1
				}
			}
			if len(tree) >= 2*s.Leaves || slices.Max(depths) > s.Depth {
				t.Fatalf("a tree has %d nodes and a depth of %d", len(tree), slices.Max(depths))
			}
		}
	})
}

func TestEveryKindOfSamplingLearnsAndFollowsTheSeed(t *testing.T) {
	rows, columns, goss := plain, plain, plain
	rows.RowShare, columns.ColumnShare, goss.GOSS = 0.5, 0.5, GOSS{0.2, 0.3}
	for _, task := range []model.Task{twoClasses, threeClasses, severalLabels} {
		fit, val := invent(1, task, 3000, 3), invent(2, task, 1000, 3)
		_, whole := mustFit(t, model.Job{Task: task}, plain, nil, fit, val)
		for _, s := range []Settings{rows, columns, goss} {
			first, history := mustFit(t, model.Job{Task: task}, s, nil, fit, val)
			near(t, "the loss with sampling", history[10].ValLoss, whole[10].ValLoss, 0.05)
			if before, after := history[0], history[10]; after.ValAccuracy < before.ValAccuracy+0.1 || after.TrainAccuracy < before.TrainAccuracy+0.1 {
				t.Errorf("%s with %+v went from %+v to %+v", task.Kind, s, before, after)
			}
			if second, _ := mustFit(t, model.Job{Task: task, Seed: 1}, s, nil, fit, val); bytes.Equal(saved(first), saved(second)) {
				t.Errorf("the seed changes nothing with %+v", s)
			}
		}
	}
}

func TestGOSSKeepsLargeGradientsAndWeightsTheRest(t *testing.T) {
	s, fit := plain, invent(1, twoClasses, 5000, 1)
	s.GOSS = GOSS{0.2, 0.1}
	b, err := newBooster(t.Context(), model.Job{Task: twoClasses}, s, fit, Data{})
	if err != nil {
		t.Fatal(err)
	}
	for row := range b.slopes {
		b.slopes[row] = slope{-float32(row), 1}
	}
	b.drawRows(5)
	counts := map[float32]float64{}
	for _, count := range b.counts[:4000] {
		counts[count]++
	}
	near(t, "the rows drawn", counts[8], 500, 60)
	if len(counts) != 2 || slices.Min(b.counts[4000:]) != 1 || slices.Max(b.counts[4000:]) != 1 {
		t.Errorf("the lower rows count for %v, and the top ones for up to %v", counts, slices.Max(b.counts[4000:]))
	}
}

func TestLeavesHaveTheirLeastRows(t *testing.T) {
	s, fit := plain, invent(1, twoClasses, 500, 3)
	s.Trees, s.Depth, s.Leaves, s.LeastRows = 1, 20, 100, 17 // in the first tree all hessians are equal
	forest, _ := mustFit(t, model.Job{Task: twoClasses}, s, nil, fit, Data{})
	rows := map[float64]int{}
	for _, logit := range logitsOf(forest, fit.X).Data {
		rows[logit]++
	}
	if least := slices.Min(slices.Collect(maps.Values(rows))); least != s.LeastRows {
		t.Errorf("the smallest leaf has %d rows", least)
	}
}

func TestClassWeightsMoveTheOddsAndUnknownTargetsDoNot(t *testing.T) {
	// The one feature tells two groups, in which a yes is 1 in 4 and 3 in 4. Half of the rows say nothing.
	d := Data{model.NewVectors(160, 1), model.Examples{Targets: model.NewMatrix(160, 2)}}
	for row := range 160 {
		d.X.Data[row] = float32(row / 80)
		yes := float64(bit(row%4 == 0 != (row >= 80)))
		if copy(d.Targets.Row(row), []float64{yes, 1 - yes}); row%8 >= 4 {
			copy(d.Targets.Row(row), []float64{model.Unknown, model.Unknown})
		}
	}
	s := plain
	s.Trees = 60
	for _, kind := range []model.Kind{model.SeveralLabels, model.ManyClasses} {
		job := model.Job{Task: model.Task{Kind: kind, Labels: []string{"a", "b"}}, ClassWeights: []float64{6, 1}}
		forest, _ := mustFit(t, job, s, nil, d, Data{})
		for group, odds := range []float64{1.0 / 3, 3} {
			logits := logitsOf(forest, d.X).Row(80 * group)
			if kind == model.ManyClasses {
				near(t, "the difference of logits", logits[0]-logits[1], math.Log(6*odds), 1e-3)
				continue
			}
			near(t, "the weighted label's logit", logits[0], math.Log(6*odds), 1e-3)
			near(t, "the other's", logits[1], -math.Log(odds), 1e-3)
		}
	}
}

func TestGoingOnIsLikeOneLongerRun(t *testing.T) {
	job, fit, half := model.Job{Task: threeClasses}, invent(1, threeClasses, 500, 3), plain
	half.Trees = plain.Trees / 2
	whole, _ := mustFit(t, job, plain, nil, fit, Data{})
	first, _ := mustFit(t, job, half, nil, fit, Data{})
	before := saved(first)
	second, _ := mustFit(t, job, half, first, fit, Data{})
	want := logitsOf(whole, fit.X)
	for i, logit := range logitsOf(second, fit.X).Data {
		near(t, "a logit", logit, want.Data[i], 1e-5)
	}
	if !bytes.Equal(before, saved(first)) {
		t.Error("going on changed the first forest")
	}
}

func TestPatienceKeepsTheBestRound(t *testing.T) {
	s, fit, val := plain, invent(1, twoClasses, 200, 3), invent(2, twoClasses, 500, 3)
	s.Trees, s.Rate, s.Patience = 2000, 0.01, 30
	var done, total int
	job := model.Job{Task: twoClasses, Progress: func(_ string, d, t int) { done, total = d, t }}
	forest, history := mustFit(t, job, s, nil, fit, val)
	kept, last := history[slices.IndexFunc(history, func(p model.Trial) bool { return p.Chosen })], history[len(history)-1]
	if last.Steps != kept.Steps+s.Patience || last.Steps <= curvePoints || len(history) > curvePoints+3 || done != total {
		t.Errorf("kept round %d of %d, in %d points, and reported %d of %d", kept.Steps, last.Steps, len(history), done, total)
	}
	if slices.ContainsFunc(history, func(p model.Trial) bool { return p.ValLoss < kept.ValLoss }) {
		t.Error("a point is better than the kept one")
	}
	near(t, "the forest's loss", train.Loss(model.TwoClasses, logitsOf(forest, val.X), val.Examples), kept.ValLoss, 1e-9)
	s.Trees = 50
	if forest, _ := mustFit(t, job, s, nil, fit, Data{}); len(forest.trees) != 51 {
		t.Errorf("with no rows to judge by, %d trees are kept", len(forest.trees))
	}
}

func TestCancellingStopsARun(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	rounds := 0
	job := model.Job{Task: twoClasses, Progress: func(string, int, int) { rounds++; cancel() }}
	if _, _, err := Fit(ctx, job, plain, nil, invent(1, twoClasses, 100, 3), Data{}); !errors.Is(err, context.Canceled) || rounds != 1 {
		t.Errorf("got %v after %d rounds", err, rounds)
	}
}

func TestRunsThatCannotWorkAreRefused(t *testing.T) {
	job, narrow := model.Job{Task: twoClasses}, invent(1, twoClasses, 50, 1)
	other, _ := mustFit(t, job, plain, nil, narrow, Data{})
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(500 << 20))
	type run struct {
		Settings
		from     *Forest
		fit, val Data
	}
	for want, spoil := range map[string]func(*run){
		"gbdt.trees":        func(r *run) { r.Trees = 0 },
		"gbdt.rate":         func(r *run) { r.Rate = math.NaN() },
		"gbdt.depth":        func(r *run) { r.Depth = 65 },
		"gbdt.leaves":       func(r *run) { r.Leaves = 1 },
		"gbdt.least_rows":   func(r *run) { r.LeastRows = 0 },
		"gbdt.bins":         func(r *run) { r.Bins = 256 },
		"gbdt.row_share":    func(r *run) { r.RowShare, r.GOSS = 0.5, GOSS{0.2, 0.1} },
		"gbdt.column_share": func(r *run) { r.ColumnShare = 0 },
		"gbdt.goss.other":   func(r *run) { r.GOSS = GOSS{0.6, 0.6} },
		"gbdt.l1":           func(r *run) { r.L1 = -1 },
		"gbdt.l2":           func(r *run) { r.L2 = math.Inf(1) },
		"gbdt.patience":     func(r *run) { r.Patience = -1 },
		"at least one row":  func(r *run) { r.fit = Data{} },
		"in every row":      func(r *run) { r.val = narrow },
		"targets from":      func(r *run) { r.fit.Targets.Data[0] = 2 },
		"weights from":      func(r *run) { r.fit.Weights = slices.Repeat([]float64{math.NaN()}, r.fit.Len()) },
		"go on from":        func(r *run) { r.from = other },
		"of memory":         func(r *run) { r.Trees, r.Depth, r.Leaves = 100_000, 12, 4096 },
	} {
		r := run{Settings: plain, fit: invent(1, twoClasses, 500, 3)}
		spoil(&r)
		if _, _, err := Fit(t.Context(), job, r.Settings, r.from, r.fit, r.val); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error about %q", err, want)
		}
	}
}
