package gbdt

import (
	"math"

	"github.com/tameez/tameez/internal/model"
)

// side is the training or the validation rows, with their logits so far.
type side struct {
	task            model.Task
	targets, logits model.Matrix
	// A cell costs yes if its output is denied, and all less yes if it is affirmed. Of many classes,
	// all is the row's total. Both are zero for an unknown target.
	yes, all []float32
}

// newSide prices each cell.
func newSide(job model.Job, d Data, logits model.Matrix) side {
	outputs := logits.Columns
	s := side{job.Task, d.Targets, logits, make([]float32, len(logits.Data)), make([]float32, len(logits.Data))}
	if s.softmax() {
		job.PriceRivals(d.Examples, func(row, class int, yes float64) {
			s.yes[row*outputs+class] = float32(yes)
			for rival := range outputs {
				s.all[row*outputs+rival] += float32(yes)
			}
		})
		return s
	}
	for output := range outputs {
		job.Price(d.Examples, output, func(row int, yes, no float64) {
			s.yes[row*outputs+output], s.all[row*outputs+output] = float32(yes), float32(yes+no)
		})
	}
	return s
}

func (s side) softmax() bool { return s.task.Kind == model.ManyClasses }

// intercept is the best logit of an output that knows nothing of a row.
func (s side) intercept(output int) float64 {
	const smallest = 1e-6
	yes, all := smallest, 2*smallest
	for cell := output; cell < len(s.yes); cell += s.logits.Columns {
		yes, all = yes+float64(s.yes[cell]), all+float64(s.all[cell])
	}
	share := min(max(yes/all, smallest), 1-smallest)
	if s.softmax() {
		return math.Log(share)
	}
	return model.Logit(share)
}

// score fills p with a row's probabilities.
func (s side) score(row int, p []float64) {
	copy(p, s.logits.Row(row))
	s.task.Kind.Activate(p)
}

// slope is the first and second derivative of the loss by one logit.
type slope struct{ gradient, hessian float32 }

// differentiate fills the slopes of a range of rows.
func (s side) differentiate(slopes []slope, from, to int) {
	p, damping := make([]float64, s.logits.Columns), 1.0
	if s.softmax() {
		// Every class steps at once, though one fewer is free to.
		damping = float64(len(p)) / float64(len(p)-1)
	}
	for row := from; row < to; row++ {
		s.score(row, p)
		for i, chance := range p {
			cell := row*len(p) + i
			expected := float64(s.all[cell]) * chance
			slopes[cell] = slope{float32(expected - float64(s.yes[cell])), float32(damping * expected * (1 - chance))}
		}
	}
}

// measure gives the mean loss and the accuracy at even odds, on every stride-th row.
func (s side) measure(c *crew, stride int) (loss, accuracy float64) {
	type tally struct{ loss, cost, right, asked float64 }
	rows := (s.logits.Rows() + stride - 1) / stride
	tallies := make([]tally, rows/rowGrain+1)
	c.ranges(rows, func(from, to int) {
		var t tally
		p := make([]float64, s.logits.Columns)
		for row := from * stride; row < to*stride; row += stride {
			s.score(row, p)
			for i, chance := range p {
				yes, all := float64(s.yes[row*len(p)+i]), float64(s.all[row*len(p)+i])
				if t.loss += surprise(yes, chance); s.softmax() {
					t.cost += yes
				} else {
					t.loss, t.cost = t.loss+surprise(all-yes, 1-chance), t.cost+all
				}
				if targets := s.targets.Row(row); all > 0 && (i == 0 || s.task.Kind == model.SeveralLabels) {
					t.right, t.asked = t.right+float64(bit(s.agrees(p, targets, i))), t.asked+1
				}
			}
		}
		tallies[from/rowGrain] = t
	})
	var sum tally
	for _, t := range tallies {
		sum = tally{sum.loss + t.loss, sum.cost + t.cost, sum.right + t.right, sum.asked + t.asked}
	}
	if sum.cost == 0 {
		return 0, 0
	}
	return sum.loss / sum.cost, sum.right / max(sum.asked, 1)
}

func (s side) agrees(p, targets []float64, output int) bool {
	if s.softmax() {
		return s.task.Class(p) == s.task.Class(targets)
	}
	return p[output] >= 0.5 == (targets[output] >= 0.5)
}

func surprise(cost, chance float64) float64 {
	if cost == 0 {
		return 0
	}
	return -cost * math.Log(max(chance, 1e-15))
}
