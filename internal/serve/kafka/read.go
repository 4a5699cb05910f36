package kafka

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/tameez/tameez/internal/model"
)

// A worker holds three polls at most: one being scored, one waiting and one being written.
const pollRecords, slowPollRecords = 4096, 256

// consume reads and scores until ctx ends, which is no error.
func (w *worker) consume(ctx context.Context, ready chan<- []*job) error {
	for ctx.Err() == nil {
		jobs, err := w.poll(ctx)
		if err != nil {
			return err
		}
		w.scorer.read(jobs)
		for len(jobs) > 0 {
			done, err := w.scorer.step(ctx, jobs)
			if ctx.Err() != nil {
				return nil //nolint:nilerr // the next worker reads these records again
			} else if err != nil {
				return err
			}
			select {
			case ready <- jobs[:done]:
			case <-ctx.Done():
				return nil
			}
			jobs = slices.DeleteFunc(jobs[done:], isStale)
		}
	}
	return nil
}

// poll gives jobs in the order of their partitions. It blocks rebalances only while it ties each to a claim.
func (w *worker) poll(ctx context.Context) (jobs []*job, err error) {
	most := pollRecords
	if w.scorer.Cost() != model.Negligible {
		most = slowPollRecords
	}
	fetches := w.client.PollRecords(ctx, most)
	defer w.client.AllowRebalance()
	if ctx.Err() != nil {
		return nil, nil //nolint:nilerr // the worker is stopping
	}
	all := make([]job, 0, fetches.NumRecords())
	fetches.EachPartition(func(p kgo.FetchTopicPartition) {
		if len(p.Records) > 0 {
			claim := w.claims.of(p.Partition, p.Records[0].Offset)
			w.follow(claim, p)
			for _, r := range p.Records {
				all = append(all, job{in: r, claim: claim})
			}
		}
		switch huge, isHuge := errors.AsType[*kgo.ErrDecompressTooLarge](p.Err); {
		case p.Err == nil:
		case isHuge:
			all = append(all, w.skip(huge))
		case isSetupFault(p.Err):
			err = fmt.Errorf("cannot read %s in the group %s: %w", w.In, w.Group, withRemedy(p.Err))
		default:
			w.log.warn("read", fmt.Sprintf("reading %s: %v", w.In, withRemedy(p.Err)))
		}
	})
	jobs = make([]*job, len(all))
	for i := range all {
		jobs[i] = &all[i]
	}
	return jobs, err
}

// follow notes how far a partition has been read. The client passes over expired records in silence, so it tells of them.
func (w *worker) follow(c *claim, p kgo.FetchTopicPartition) {
	if c.unread == 0 {
		c.unread = w.client.CommittedOffsets()[p.Topic][p.Partition].Offset
	}
	if gone := min(p.LogStartOffset, p.Records[0].Offset); c.unread > 0 && gone > c.unread {
		w.log.say(fmt.Sprintf("warning: offsets %d to %d of partition %d were deleted before they could be scored: add workers, or keep %s for longer",
			c.unread, gone-1, p.Partition, p.Topic))
	}
	c.unread = p.Records[len(p.Records)-1].Offset + 1
	c.end.Store(p.HighWatermark)
}

// skip makes one dead letter for a whole batch, in the name of its last record.
func (w *worker) skip(huge *kgo.ErrDecompressTooLarge) job {
	last := &kgo.Record{Topic: huge.Topic, Partition: huge.Partition, Offset: huge.NextOffset - 1, LeaderEpoch: huge.Epoch}
	j := job{in: last, claim: w.claims.of(huge.Partition, huge.Offset)}
	j.reject(w.DeadLetter, skippedBatch, fmt.Sprintf("the batch of offsets %d to %d unpacks to more than %d bytes, so none of it was read",
		huge.Offset, last.Offset, w.maxBatchBytes()))
	return j
}
