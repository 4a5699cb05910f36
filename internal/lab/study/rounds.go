package study

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/model/dataset"
)

// The parts of a round.
const (
	trainPart = iota
	valPart
	testPart
)

// round is one repeat of the whole study: a seed, or a fold.
type round struct {
	// name is empty where there is only one.
	name  string
	parts [3]dataset.Set
	seed  uint64
	// digest names the rows of all three parts.
	digest string
	// bundles lists the reported rows that are not independent: repeats, and those of one group.
	bundles [][]int
}

// divide gives the task and the rounds.
func (r Request) divide() (task model.Task, rounds []round, err error) {
	plan := r.Train.Plan
	task, parts, err := r.Train.Divide()
	if err != nil {
		return task, nil, err
	}
	splits := [][3]dataset.Set{parts}
	if r.Folds > 1 {
		if plan.Shares == (dataset.Shares{}) {
			plan.Shares = dataset.Shares{90, 10}
		}
		if splits, err = dataset.Folds(dataset.Join(parts[:]...), task, plan, r.Folds); err != nil {
			return task, nil, err
		}
	}
	for fold, parts := range splits {
		if parts[valPart].Len() == 0 {
			return task, nil, fmt.Errorf("fold %d leaves no rows to choose settings on: ask for fewer folds", fold+1)
		}
		parts[trainPart] = sample(parts[trainPart], r.TrainRows, plan.Seed)
		next := round{parts: parts, digest: dataset.Digest(parts[0].Examples, parts[1].Examples, parts[2].Examples)}
		next.bundles = dataset.Bundles(parts[next.reported()], plan.Threads)
		for seed := plan.Seed; seed < plan.Seed+uint64(max(r.Seeds, 1)); seed++ {
			if next.seed = seed; r.Folds > 1 {
				next.name = fmt.Sprintf("fold-%d", fold+1)
			} else if r.Seeds > 1 {
				next.name = fmt.Sprintf("seed-%d", seed)
			}
			rounds = append(rounds, next)
		}
	}
	return task, rounds, nil
}

// sample keeps so many rows at random, or with zero all.
func sample(s dataset.Set, rows int, seed uint64) dataset.Set {
	if rows == 0 || rows >= s.Len() {
		return s
	}
	return s.Select(slices.Sorted(slices.Values(rand.New(rand.NewPCG(seed, 0x5a4d)).Perm(s.Len())[:rows])))
}

// reported is the part that figures are given on: test, if there is one.
func (r round) reported() int {
	if r.parts[testPart].Len() == 0 {
		return valPart
	}
	return testPart
}
