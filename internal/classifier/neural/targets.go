package neural

import (
	"math"
	"slices"

	"github.com/tameez/tameez/internal/model"
)

// targets gives, for each training row, how much each answer counts in the loss. Class weights
// move cost between the answers, and leave a row's mean at one.
func (f *Fitting) targets() []float32 {
	names, outputs := f.Task.ScoreNames(), f.Task.Outputs()
	// An answer is a class of the softmax, or one side of a sigmoid. Rival answers are in one group.
	type answer struct {
		score, group int
		no           bool
		weight       float64
	}
	var answers []answer
	groups := 1
	for i, name := range f.Outputs {
		yes := answer{score: slices.Index(names, name), weight: 1}
		if output := slices.Index(outputs, name); output >= 0 {
			yes.weight = f.classWeight(output)
		}
		if f.Sigmoid {
			yes.group, groups = i, i+1
			answers = append(answers, yes, answer{yes.score, i, true, 1})
		} else {
			answers = append(answers, yes)
		}
	}

	targets := make([]float32, 0, f.Train.Len()*len(answers))
	plain, weighted, rows := make([]float64, groups), make([]float64, groups), 0.0
	for row := range f.Train.Len() {
		rows += f.Train.Weight(row)
		for _, a := range answers {
			share := f.Task.Score(f.Train.Targets.Row(row), a.score)
			if a.no {
				share = 1 - share
			}
			if share *= f.Train.Weight(row); !model.Known(share) {
				share = 0
			}
			plain[a.group] += share
			weighted[a.group] += share * a.weight
			targets = append(targets, float32(share*a.weight))
		}
	}
	for i := range targets {
		if group := answers[i%len(answers)].group; targets[i] != 0 {
			targets[i] *= float32(plain[group] / weighted[group] * float64(f.Train.Len()) / rows / float64(groups))
		}
	}
	return targets
}

// classWeight is how much an output's yes counts. Balancing gives a power of the odds against a
// class, which sets it against the rest. Many rivals need that power of 1/share, which is 1 + odds.
func (f *Fitting) classWeight(output int) float64 {
	weight := f.ClassWeights[output]
	if f.Task.Kind == model.ManyClasses {
		switch f.Settings.ClassWeights {
		case "balanced":
			return 1 + weight
		case "sqrt":
			return math.Hypot(1, weight)
		}
	}
	return weight
}
