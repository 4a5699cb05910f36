// Package kafka scores the records of one Kafka topic into another, each at least once.
package kafka

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"regexp"
	"strings"
	"time"
)

// The defaults of Settings.
const (
	DefaultMaxRecordBytes = 1 << 20
	DefaultSessionTimeout = 45 * time.Second
)

// Settings say what a worker reads and writes. Only Brokers, In and Out have no default.
type Settings struct {
	Brokers                    []string
	In, Out, DeadLetter, Group string
	// Newest has a new group skip what In holds already.
	Newest bool
	Fields
	MaxRecordBytes int
	// SessionTimeout is how long the partitions of a worker that has died go unread.
	SessionTimeout time.Duration
	Security
	Threads int
	// Log is given a line at a time, which never quotes a record.
	Log func(line string)
}

// Fields name the parts of a comment in a record, such as text or data.body. Of several names, the first that a record has is read.
type Fields struct{ Text, Context, Language []string }

func (s Settings) defaultDeadLetter() string { return s.Out + ".dead-letter" }

func (s Settings) withDefaults() Settings {
	s.DeadLetter = cmp.Or(s.DeadLetter, s.defaultDeadLetter())
	// Two jobs that shared a group would each get only some of the partitions.
	s.Group = cmp.Or(s.Group, "tameez."+s.In+"."+s.Out)
	s.MaxRecordBytes = cmp.Or(s.MaxRecordBytes, DefaultMaxRecordBytes)
	s.SessionTimeout = cmp.Or(s.SessionTimeout, DefaultSessionTimeout)
	return s
}

// Validate names a setting that cannot work, without asking a broker.
func (s Settings) Validate() error {
	switch s = s.withDefaults(); {
	case len(s.Brokers) == 0 || s.In == "" || s.Out == "":
		return errors.New("stream needs --brokers HOST:PORT, --in TOPIC and --out TOPIC")
	case s.In == s.Out:
		return errors.New("--in and --out are one topic, so every result would be scored again without end: choose another for --out")
	case s.DeadLetter == s.In || s.DeadLetter == s.Out:
		return fmt.Errorf("%q cannot also take the bad records: give --dead-letter a topic of its own", s.DeadLetter)
	case s.MaxRecordBytes < 0:
		return errors.New("--max-record-bytes cannot be negative")
	case s.SessionTimeout < time.Second:
		return errors.New("--session-timeout must be at least 1s")
	}
	for _, broker := range s.Brokers {
		if host, _, err := net.SplitHostPort(broker); err != nil || host == "" || strings.ContainsAny(broker, "@/ ") {
			return errors.New("--brokers takes HOST:PORT, with commas between several, and no scheme, user or password") // so it is not quoted
		}
	}
	topicName := regexp.MustCompile(`^[a-zA-Z0-9._-]+$`)
	for _, topic := range []string{s.In, s.Out, s.DeadLetter} {
		if !topicName.MatchString(topic) {
			return fmt.Errorf("%q is not the name of one topic, which has only letters, digits, dots, hyphens and underscores", topic)
		}
	}
	return s.validate()
}
