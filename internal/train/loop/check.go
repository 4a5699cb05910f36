package loop

import (
	"context"
	"fmt"
	"runtime/debug"
	"slices"

	"github.com/tameez/tameez/internal/engine/optim"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/model/dataset"
)

const (
	// fewestSteps is too few to tell a plateau by, or to be worth a check within an epoch.
	fewestSteps = 50
	// slowStart is the steps that a sound network may take to tell rows apart.
	slowStart = 300
)

// checksThatPay keeps checks to about a twentieth of the run: a row takes a third as long to score as to learn from.
func (r *run) checksThatPay() int {
	const rowsLearntForOneChecked = 6
	if r.Checks > 0 {
		return min(r.Checks, r.stepsInEpoch)
	}
	return max(min(len(r.Texts.Ends)/(rowsLearntForOneChecked*r.CheckRows), r.stepsInEpoch/fewestSteps), 1)
}

func (r *run) checkIsDue() bool {
	part := func(step int) int64 { return int64(step) * int64(r.checksInEpoch) / int64(r.stepsInEpoch) }
	return r.Step > r.Checked && (r.Done >= 1 || part(r.Step) > part(r.Checked))
}

// mark validates the weights as they stand.
func (r *run) mark(ctx context.Context) (Marks, error) {
	marks, err := r.Check(ctx, r.trainer.Weights(), r.checking)
	debug.FreeOSMemory() // the copy of the weights that it scored with
	marks.Name, marks.Steps, marks.Epoch, marks.Rate = fmt.Sprintf("epoch %.2f", r.epoch()), r.Step, r.epoch(), r.LastRate
	return marks, err
}

// check validates the weights, keeps them if they are the best, and says whether the run has Ended.
func (r *run) check(ctx context.Context) error {
	marks, err := r.mark(ctx)
	if err != nil {
		return err
	}
	marks.TrainLoss = r.LossSum / float64(r.Step-r.Checked)
	line := fmt.Sprintf("%s: loss %.3f; val %s", marks.Name, marks.TrainLoss, marks.Summary)
	if gains, wins := r.compare(marks); wins {
		if err := r.folder.saveBest(r.Step, r.trainer); err != nil {
			return err
		}
		if r.Best, line = marks, line+" (best)"; gains {
			r.Gained = r.Step
		}
	}
	r.Tell(line)
	r.History, r.Checked, r.LossSum = append(r.History, marks.Trial), r.Step, 0
	if err := r.decide(marks); err != nil {
		return err
	}
	return r.reserveClosing(ctx)
}

// compare says whether marks are above the best, and whether they win, for which a lower loss settles a tie.
func (r *run) compare(marks Marks) (gains, wins bool) {
	switch best := r.Best; {
	case best.Steps == 0:
		return true, true
	case marks.Collapsed != best.Collapsed:
		return best.Collapsed, best.Collapsed
	default:
		gains = marks.Score > best.Score
		return gains, gains || marks.Score == best.Score && marks.ValLoss < best.ValLoss
	}
}

// decide ends the run or cuts the rate, if the time has come.
func (r *run) decide(marks Marks) error {
	warming := r.Done <= r.WarmUp
	if warming || r.Best.Collapsed { // there is no plateau before learning has begun
		r.Gained = r.Step
	}
	if r.Collapses++; !marks.Collapsed || warming || r.Step < slowStart {
		r.Collapses = 0
	}
	flatFor := func(epochs float64, since int) bool {
		return float64(r.Step-since) >= max(epochs*float64(r.stepsInEpoch), fewestSteps)
	}
	switch {
	case r.Collapses >= 2:
		return r.giveUp(r.collapsed())
	case r.shareOfSteps(0) >= 1:
		r.Ended = "trained for " + dataset.Count(r.Epochs, "epoch")
	case r.Done >= 1:
		r.Ended = fmt.Sprintf("train.max_time allowed %.2f epochs", r.epoch())
	case r.Patience > 0 && flatFor(r.Patience, r.Gained):
		r.Ended = "stopped early, as val has ceased to improve"
	case r.Schedule == optim.Plateau && flatFor(r.CutAfter, max(r.Gained, r.LastCut)):
		r.Cut, r.LastCut = r.Cut/r.CutBy, r.Step
		r.Tell(fmt.Sprintf("val has ceased to improve, so the rate is cut to %.2g", r.Rate*r.Cut))
	}
	return nil
}

// failure is a fault of the run itself, which going on from its state would repeat.
type failure string

func (f failure) Error() string { return string(f) }

// giveUp ends the run. Sound weights from before the fault are still worth having.
func (r *run) giveUp(cause failure) error {
	if r.Best.Steps == 0 || r.Best.Collapsed {
		return cause
	}
	r.Caution(cause.Error())
	r.Ended = "stopped at that fault"
	return nil
}

// lowerRate is one to try next.
func (r *run) lowerRate() float64 { return min(r.Rate/4, 1e-3) }

func (r *run) notFinite() failure {
	if r.Step == 0 {
		return "the loss is not a number before anything is learnt, so the first weights are damaged: download or copy them again"
	}
	return failure(fmt.Sprintf("the weights blew up after step %d, and the loss is no longer a number: the rate of %g is too high, so try --set train.rate=%.2g",
		r.Step, r.Rate, r.lowerRate()))
}

func (r *run) collapsed() failure {
	remedy := fmt.Sprintf("the usual cause is too high a rate, so try --set train.rate=%.2g and --set train.warm_up=0.1, and check the labels with \"tameez inspect\"", r.lowerRate())
	const wellAbove = 1.5 // only steps that overshoot leave the loss so far above chance
	overshot := r.Chance > 0 && slices.ContainsFunc(r.History, func(t model.Trial) bool { return t.TrainLoss > wellAbove*r.Chance })
	if r.Step < slowStart && !overshot {
		remedy = "that may be too few, so raise train.epochs or train.max_time, or lower train.batch; failing that, change train.rate"
	}
	return failure(fmt.Sprintf("the model gives all or nearly all val rows the same class after %s: %s", dataset.Count(r.Step, "step"), remedy))
}
