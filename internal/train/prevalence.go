package train

import (
	"math"
	"slices"

	"github.com/tameez/tameez/internal/model"
)

// Restate applies Bayes' rule for traffic in which the given share deserves each alarm.
// The thresholds move with the scores, so every comment keeps its label.
func (c Calibration) Restate(task model.Task, d model.Decision, prevalence float64) (Calibration, model.Decision) {
	c, d.Thresholds = slices.Clone(c), slices.Clone(d.Thresholds)
	moved := func(p, shift float64) float64 { return model.Sigmoid(model.Logit(p) + shift) }
	for _, alarm := range task.Alarms() {
		own := &c[alarm.Output]
		if alarm.Inverse {
			shift := model.Logit(1-prevalence) - model.Logit(own.BaseRate)
			others := prevalence / (1 - own.BaseRate)
			for i := range c {
				c[i].BaseRate *= others
			}
			own.Shift, own.BaseRate = own.Shift+shift, 1-prevalence
			d.Thresholds[alarm.Output] *= math.Exp(shift)
			top := max(slices.Max(d.Thresholds), 1) // only their ratios matter
			for i := range d.Thresholds {
				d.Thresholds[i] /= top
			}
			d.AnyHarm = moved(d.AnyHarm, -shift)
			continue
		}
		shift := model.Logit(prevalence) - model.Logit(own.BaseRate)
		// Attributes are kinds of the positive class, so they grow rarer with it.
		for i := alarm.Output; i <= alarm.Output+len(task.Attributes); i++ {
			c[i].Shift, c[i].BaseRate = c[i].Shift+shift, moved(c[i].BaseRate, shift)
			d.Thresholds[i] = moved(d.Thresholds[i], shift)
		}
	}
	return c, d
}
