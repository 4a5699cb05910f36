package kafka

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/tameez/tameez/internal/catalog"
	"github.com/tameez/tameez/internal/model/dataset"
)

const firstReport, betweenLines = 10 * time.Second, time.Minute

// journal counts what a worker has written, and keeps its log short. It is safe for concurrent use.
type journal struct {
	mu    sync.Mutex
	print func(line string)
	// warned holds when each kind of warning was last given, and told the fields that have been missed.
	warned map[string]time.Time
	told   sync.Map

	scored, tombstones, letters int
	warnings                    catalog.Warnings
}

func newJournal(log func(line string)) *journal {
	return &journal{print: log, warned: map[string]time.Time{}, warnings: catalog.Warnings{}}
}

func (l *journal) say(line string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.print(line)
}

// warn says a thing of one kind at most once a minute.
func (l *journal) warn(kind, line string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if time.Since(l.warned[kind]) >= betweenLines {
		l.warned[kind] = time.Now()
		l.print("warning: " + line)
	}
}

func (l *journal) once(field string, line func() string) {
	if _, told := l.told.LoadOrStore(field, true); !told {
		l.say(line())
	}
}

func place(r *kgo.Record) string {
	return fmt.Sprintf("offset %d of partition %d", r.Offset, r.Partition)
}

// count takes in jobs that have been written.
func (l *journal) count(jobs []*job) {
	var bad *job
	l.mu.Lock()
	for _, j := range jobs {
		switch j.outcome {
		case scored:
			if l.scored++; j.warning != "" {
				l.warnings[j.warning]++
			}
		case tombstone:
			l.tombstones++
		case marker:
		default:
			l.letters, bad = l.letters+1, cmp.Or(bad, j)
		}
	}
	l.mu.Unlock()
	if bad != nil {
		l.warn("letter", fmt.Sprintf("%s went to %s: %s", place(bad.in), bad.out.Topic, bad.reason))
	}
}

func (l *journal) totals() string {
	return fmt.Sprintf("%s scored, %s, %s", dataset.Count(l.scored, "record"), dataset.Count(l.letters, "dead letter"), dataset.Count(l.tombstones, "tombstone"))
}

// report gives a line now and then, unless there is nothing to do and that has been said.
func (l *journal) report(ctx context.Context, held *claims) {
	before, said := 0, ""
	for wait := firstReport; ; wait = betweenLines {
		select {
		case <-ctx.Done():
			return
		case <-time.After(wait):
		}
		lag := int(held.lag())
		l.mu.Lock()
		if totals := l.totals(); totals != said || lag > 0 {
			rate := float64(l.scored-before) / wait.Seconds()
			l.print(fmt.Sprintf("%s; %s a second, %s waiting", totals, dataset.Thousands(int(rate+0.5)), dataset.Thousands(lag)))
			before, said = l.scored, totals
		}
		l.mu.Unlock()
	}
}

func (l *journal) sumUp() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, sentence := range l.warnings.Explain() {
		l.print("warning: " + sentence)
	}
	l.print("stopped: " + l.totals())
}
