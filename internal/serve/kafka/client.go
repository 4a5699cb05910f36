package kafka

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// connection is what any client of the cluster needs.
func (s Settings) connection() ([]kgo.Opt, error) {
	security, err := s.credentials()
	return slices.Concat(security, []kgo.Opt{
		kgo.SeedBrokers(s.Brokers...), kgo.ClientID("tameez"), kgo.DisableClientMetrics(),
		kgo.DialTimeout(startTimeout / 2), kgo.MetadataMinAge(time.Second),
	}), err
}

// maxBatchBytes is the most that one compressed batch may unpack to.
func (s Settings) maxBatchBytes() int { return 64 * min(max(s.MaxRecordBytes, 1<<18), 1<<24) }

// options add to the client's defaults, which are cooperative rebalances, a start at the oldest
// record, and idempotent writes that every replica in sync acknowledges and that are retried without end.
func (w *worker) options(limits batchLimits) []kgo.Opt {
	return []kgo.Opt{
		kgo.WithHooks(w),

		kgo.ConsumeTopics(w.In), kgo.FetchIsolationLevel(kgo.ReadCommitted()), kgo.KeepControlRecords(),
		kgo.FetchMaxBytes(2 << 20), kgo.FetchMaxWait(time.Second), kgo.MaxDecompressBatchBytes(w.maxBatchBytes()),

		kgo.ConsumerGroup(w.Group), kgo.SessionTimeout(w.SessionTimeout), kgo.HeartbeatInterval(min(w.SessionTimeout/6, 3*time.Second)),
		kgo.BlockRebalanceOnPoll(), kgo.OnPartitionsAssigned(w.assigned), kgo.OnPartitionsRevoked(w.revoked), kgo.OnPartitionsLost(w.lost),
		kgo.AutoCommitMarks(), kgo.AutoCommitInterval(time.Second), kgo.AutoCommitCallback(w.committed),

		kgo.ManualFlushing(), kgo.MaxBufferedRecords(2 * pollRecords), kgo.ProducerBatchMaxBytesFn(limits.of),
		kgo.RecordPartitioner(kgo.BasicConsistentPartitioner(samePartition)), kgo.UnknownTopicRetries(10),
	}
}

func (w *worker) assigned(_ context.Context, _ *kgo.Client, topics map[string][]int32) {
	if partitions := topics[w.In]; len(partitions) > 0 {
		w.log.say(fmt.Sprint("took the partitions ", slices.Sorted(slices.Values(partitions))))
	}
}

// lost waits for a write that has begun, so that nothing is written or marked for the partitions after it returns.
func (w *worker) lost(_ context.Context, _ *kgo.Client, topics map[string][]int32) {
	if partitions := topics[w.In]; len(partitions) > 0 {
		w.claims.release(partitions)
		w.writing.Lock()
		defer w.writing.Unlock()
		w.log.say(fmt.Sprint("gave up the partitions ", slices.Sorted(slices.Values(partitions))))
	}
}

// revoked commits as well, so that the next owner repeats nothing.
func (w *worker) revoked(ctx context.Context, client *kgo.Client, topics map[string][]int32) {
	w.lost(ctx, client, topics)
	w.checkCommit(client.CommitMarkedOffsets(ctx))
}

func (w *worker) committed(_ *kgo.Client, _ *kmsg.OffsetCommitRequest, response *kmsg.OffsetCommitResponse, err error) {
	if w.checkCommit(err); err != nil {
		return
	}
	for _, topic := range response.Topics {
		for _, partition := range topic.Partitions {
			w.checkCommit(kerr.ErrorForCode(partition.ErrorCode))
		}
	}
}

// checkCommit only warns: a commit that is lost costs some repeats at most.
func (w *worker) checkCommit(err error) {
	if err != nil && !isAny(err, context.Canceled, kerr.RebalanceInProgress) {
		w.log.warn("commit", fmt.Sprintf("cannot commit, so some records may be scored twice: %v", withRemedy(err)))
	}
}

// OnBrokerConnect tells of an outage, which the client waits out in silence.
func (w *worker) OnBrokerConnect(broker kgo.BrokerMetadata, _ time.Duration, _ net.Conn, err error) {
	if err != nil && !errors.Is(err, context.Canceled) {
		w.log.warn("connect", fmt.Sprintf("cannot connect to %s:%d, and will keep trying: %v", broker.Host, broker.Port, withRemedy(err)))
	}
}
