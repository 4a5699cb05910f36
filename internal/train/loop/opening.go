package loop

import (
	"context"
	"fmt"
	"maps"
	"runtime/debug"
	"time"

	"github.com/tameez/tameez/internal/engine/tensor"
)

// open does all that comes before the first step.
func (r *run) open(ctx context.Context, longest int) error {
	if r.NewHead != nil && r.Epochs > 0 {
		if err := r.fitNewHead(ctx, longest); err != nil {
			return err
		}
	}
	if r.trainer.Start(longest); r.CheckFirst || r.Epochs == 0 {
		if err := r.checkFirst(ctx); err != nil {
			return err
		}
	}
	return r.save()
}

// fitNewHead trains the new weights alone, as gradients that come through a random head would
// undo what the rest has learnt. It is short, so no state is kept of it.
func (r *run) fitNewHead(ctx context.Context, longest int) error {
	const mostSteps, rate, mostOfBudget = 200, 2e-3, 10
	head := r.Network
	head.Trains = r.NewHead
	trainer, _, err := r.measure(head)
	if err != nil {
		return err
	}
	trainer.Start(longest)
	steps, began := min(r.stepsInEpoch*r.Epochs, mostSteps), time.Now()
	for step, done := 0, 0.0; done < 1; step++ {
		r.draw(step, headStream)
		if _, err := trainer.Step(ctx, &r.batch, rate*(1-done)); err != nil {
			return err
		}
		if done = float64(step+1) / float64(steps); r.MaxTime > 0 {
			done = max(done, mostOfBudget*float64(time.Since(began))/float64(r.MaxTime))
		}
		r.Report("training the new head", int(min(done, 1)*float64(steps)), steps)
	}
	fitted := trainer.Weights()
	r.Weights = maps.Clone(r.Weights)
	for _, p := range tensor.Params(r.Out) {
		if r.NewHead(p.Name) {
			r.Weights[p.Name] = tensor.Floats(fitted.All(p))
		}
	}
	r.trainer, _, err = r.measure(r.Network)
	debug.FreeOSMemory() // the first trainer's
	return err
}

// checkFirst starts the history with the weights as they are. They are never kept as the best.
func (r *run) checkFirst(ctx context.Context) error {
	marks, err := r.mark(ctx)
	if err != nil {
		return err
	}
	r.Tell(fmt.Sprintf("%s: val %s", marks.Name, marks.Summary))
	r.History = append(r.History[:0], marks.Trial)
	return nil
}
