package kafka

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
)

// startTimeout is how long the brokers have to answer at first. Once a worker runs, it waits out any outage.
const startTimeout = 10 * time.Second

// batchLimits holds the max.message.bytes of the topics that would tell it.
type batchLimits map[string]int32

func (l batchLimits) of(topic string) int32 {
	const kafkasDefault = 1<<20 + 12
	return cmp.Or(l[topic], kafkasDefault)
}

// prepare finds, before a record is read, whatever would stop the worker later.
func prepare(ctx context.Context, s Settings, connection []kgo.Opt) (batchLimits, error) {
	ctx, cancel := context.WithTimeout(ctx, 3*startTimeout)
	defer cancel()
	client, err := kgo.NewClient(append(connection, kgo.WithContext(ctx), kgo.MetadataMinAge(askAgain/2))...)
	if err != nil {
		return nil, err
	}
	defer client.Close()
	brief, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	if err := client.Ping(brief); err != nil {
		return nil, fmt.Errorf("cannot connect to %s: %w", strings.Join(s.Brokers, ", "), withRemedy(err))
	}
	admin := kadm.NewClient(client)
	if err := checkTopics(ctx, admin, s); err != nil {
		return nil, err
	}
	if s.Newest {
		if err := skipBacklog(ctx, admin, s); err != nil {
			return nil, fmt.Errorf("cannot start the group %q at the newest records: %w", s.Group, withRemedy(err))
		}
	}
	return readLimits(ctx, admin, s.Out, s.DeadLetter), nil
}

const askAgain = 200 * time.Millisecond

// lookUp asks a few times for a topic that is missing, as a broker hears of a new one a moment after it is made.
func lookUp(ctx context.Context, admin *kadm.Client, s Settings) (kadm.TopicDetails, error) {
	const tries = 10
	for try := 1; ; try++ {
		topics, err := admin.ListTopicsWithInternal(ctx, s.In, s.Out, s.DeadLetter)
		if err != nil || try == tries || !errors.Is(errors.Join(topics[s.In].Err, topics[s.Out].Err), kerr.UnknownTopicOrPartition) {
			return topics, err
		}
		time.Sleep(askAgain)
	}
}

func checkTopics(ctx context.Context, admin *kadm.Client, s Settings) error {
	topics, err := lookUp(ctx, admin, s)
	if err != nil {
		return fmt.Errorf("cannot look the topics up: %w", withRemedy(err))
	}
	for _, t := range []struct{ flag, name string }{{"--in", s.In}, {"--out", s.Out}, {"--dead-letter", s.DeadLetter}} {
		switch err := topics[t.name].Err; {
		case err == nil || errors.Is(err, kerr.LeaderNotAvailable):
		case !errors.Is(err, kerr.UnknownTopicOrPartition):
			return fmt.Errorf("the topic %q: %w", t.name, withRemedy(err))
		case t.flag == "--dead-letter" && t.name == s.defaultDeadLetter():
			if err := createDeadLetter(ctx, admin, s); err != nil {
				return err
			}
		default:
			return fmt.Errorf("there is no topic %q: create it, or correct %s", t.name, t.flag)
		}
	}
	if in, out := len(topics[s.In].Partitions), len(topics[s.Out].Partitions); out > in {
		s.Log(fmt.Sprintf("warning: to keep the order of each partition, only %d of the %d partitions of %s get results", in, out, s.Out))
	}
	return nil
}

// createDeadLetter makes the one topic whose name cannot have been mistyped.
func createDeadLetter(ctx context.Context, admin *kadm.Client, s Settings) error {
	const partitions, clustersReplicas = 1, -1
	switch _, err := admin.CreateTopic(ctx, partitions, clustersReplicas, nil, s.DeadLetter); {
	case err == nil:
		s.Log("created the topic " + s.DeadLetter + " for bad records")
	case !errors.Is(err, kerr.TopicAlreadyExists):
		return fmt.Errorf("there is no topic %q for bad records, and it cannot be made (%w): create it, or name another with --dead-letter", s.DeadLetter, err)
	}
	return nil
}

// skipBacklog commits the end of each partition for a group that has no offsets. Merely starting
// at the end would skip records again at every restart or rebalance before the first commit.
func skipBacklog(ctx context.Context, admin *kadm.Client, s Settings) error {
	committed, err := admin.FetchOffsets(ctx, s.Group)
	if err != nil && !errors.Is(err, kerr.GroupIDNotFound) || len(committed[s.In]) > 0 {
		return err
	}
	ends, err := admin.ListCommittedOffsets(ctx, s.In)
	if err := cmp.Or(err, ends.Error()); err != nil {
		return err
	}
	err = admin.CommitAllOffsets(ctx, s.Group, ends.Offsets())
	if isAny(err, kerr.UnknownMemberID, kerr.IllegalGeneration, kerr.RebalanceInProgress) {
		return nil // another worker has started the group
	}
	return err
}

// readLimits needs a right that a user may lack. Without it, a batch that proves too large is split.
func readLimits(ctx context.Context, admin *kadm.Client, topics ...string) batchLimits {
	const least, most = 512, 64 << 20
	limits := batchLimits{}
	described, _ := admin.DescribeTopicConfigs(ctx, topics...)
	for _, topic := range described {
		for _, config := range topic.Configs {
			if n, err := strconv.Atoi(config.MaybeValue()); err == nil && config.Key == "max.message.bytes" {
				limits[topic.Name] = int32(min(max(n, least), most))
			}
		}
	}
	return limits
}
