package study

import (
	"context"
	"errors"
	"time"
)

var errOutOfTime = errors.New("the time ran out; repeat the command to go on, or raise --max-time")

// clock shares a study's time budget among its runs.
type clock struct {
	began time.Time
	// budget is zero where there is none.
	budget time.Duration
}

// Runs begin, and networks plan to be done, by one share of the budget. Any run is stopped at the next. The rest is for the report.
const aimFor, stopAt = 0.8, 0.9

func (c clock) until(share float64) time.Duration {
	return time.Duration(share*float64(c.budget)) - time.Since(c.began)
}

// limit gives a context that ends when the time for training does.
func (c clock) limit(ctx context.Context) (context.Context, context.CancelFunc) {
	if c.budget == 0 {
		return context.WithCancel(ctx)
	}
	const leastGrace = 20 * time.Second // for a network to be saved and scored in
	return context.WithTimeoutCause(ctx, max(c.until(stopAt), c.until(aimFor)+leastGrace), errOutOfTime)
}

// isUp reports whether it is too late to begin another run.
func (c clock) isUp() bool { return c.budget > 0 && c.until(aimFor) <= 0 }

// allow gives the time for the first of the pending entries in one round, of which so many are left.
// It is zero for a run that cannot adapt to a time, or has no need to.
func (c clock) allow(pending []*entry, roundsLeft, rounds int) time.Duration {
	const leastTrials = 6
	first := pending[0]
	if c.budget == 0 || first.recipe.Neural == nil {
		return 0
	}
	left := max(c.until(aimFor), time.Second)
	total := appetite(first) * float64(roundsLeft)
	for _, e := range pending[1:] {
		if e.optional {
			return min(left, c.budget/time.Duration(leastTrials*rounds))
		}
		total += appetite(e) * float64(rounds)
	}
	return time.Duration(float64(left) * appetite(first) / total)
}

// appetite is an entry's claim on the time, beside a small network's.
func appetite(e *entry) float64 {
	switch {
	case e.recipe.Neural == nil:
		return 0.25
	case e.recipe.Transformer != nil:
		return 3
	}
	return 1
}
