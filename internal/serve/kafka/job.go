package kafka

import (
	"strconv"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/tameez/tameez/internal/catalog"
	"github.com/tameez/tameez/internal/model"
)

// outcome is what is written for a record.
type outcome int8

const (
	scored outcome = iota
	// tombstone is passed on as it is, so that a deletion reaches the output too.
	tombstone
	// marker ends a transaction. Nothing is written, but its offset is committed, so that the lag can reach zero.
	marker
	letter
	// bareLetter stands for a record that the dead-letter topic would not take either.
	bareLetter
	// skippedBatch stands for records that cannot be unpacked.
	skippedBatch
)

// job is one record on its way through a worker.
type job struct {
	in    *kgo.Record
	claim *claim
	out   kgo.Record
	outcome

	comment model.Comment
	// key is the field that the result goes under.
	key     string
	warning catalog.Warning
	// reason says why the record is a dead letter.
	reason string
}

// forward keeps all of the record but its value. Its partition is folded into the topic's when it is produced.
func (j *job) forward(topic string, value []byte) {
	j.out = kgo.Record{Topic: topic, Partition: j.in.Partition, Key: j.in.Key, Value: value, Headers: j.in.Headers, Timestamp: j.in.Timestamp}
}

// reject makes a dead letter. Its time is now, so that an old record does not expire before anyone has seen it.
func (j *job) reject(topic string, as outcome, reason string) {
	j.outcome, j.reason, j.out = as, reason, kgo.Record{Topic: topic, Partition: j.in.Partition}
	if as == letter {
		j.out.Key, j.out.Value = j.in.Key, j.in.Value
		j.out.Headers = append(j.out.Headers, j.in.Headers...)
	}
	j.out.Headers = append(j.out.Headers,
		kgo.RecordHeader{Key: "tameez.reason", Value: []byte(reason)},
		kgo.RecordHeader{Key: "tameez.topic", Value: []byte(j.in.Topic)},
		kgo.RecordHeader{Key: "tameez.partition", Value: strconv.AppendInt(nil, int64(j.in.Partition), 10)},
		kgo.RecordHeader{Key: "tameez.offset", Value: strconv.AppendInt(nil, j.in.Offset, 10)})
}
