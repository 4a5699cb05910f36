// Package loop trains any network: it shuffles, steps, validates, keeps the best weights, and
// saves enough to go on after a fault. The rows, the loss and the validation are its caller's.
package loop

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"math/rand/v2"
	"time"

	"github.com/tameez/tameez/internal/engine/cpu"
	"github.com/tameez/tameez/internal/engine/tensor"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/model/dataset"
)

// Network is a graph with its first weights.
type Network struct {
	Out     *tensor.Tensor
	Weights tensor.Weights
	// Trains reports whether a weight is to change.
	Trains func(name string) bool
	// Scaffolding counts the values among the weights that are no parameters of the model.
	Scaffolding int
}

// Course is what a network is to learn.
type Course struct {
	// Network ends in a Loss.
	Network
	// Lighter, if not nil, gives networks that take less memory, each with the advice that leads to it.
	Lighter iter.Seq2[string, Network]
	// NewHead, if not nil, picks those of the trained weights that are random, and first learn alone.
	NewHead func(name string) bool

	// Texts holds the tokens of every row.
	Texts *tensor.Batch
	// Teach completes a batch that has the tokens of some rows, so that its loss is a mean. It may change the tokens.
	Teach func(batch *tensor.Batch, rows []int, random *rand.Rand)

	// Chance, if above zero, is the loss of a network that knows nothing.
	Chance float64

	// Check validates the weights as they stand, at the cost of scoring CheckRows rows.
	Check     func(context.Context, tensor.Weights, cpu.Options) (Marks, error)
	CheckRows int
	// CheckExtra counts the weights that a check multiplies by, beside those of the Network.
	CheckExtra int64
	// CheckFirst asks for a check before the first step too.
	CheckFirst bool
	// Closing guesses how long the job will take after its last step. It is asked under a time budget only.
	Closing func(context.Context, tensor.Weights, cpu.Options) (time.Duration, error)

	// Identity is what a resumed run must share with the one that was broken off, beside the seed.
	Identity []Fact
}

// Marks is the outcome of a check. The loop fills in the Trial's name, steps, epoch, rate and training loss.
type Marks struct {
	model.Trial
	// Score is higher for better weights, and Summary tells it to the user.
	Score   float64
	Summary string
	// Collapsed says that the network gives every row the same answer.
	Collapsed bool
}

// run is one call of Run.
type run struct {
	model.Job
	Settings
	Course
	state
	folder  *Folder
	trainer *cpu.Trainer
	// checking is how Check is to compile.
	checking cpu.Options
	clock    clock
	meter    meter

	// stepsInEpoch and checksInEpoch follow from the rows.
	stepsInEpoch, checksInEpoch int
	// order is the rows of orderEpoch, shuffled.
	order      []int
	orderEpoch int
	batch      tensor.Batch
}

// Run trains a course, or goes on from the state in folder. It gives the best weights and every check.
// The outcome depends on neither threads nor breaks, unless there is a time budget.
func Run(ctx context.Context, job model.Job, s Settings, c Course, folder *Folder) (tensor.Weights, []model.Trial, error) {
	r := &run{Job: job, Settings: s, Course: c, folder: folder, state: state{Cut: 1}}
	r.Facts = append([]Fact{{"seed", fmt.Sprint(job.Seed)}}, c.Identity...)
	r.stepsInEpoch = (len(c.Texts.Ends)-1)/s.Batch + 1
	r.checksInEpoch = r.checksThatPay()
	err := r.start(ctx)
	if errors.Is(err, cpu.ErrNotFinite) {
		err = r.notFinite()
	}
	if err == nil && r.Epochs == 0 {
		r.Caution("with train.epochs=0 the network learns nothing, and is only a baseline")
		r.History[0].Chosen = true
		return r.trainer.Weights(), r.History, nil
	}
	if err == nil {
		err = r.learn(ctx)
	}
	if err == nil {
		err = r.finish()
	}
	if _, hopeless := errors.AsType[failure](err); hopeless {
		folder.Clear() // going on would only fail again
	}
	if err != nil {
		return nil, nil, err
	}
	return r.trainer.Weights(), r.History, nil
}

func (r *run) start(ctx context.Context) error {
	saved, err := r.folder.resume(&r.state)
	if err != nil {
		return err
	}
	defer saved.Close()
	need, err := r.plan()
	if err != nil {
		return err
	}
	r.Tell(fmt.Sprintf("%s of %s parameters train, in %s; an epoch is %s",
		dataset.Thousands(need.trained), dataset.Thousands(need.parameters), r.trainer.Precision, dataset.Count(r.stepsInEpoch, "step")))
	r.clock = newClock(r.Began, r.Spent, r.Settings)
	if r.Step == 0 {
		err = r.open(ctx, need.longest)
	} else if r.trainer.Start(need.longest); r.Ended == "" {
		r.Tell(fmt.Sprintf("going on from epoch %.2f, step %s", r.epoch(), dataset.Thousands(r.Step)))
		err = r.folder.explain(r.trainer.Load(saved))
	}
	if err == nil {
		err = r.reserveClosing(ctx)
	}
	r.clock.startSteps(r.Done)
	return err
}

