package neural

import (
	"slices"

	"github.com/tameez/tameez/internal/model"
)

// targets gives, for each training row, how much each answer counts in the loss. An answer is a
// class of the softmax, or one side of a sigmoid. A row's answers add up to one on average.
func (f *Fitting) targets() []float32 {
	answers, sigmoids, rows := len(f.Outputs), 1, 0.0
	if f.Sigmoid {
		answers, sigmoids = 2*answers, answers
	}
	for row := range f.Train.Len() {
		rows += f.Train.Weight(row)
	}
	targets, scale := make([]float32, f.Train.Len()*answers), float64(f.Train.Len())/rows/float64(sigmoids)
	set := func(row, answer int, cost float64) { targets[row*answers+answer] = float32(cost * scale) }

	places := make([]int, f.Train.Targets.Columns)
	for output, name := range f.Task.Outputs() {
		places[output] = slices.Index(f.Outputs, name)
	}
	if f.Task.Kind == model.ManyClasses {
		f.PriceRivals(f.Train, func(row, class int, yes float64) { set(row, places[class], yes) })
		return targets
	}
	for output, place := range places {
		yesAt, noAt := 2*place, 2*place+1
		if !f.Sigmoid {
			yesAt, noAt = place, 1-place
		} else if place < 0 { // the one logit is that of the negative class
			yesAt, noAt = 1, 0
		}
		f.Price(f.Train, output, func(row int, yes, no float64) {
			set(row, yesAt, yes)
			set(row, noAt, no)
		})
	}
	return targets
}
