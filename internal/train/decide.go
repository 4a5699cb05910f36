package train

import (
	"cmp"
	"math"
	"slices"

	"github.com/tameez/tameez/internal/model"
)

// Goal is what thresholds are chosen for.
type Goal string

// The goals.
const (
	MacroF1    Goal = "macro_f1"
	WeightedF1 Goal = "weighted_f1"
	Accuracy   Goal = "accuracy"
)

// Goals lists them.
var Goals = []Goal{MacroF1, WeightedF1, Accuracy}

// trustInLabels blends a held-out row's label with its calibrated score. Counting labels
// alone makes the best threshold jump with a few rows; the scores alone ignore where the
// calibration is off.
const trustInLabels = 0.3

// Decide chooses thresholds on held-out rows, given their calibrated scores.
func Decide(task model.Task, goal Goal, scores model.Matrix, held model.Examples) model.Decision {
	even := model.Decision{Thresholds: slices.Repeat([]float64{0.5}, scores.Columns)}
	if goal == Accuracy { // calibrated scores need no tuning for that
		return even
	}
	held.Targets.Data = slices.Clone(held.Targets.Data)
	for i, score := range scores.Data {
		held.Targets.Data[i] = trustInLabels*held.Targets.Data[i] + (1-trustInLabels)*score
	}
	return Redecide(task, goal, even, scores, held)
}

// Redecide moves thresholds to the best macro F1, or weighted F1 if that is the goal, on rows whose labels alone are trusted.
// An output that no row has a yes for keeps its threshold.
func Redecide(task model.Task, goal Goal, d model.Decision, scores model.Matrix, held model.Examples) model.Decision {
	thresholds := slices.Clone(d.Thresholds)
	if task.Kind == model.ManyClasses {
		raceThresholds(goal, thresholds, scores, held)
		return model.Decision{Thresholds: thresholds}
	}
	for output := range thresholds {
		best := yesNoThreshold(goal, scores, held, output, task.Kind == model.TwoClasses && output == 0)
		thresholds[output] = cmp.Or(best, thresholds[output])
	}
	return model.Decision{Thresholds: thresholds}
}

// tally is what one class's F1 is made of.
type tally struct{ right, guessed, actual float64 }

// f1 is what the class adds to a goal.
func (t tally) f1(goal Goal) float64 {
	if t.right <= 0 {
		return 0
	} else if goal == WeightedF1 {
		return t.actual * t.f1(MacroF1)
	}
	return 2 * t.right / (t.guessed + t.actual)
}

// yesNoThreshold maximises the F1 of "yes", plus that of "no" if both are classes.
// It is zero if no threshold does any good.
func yesNoThreshold(goal Goal, scores model.Matrix, held model.Examples, output int, both bool) float64 {
	const steps = 100
	var rows, positives [steps + 1]float64
	var yes, no tally
	for r := range held.Len() {
		if target, score := held.Targets.At(r, output), scores.At(r, output); model.Known(target) {
			weight, step := held.Weight(r), int(score*steps)
			rows[step] += weight
			positives[step] += weight * target
			yes.actual += weight * target
			no.actual += weight * (1 - target)
		}
	}
	no.right, no.guessed = no.actual, yes.actual+no.actual
	best, bestF1 := 0.0, 0.0
	for step := steps; step > 0; step-- {
		yes.right, yes.guessed = yes.right+positives[step], yes.guessed+rows[step]
		no.right, no.guessed = no.right-(rows[step]-positives[step]), no.guessed-rows[step]
		f1, threshold := yes.f1(goal), float64(step)/steps
		if both {
			f1 += no.f1(goal)
		}
		// Of equally good thresholds the one nearest a half is safest.
		if f1 -= 1e-9 * math.Abs(threshold-0.5); f1 > bestF1 && step < steps && yes.actual > 0 {
			best, bestF1 = threshold, f1
		}
	}
	return best
}

// raceThresholds maximises the goal over many classes, one class's threshold at a time.
func raceThresholds(goal Goal, thresholds []float64, scores model.Matrix, held model.Examples) {
	const rounds, steps, lowest = 3, 60, 0.01
	candidate := func(step int) float64 { return math.Pow(lowest, float64(step)/steps) } // falls from 1
	classes := len(thresholds)
	// moves[step*classes+rival] is what passes from rival to the class in hand at that step.
	type move struct{ rows, gained, lost float64 }
	moves, tallies := make([]move, (steps+1)*classes), make([]tally, classes)
	for turn := range rounds * classes {
		class := turn % classes
		clear(moves)
		clear(tallies)
		for r := range held.Len() {
			row, targets, weight := scores.Row(r), held.Targets.Row(r), held.Weight(r)
			rival, lead := 0, -1.0
			for i, score := range row {
				tallies[i].actual += weight * targets[i]
				if i != class && score/thresholds[i] > lead {
					rival, lead = i, score/thresholds[i]
				}
			}
			lost := weight * targets[rival]
			tallies[rival].right += lost
			tallies[rival].guessed += weight
			if step := math.Ceil(steps * math.Log(row[class]/lead) / math.Log(lowest)); step <= steps {
				m := &moves[int(max(step, 0))*classes+rival]
				m.rows, m.gained, m.lost = m.rows+weight, m.gained+weight*targets[class], m.lost+lost
			}
		}
		bestF1 := math.Inf(-1)
		for step := range steps + 1 {
			for rival, m := range moves[step*classes:][:classes] {
				tallies[rival].right, tallies[rival].guessed = tallies[rival].right-m.lost, tallies[rival].guessed-m.rows
				tallies[class].right, tallies[class].guessed = tallies[class].right+m.gained, tallies[class].guessed+m.rows
			}
			f1 := -1e-9 * math.Abs(candidate(step)-0.5)
			for _, t := range tallies {
				f1 += t.f1(goal)
			}
			if f1 > bestF1 {
				bestF1, thresholds[class] = f1, math.Round(candidate(step)*1e4)/1e4
			}
		}
	}
}