// learn takes steps and checks until the run has Ended. If it is interrupted, it saves its state.
func (r *run) learn(ctx context.Context) error {
	for r.Ended == "" {
		var err error
		if r.checkIsDue() {
			err = r.check(ctx)
		} else {
			err = r.step(ctx)
		}
		switch {
		case ctx.Err() != nil:
			if err := r.save(); err != nil {
				r.Caution(err.Error())
			}
			return ctx.Err()
		case errors.Is(err, cpu.ErrNotFinite):
			return r.giveUp(r.notFinite())
		case err == nil && r.clock.saveIsDue():
			err = r.save()
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Each epoch and each step has its own stream of random numbers, so none needs saving.
const epochStream, stepStream, headStream = 1 << 62, 1 << 61, 1 << 60

// draw fills the batch of a step.
func (r *run) draw(step int, stream uint64) {
	if epoch := step / r.stepsInEpoch; r.order == nil || epoch != r.orderEpoch {
		r.order, r.orderEpoch = rand.New(rand.NewPCG(r.Seed, epochStream+uint64(epoch))).Perm(len(r.Texts.Ends)), epoch
	}
	// Batches are of even size, as a few rows that are left over would make a noisy step.
	edge := func(step int) int { return int(int64(step) * int64(len(r.order)) / int64(r.stepsInEpoch)) }
	rows := r.order[edge(step%r.stepsInEpoch):edge(step%r.stepsInEpoch+1)]
	r.batch.Reset()
	for _, row := range rows {
		r.batch.AppendTexts(r.Texts, row, row+1)
	}
	r.Teach(&r.batch, rows, rand.New(rand.NewPCG(r.Seed, stream+uint64(step))))
}

func (r *run) step(ctx context.Context) error {
	r.draw(r.Step, stepStream)
	began, rate := time.Now(), r.rate()
	outcome, err := r.trainer.Step(ctx, &r.batch, rate)
	if err != nil {
		return err
	}
	r.Hurried = r.Hurried || rate != r.scheduled(r.shareOfSteps(0.5))
	r.Step, r.LastRate = r.Step+1, rate
	r.LossSum += outcome.Loss
	r.Done = max(r.Done, r.shareOfSteps(0), r.clock.share())
	r.meter.add(outcome.Loss, len(r.batch.IDs), time.Since(began))
	r.Beat(model.Pulse{
		Done: r.Done, Epoch: r.epoch(), Loss: r.meter.loss(), TokensPerSecond: r.meter.speed(), Left: r.clock.left(r.Done),
	})
	return nil
}

func (r *run) epoch() float64 { return float64(r.Step) / float64(r.stepsInEpoch) }

// shareOfSteps is the share of all the epochs that is done after so many steps more.
func (r *run) shareOfSteps(more float64) float64 {
	return (float64(r.Step) + more) / float64(r.stepsInEpoch) / float64(r.Epochs)
}

// rate follows the steps or the clock, whichever is nearer its end.
func (r *run) rate() float64 {
	rate := r.scheduled(max(r.shareOfSteps(0.5), r.Done))
	if !r.Schedule.Decays() {
		const lastPart = 0.4 // of a time budget, in which such a rate falls to zero
		rate *= min((1-r.clock.share())/lastPart, 1)
	}
	return rate
}

func (r *run) scheduled(done float64) float64 {
	return r.Rate * r.Cut * r.Schedule.Share(done, r.WarmUp)
}

func (r *run) reserveClosing(ctx context.Context) (err error) {
	if r.MaxTime > 0 && r.Ended == "" {
		r.clock.closing, err = r.Closing(ctx, r.trainer.Weights(), r.checking)
	}
	return err
}

// save keeps all that going on needs. Before the first step and after the last, the weights are no part of that.
func (r *run) save() error {
	r.Spent = r.clock.spent()
	defer r.clock.saved(time.Now())
	if r.Step == 0 || r.Ended != "" {
		return r.folder.save(&r.state, nil)
	}
	return r.folder.save(&r.state, r.trainer)
}

// finish goes back to the best weights.
func (r *run) finish() error {
	if r.Best.Collapsed {
		return r.collapsed()
	}
	if err := r.save(); err != nil {
		return err
	}
	for i := range r.History {
		r.History[i].Chosen = r.History[i].Steps == r.Best.Steps
	}
	r.History[len(r.History)-1].OutOfTime = r.Hurried || r.Done > r.shareOfSteps(0)
	r.Tell(fmt.Sprintf("%s; keeping %s", r.Ended, r.Best.Name))
	return r.folder.loadBest(r.Best.Steps, r.trainer)
}
