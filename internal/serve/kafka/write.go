package kafka

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/twmb/franz-go/pkg/kgo"
)

// write produces what the jobs have come to, and only then lets their offsets be committed.
func (w *worker) write(ctx context.Context, jobs []*job) error {
	w.writing.Lock()
	defer w.writing.Unlock()
	jobs = slices.DeleteFunc(jobs, isStale)
	if err := w.deliver(ctx, slices.DeleteFunc(slices.Clone(jobs), func(j *job) bool { return j.outcome == marker })); err != nil {
		return err
	}
	for i, j := range jobs {
		if j.outcome == skippedBatch {
			w.client.SetOffsets(map[string]map[int32]kgo.EpochOffset{j.in.Topic: {j.in.Partition: {Epoch: j.in.LeaderEpoch, Offset: j.in.Offset + 1}}})
		}
		if i+1 == len(jobs) || jobs[i+1].claim != j.claim {
			w.client.MarkCommitRecords(j.in)
			j.claim.next.Store(j.in.Offset + 1)
		}
	}
	w.log.count(jobs)
	return nil
}

// deliver returns once something has been acknowledged for every job. A broker refuses whole batches,
// and the client then fails what follows in that partition, so halving finds the culprit and keeps the order.
func (w *worker) deliver(ctx context.Context, jobs []*job) error {
	failures, err := w.produce(ctx, jobs)
	if err != nil || len(failures) == 0 {
		return err
	}
	var refused []*job
	for _, j := range jobs {
		switch err := failures[&j.out]; {
		case err == nil:
		case !isRefusal(err), len(jobs) == 1 && j.outcome > letter:
			return fmt.Errorf("cannot write to %s: %w", j.out.Topic, withRemedy(err))
		case len(jobs) > 1:
			refused = append(refused, j)
		case j.outcome == letter:
			j.reject(w.DeadLetter, bareLetter, fmt.Sprintf("%s; the record is left out, as %s refused it: %v", j.reason, w.DeadLetter, err))
			return w.deliver(ctx, jobs)
		default:
			j.reject(w.DeadLetter, letter, fmt.Sprintf("%s refused its result: %v", w.Out, err))
			return w.deliver(ctx, jobs)
		}
	}
	if err := w.deliver(ctx, refused[:len(refused)/2]); err != nil {
		return err
	}
	return w.deliver(ctx, refused[len(refused)/2:])
}

// produce sends nothing until all is buffered, so no record can overtake one that has failed.
func (w *worker) produce(ctx context.Context, jobs []*job) (map[*kgo.Record]error, error) {
	failures := map[*kgo.Record]error{}
	var pending sync.WaitGroup
	pending.Add(len(jobs))
	settle := func(r *kgo.Record, err error) { // the client calls it for one record at a time
		if err != nil {
			failures[r] = err
		}
		pending.Done()
	}
	for _, j := range jobs {
		w.client.Produce(ctx, &j.out, settle)
	}
	if err := w.client.Flush(ctx); err != nil {
		return nil, err
	}
	pending.Wait()
	return failures, nil
}

// samePartition sends all of an input partition to one output partition, which alone keeps its order.
func samePartition(string) func(*kgo.Record, int) int {
	return func(r *kgo.Record, partitions int) int { return int(r.Partition) % partitions }
}
