package study

import (
	"slices"

	"github.com/tameez/tameez/internal/classifier/ensemble"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/model/metric"
)

// crossFit gives a fair figure on val for what is fitted to val alone, as an ensemble is. Its figure on the rows
// that it was fitted to would win for that reason. So each part of val is answered by a fit to the other parts.
func (s *session) crossFit(in round, answer func(fitOn, asked []int) (ensemble.Opinion, error)) (*metric.Summary, error) {
	const parts = 4
	val := in.parts[valPart]
	scores, evened := model.NewMatrix(val.Len(), val.Targets.Columns), model.NewMatrix(val.Len(), val.Targets.Columns)
	for part := range min(parts, val.Len()) {
		var fitOn, asked []int
		for row := range val.Len() {
			if row%parts == part {
				asked = append(asked, row)
			} else {
				fitOn = append(fitOn, row)
			}
		}
		o, err := answer(fitOn, asked)
		if err != nil {
			return nil, err
		}
		for i, row := range asked {
			copy(scores.Row(row), o.Scores.Row(i))
			for output := range evened.Columns { // each part has thresholds of its own, so only its answers carry over
				if o.Says(s.task, i, output) {
					evened.Row(row)[output] = 1
				}
			}
		}
	}
	even := model.Decision{Thresholds: slices.Repeat([]float64{0.5}, scores.Columns)}
	fair, ranked := metric.NewSheet(s.task, even, evened, val.Targets, 0).Summary(), metric.NewSheet(s.task, even, scores, val.Targets, 0).Summary()
	fair.AUC, fair.ECE = ranked.AUC, ranked.ECE
	return &fair, nil
}
