package loop

import "time"

// clock keeps a run to its time budget, across breaks.
type clock struct {
	// began is when the job would have begun, had it never been broken off.
	began  time.Time
	budget time.Duration
	// closing is the time that the job needs after its last step.
	closing time.Duration

	// This process took its first step at stepsBegan, when doneBefore of the run was done.
	stepsBegan time.Time
	doneBefore float64

	saveEvery time.Duration
	nextSave  time.Time
}

func newClock(began time.Time, spentBefore time.Duration, s Settings) clock {
	if began.IsZero() {
		began = time.Now()
	}
	return clock{began: began.Add(-spentBefore), budget: time.Duration(s.MaxTime), saveEvery: time.Duration(s.SaveEvery)}
}

func (c *clock) startSteps(done float64) {
	c.stepsBegan, c.doneBefore = time.Now(), done
	c.nextSave = c.stepsBegan.Add(c.saveEvery)
}

func (c *clock) spent() time.Duration { return time.Since(c.began) }

// share is how much of the time for steps has gone, or zero without a budget. However slow
// the start and the close are, steps get a quarter of the budget.
func (c *clock) share() float64 {
	if c.budget == 0 {
		return 0
	}
	room := max(c.budget-c.closing-c.stepsBegan.Sub(c.began), time.Duration((1-c.doneBefore)*float64(c.budget)/4), 1)
	return min(c.doneBefore+(1-c.doneBefore)*float64(time.Since(c.stepsBegan))/float64(room), 1)
}

// left guesses the time to the end, from the pace so far.
func (c *clock) left(done float64) time.Duration {
	return c.closing + time.Duration(float64(time.Since(c.stepsBegan))*(1-done)/max(done-c.doneBefore, 1e-9))
}

func (c *clock) saveIsDue() bool { return time.Now().After(c.nextSave) }

// saved puts the next save off for longer on a disk so slow that saving would take much of the run.
func (c *clock) saved(began time.Time) {
	c.nextSave = time.Now().Add(max(c.saveEvery, min(20*time.Since(began), 3*c.saveEvery)))
}

// meter sums the latest steps: the older a step, the less it counts.
type meter struct{ steps, losses, tokens, seconds float64 }

func (m *meter) add(loss float64, tokens int, took time.Duration) {
	const kept = 0.98
	*m = meter{kept*m.steps + 1, kept*m.losses + loss, kept*m.tokens + float64(tokens), kept*m.seconds + took.Seconds()}
}

func (m *meter) loss() float64  { return m.losses / m.steps }
func (m *meter) speed() float64 { return m.tokens / max(m.seconds, 1e-9) }
