package kafka

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/tameez/tameez/internal/catalog"
)

// grace is how long a worker that has been told to stop goes on writing and committing.
const grace = 10 * time.Second

type worker struct {
	Settings
	client *kgo.Client
	scorer *scorer
	log    *journal
	claims claims
	// writing is held from producing some records until their offsets are marked.
	writing sync.Mutex
}

// Run works until ctx ends. It then commits what it has written, leaves the group and returns nil.
func Run(ctx context.Context, m *catalog.Model, s Settings) error {
	if err := s.Validate(); err != nil {
		return err
	}
	return newWorker(m, s.withDefaults()).run(ctx)
}

func newWorker(m *catalog.Model, s Settings) *worker {
	log := newJournal(s.Log)
	return &worker{Settings: s, scorer: newScorer(m, s, log), log: log, claims: claims{held: map[int32]*claim{}}}
}

func (w *worker) run(ctx context.Context) error {
	connection, err := w.connection()
	if err != nil {
		return err
	}
	limits, err := prepare(ctx, w.Settings, connection)
	if err != nil {
		return err
	}
	w.log.say(fmt.Sprintf("scoring %s into %s with the model %s, in the group %s", w.In, w.Out, w.scorer.hash, w.Group))

	// Reading stops when working ends, and writing and committing when finishing does.
	working, stop := context.WithCancel(ctx)
	defer stop()
	finishing, abandon := context.WithCancel(context.WithoutCancel(ctx))
	defer abandon()
	context.AfterFunc(working, func() { time.AfterFunc(grace, abandon) })
	if w.client, err = kgo.NewClient(slices.Concat(connection, w.options(limits), []kgo.Opt{kgo.WithContext(finishing)})...); err != nil {
		return err
	}
	var readErr, writeErr error
	var helpers sync.WaitGroup
	ready := make(chan []*job, 1)
	helpers.Go(func() { w.log.report(working, &w.claims) })
	helpers.Go(func() {
		defer close(ready)
		readErr = w.consume(working, ready)
		stop()
	})
	for jobs := range ready {
		if writeErr = w.write(finishing, jobs); writeErr != nil {
			break
		}
	}
	stop()
	helpers.Wait()
	if err := w.client.CommitMarkedOffsets(finishing); err != nil || finishing.Err() != nil {
		w.log.say("warning: stopping without the brokers' answer, so the latest records will be scored again")
	}
	w.client.CloseAllowingRebalance()
	w.log.sumUp()
	if finishing.Err() != nil && isAny(writeErr, context.Canceled, kgo.ErrClientClosed) {
		return readErr
	}
	return cmp.Or(writeErr, readErr)
}
