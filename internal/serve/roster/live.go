package roster

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"runtime"
	"runtime/debug"
	"slices"
	"time"

	"github.com/tameez/tameez/internal/catalog"
	"github.com/tameez/tameez/internal/explain"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/serve/answer"
	"github.com/tameez/tameez/internal/serve/batch"
	"github.com/tameez/tameez/internal/text/normalize"
	"github.com/tameez/tameez/internal/workflow"
)

// Live is one version of a named model, ready to answer. Its weights last as long as a request holds it.
type Live struct {
	Model      *catalog.Model
	Name, Hash string
	// Languages lists those that it is known to judge, or is empty.
	Languages []string
	Signals   workflow.Signals
	Policy    Policy
	Writer    *answer.Writer
	Text      *normalize.Normalizer

	// queue is nil for a model that is fastest on each request's own goroutine.
	queue *batch.Queue
	seat  *seat
}

// Verdict is what a model and its policy make of one comment.
type Verdict struct {
	Scores  []float64
	Warning catalog.Warning
	Action  Action
}

// Unjudged marks a comment whose low scores say nothing.
func (v Verdict) Unjudged() bool { return v.Warning == catalog.UnknownScript }

// Read gives a signal for a client that may see nothing else. That of an unjudged comment is at least an even chance.
func (v Verdict) Read(signal *workflow.Signal) float64 {
	if v.Unjudged() {
		return max(signal.Of(v.Scores), 0.5)
	}
	return signal.Of(v.Scores)
}

func (s *seat) newLive(ctx context.Context, m *catalog.Model) (l *Live, err error) {
	l = &Live{Model: m, Name: s.Name, Hash: m.Hash(), Languages: s.Languages, Signals: workflow.SignalsOf(m),
		Writer: answer.New(m), Text: m.Text(), seat: s}
	if l.Languages == nil && m.Recipe.Name == catalog.BuiltinName && m.EarlierRows == 0 { // or a calibrated copy
		l.Languages = []string{"en", "hi", "ta", "ml"}
	}
	if l.Policy, err = newPolicy(l.Signals, s.Policy); err != nil {
		return nil, err
	}
	// A trial shows that the weights work, brings them into memory and, the second time, learns their cost.
	trial := slices.Repeat([]model.Comment{{Text: "yeh video bahut accha hai, thank you bhai"}}, 8)
	for range 2 {
		if _, err := l.score(ctx, trial, s.options.Threads); err != nil {
			return nil, err
		}
	}
	if m.Cost() != model.Negligible {
		l.queue = &batch.Queue{Cost: m.Cost, Patience: s.options.Patience, Threads: s.options.Threads,
			Score: func(ctx context.Context, comments []model.Comment, threads int) (model.Matrix, error) {
				s.tally.steps.Observe(float64(len(comments)))
				return l.score(ctx, comments, threads)
			}}
	}
	return l, s.options.Check(l)
}

// givesWayTo refuses a successor under which clients' thresholds would change their meaning unseen.
// A score that goes missing is an error that they see, so that gets only a warning.
func (l *Live) givesWayTo(next *Live) error {
	for _, attribute := range slices.Sorted(maps.Keys(l.Model.Perspective)) {
		if _, fitted := next.Model.Perspective[attribute]; !fitted {
			return fmt.Errorf("it is not fitted to Perspective's %s: fit it with \"tameez calibrate --perspective\", or restart the server to take it as it is", attribute)
		}
	}
	for _, signal := range l.Signals.All {
		if next.Signals.Find(signal.Name) == nil {
			l.seat.options.Log.Warn("the new model lacks a score that the old one had, so requests for it will fail", "name", l.Name, "score", signal.Name)
		}
	}
	return nil
}

func (l *Live) score(ctx context.Context, comments []model.Comment, threads int) (_ model.Matrix, err error) {
	defer Recover(&err)
	return l.Model.Score(ctx, comments, threads)
}

// Recover is deferred to turn a panic into an error with its stack. It leaves out the value, which may quote a comment.
func Recover(err *error) {
	switch value := recover().(type) {
	case nil:
	case runtime.Error:
		*err = fmt.Errorf("panic: %w\n%s", value, debug.Stack())
	default:
		*err = fmt.Errorf("panic with a %T\n%s", value, debug.Stack())
	}
}

// Judge scores comments whose feature columns are sound. It gives batch.ErrFull rather than a long wait.
func (l *Live) Judge(ctx context.Context, comments []model.Comment) (_ []Verdict, err error) {
	var scores model.Matrix
	if l.queue == nil {
		scores, err = l.Model.Score(ctx, comments, 1)
	} else {
		scores, err = l.queue.Do(ctx, comments)
	}
	if err != nil {
		return nil, err
	}
	verdicts := make([]Verdict, len(comments))
	for i := range verdicts {
		v := &verdicts[i]
		v.Scores, v.Warning = scores.Row(i), l.Model.Warn(&comments[i])
		v.Action = l.Policy.Decide(v.Scores, v.Warning)
		l.seat.tally.count(v)
	}
	return verdicts, nil
}

// Batched reports whether the model is costly enough for requests to share its calls.
func (l *Live) Batched() bool { return l.queue != nil }

const longestExplanation = 20 * time.Second

// ErrSlowExplanation ends an explanation that has had its time.
var ErrSlowExplanation = errors.New("weighing the words took too long: send fewer or shorter comments")

// Explain weighs words on one thread. Only half of the server's threads do so at once, which leaves the others to Judge.
func (l *Live) Explain(ctx context.Context, comments []model.Comment, o explain.Options) ([]explain.Explanation, error) {
	select {
	case l.seat.explaining <- struct{}{}:
		defer func() { <-l.seat.explaining }()
	case <-time.After(l.seat.options.Patience):
		return nil, batch.ErrFull
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	ctx, cancel := context.WithTimeoutCause(ctx, longestExplanation, ErrSlowExplanation)
	defer cancel()
	o.Threads = 1
	explained, err := explain.Explain(ctx, l.Model, comments, o)
	if err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return explained, err
}
