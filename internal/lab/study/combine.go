package study

import (
	"cmp"
	"context"

	"github.com/tameez/tameez/internal/classifier/ensemble"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/model/metric"
	"github.com/tameez/tameez/internal/parallel"
)

// combining is the fitting of one ensemble to some models' opinions of some rows.
type combining struct {
	*session
	method ensemble.Method
	// chooseAmong is how many of the first models are tried in every combination. With zero, all are joined.
	chooseAmong int
	opinions    []ensemble.Opinion
	rows        model.Examples
}

// combinations lists the places of the models in each.
func (c combining) combinations() (all [][]int) {
	whole := 1<<len(c.opinions) - 1
	first, last := whole, whole
	if c.chooseAmong > 0 {
		first, last = 1, min(whole, 1<<c.chooseAmong-1)
	}
	for set := first; set <= last; set++ {
		var members []int
		for i := range c.opinions {
			if set>>i&1 == 1 {
				members = append(members, i)
			}
		}
		if len(members) > 1 {
			all = append(all, members)
		}
	}
	return all
}

// fit gives the combination that does best on the rows, and of equally good ones the smallest.
func (c combining) fit(ctx context.Context) ([]int, ensemble.Fitted, error) {
	all := c.combinations()
	fits, figures := make([]ensemble.Fitted, len(all)), make([]metric.Figure, len(all))
	err := parallel.Try(c.threads(), len(all), 1, func(i, _ int) (err error) {
		opinions := model.Pick(c.opinions, all[i])
		if fits[i], err = ensemble.Fit(ctx, c.task, ensemble.Settings{Method: c.method}, c.goal(), opinions, c.rows); err == nil {
			figures[i] = metric.NewSheet(c.task, fits[i].Decision, fits[i].Scores(opinions), c.rows.Targets, 0).Summary().Of(c.Metric)
		}
		return err
	})
	best := 0
	for i := range all {
		if cmp.Or(cmp.Compare(figures[i], figures[best]), len(all[best])-len(all[i])) > 0 {
			best = i
		}
	}
	return all[best], fits[best], err
}

func (c combining) on(rows []int) combining {
	opinions := make([]ensemble.Opinion, len(c.opinions))
	for i, o := range c.opinions {
		opinions[i] = ensemble.Opinion{Scores: o.Scores.Select(rows), Decision: o.Decision}
	}
	c.opinions, c.rows = opinions, c.rows.Select(rows)
	return c
}

// answer chooses and fits on some of the rows, and scores others.
func (c combining) answer(ctx context.Context, fitOn, asked []int) (ensemble.Opinion, error) {
	chosen, fitted, err := c.on(fitOn).fit(ctx)
	if err != nil {
		return ensemble.Opinion{}, err
	}
	return ensemble.Opinion{Scores: fitted.Scores(model.Pick(c.on(asked).opinions, chosen)), Decision: fitted.Decision}, nil
}
