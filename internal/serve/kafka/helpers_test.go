package kafka

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/tameez/tameez/internal/catalog"
)

const (
	group, deadLetters = "tameez.in.out", "out.dead-letter"
	// firstID has more digits than a float64 keeps.
	firstID = 9_000_000_000_000_000_001
	// secret stands in comments, and must reach no log and no reason.
	secret = "bilkul"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func builtin(t testing.TB) *catalog.Model {
	m, err := catalog.Builtin()
	must(t, err)
	return m
}

// eventually waits for something that a sound worker soon brings about.
func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// cluster is a test's own view of its brokers, whether fake or real.
type cluster struct {
	*testing.T
	fake    *kfake.Cluster
	brokers []string
	client  *kgo.Client
	admin   *kadm.Client
}

func connect(t *testing.T, brokers ...string) *cluster {
	c := &cluster{T: t, brokers: brokers}
	c.client = c.newClient()
	c.admin = kadm.NewClient(c.client)
	return c
}

func (c *cluster) newClient(options ...kgo.Opt) *kgo.Client {
	client, err := kgo.NewClient(append(options, kgo.SeedBrokers(c.brokers...), kgo.RecordPartitioner(kgo.ManualPartitioner()),
		kgo.MetadataMinAge(100*time.Millisecond), kgo.FetchMaxWait(100*time.Millisecond), kgo.DisableClientMetrics())...)
	must(c, err)
	c.Cleanup(client.Close)
	return client
}

// fakeCluster has the topics in and out, with so many partitions.
func fakeCluster(t *testing.T, in, out int32, options ...kfake.Opt) *cluster {
	t.Parallel()
	fake, err := kfake.NewCluster(append(options, kfake.NumBrokers(2), kfake.GroupMinSessionTimeout(time.Second),
		kfake.SeedTopics(in, "in"), kfake.SeedTopics(out, "out"))...)
	must(t, err)
	t.Cleanup(fake.Close)
	c := connect(t, fake.ListenAddrs()...)
	c.fake = fake
	return c
}

func (c *cluster) send(records ...*kgo.Record) {
	for _, r := range records {
		r.Topic = "in"
	}
	must(c, c.client.ProduceSync(c.Context(), records...).FirstErr())
}

// numbered deals records out to the partitions in turn. Every other one of a partition has a key.
func numbered(from, to, partitions int) (records []*kgo.Record) {
	for n := from; n < to; n++ {
		r := &kgo.Record{Partition: int32(n % partitions), Value: fmt.Appendf(nil, `{"id":%d,"text":"tu %s gadha hai %d"}`, firstID+int64(n), secret, n)}
		if n/partitions%2 == 0 {
			r.Key = fmt.Append(nil, "user", n%(7*partitions))
		}
		records = append(records, r)
	}
	return records
}

func (c *cluster) size(topic string) (records int64) {
	ends, _ := c.admin.ListEndOffsets(c.Context(), topic) // none while a broker is down
	ends.Each(func(end kadm.ListedOffset) { records += max(end.Offset, 0) })
	return records
}

func (c *cluster) committed() (records int64) {
	offsets, _ := c.admin.FetchOffsets(c.Context(), group) // none before the group exists
	offsets.Each(func(o kadm.OffsetResponse) { records += max(o.At, 0) })
	return records
}

func (c *cluster) catchUp() {
	c.Helper()
	size := c.size("in")
	eventually(c.T, "every offset is committed", func() bool { return c.committed() == size })
}

// all gives a topic's records, partition by partition.
func (c *cluster) all(topic string) (records []*kgo.Record) {
	client := c.newClient(kgo.ConsumeTopics(topic))
	defer client.Close()
	for size := int(c.size(topic)); len(records) < size; {
		fetches := client.PollFetches(c.Context())
		must(c, fetches.Err())
		records = append(records, fetches.Records()...)
	}
	slices.SortStableFunc(records, func(a, b *kgo.Record) int { return cmp.Compare(a.Partition, b.Partition) })
	return records
}

// checkNumbered wants a result for each of numbered(0, n, partitions), none before those ahead of it in its partition.
func (c *cluster) checkNumbered(n, partitions int, hash string) (repeats int) {
	c.Helper()
	sent, next, home := numbered(0, n, partitions), map[int]int{}, map[int]int32{}
	results := c.all("out")
	for _, r := range results {
		var got struct {
			ID     int64
			Tameez struct {
				Model  string
				Scores map[string]float64
			}
		}
		must(c, json.Unmarshal(r.Value, &got))
		number := int(got.ID - firstID)
		partition, offset := number%partitions, number/partitions
		if offset == 0 {
			home[partition] = r.Partition
		}
		if offset > next[partition] || r.Partition != home[partition] {
			c.Fatalf("offset %d of partition %d came before %d, or went astray", offset, partition, next[partition])
		}
		if string(r.Key) != string(sent[number].Key) || got.Tameez.Model != hash || len(got.Tameez.Scores) < 2 {
			c.Fatalf("got %s under the key %q", r.Value, r.Key)
		}
		next[partition] = max(next[partition], offset+1)
	}
	repeats = len(results)
	for _, count := range next {
		n, repeats = n-count, repeats-count
	}
	if n != 0 {
		c.Fatalf("%d records have no result", n)
	}
	return repeats
}

func header(r *kgo.Record, key string) string {
	for _, h := range r.Headers {
		if h.Key == key {
			return string(h.Value)
		}
	}
	return ""
}

// transcript is a log that can be read while it is written.
type transcript struct {
	mu   sync.Mutex
	text strings.Builder
}

func (l *transcript) Write(data []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(data)
}

func (l *transcript) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.String()
}

func (l *transcript) await(t *testing.T, part string) {
	t.Helper()
	eventually(t, "the log says "+part, func() bool { return strings.Contains(l.String(), part) })
}

// running is a worker in the test's own process.
type running struct {
	transcript
	cancel func()
	// wait gives the worker's error, once it has ended.
	wait func() error
}

func (r *running) stop() error {
	r.cancel()
	return r.wait()
}

func (c *cluster) start(m *catalog.Model, s Settings, adjust ...func(*worker)) *running {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	r, ended := &running{cancel: cancel}, make(chan error, 1)
	s.In, s.Out, s.SessionTimeout = cmp.Or(s.In, "in"), cmp.Or(s.Out, "out"), cmp.Or(s.SessionTimeout, 3*time.Second)
	s.Brokers, s.Log = c.brokers, func(line string) { fmt.Fprintln(r, line) }
	must(c, s.Validate())
	w := newWorker(m, s.withDefaults())
	for _, change := range adjust {
		change(w)
	}
	go func() { ended <- w.run(ctx) }()
	r.wait = sync.OnceValue(func() error { return <-ended })
	c.Cleanup(func() {
		if log := fmt.Sprint(r.stop(), "\n", r); strings.Contains(log, secret) || c.Failed() {
			c.Errorf("the log, which must hold no secret:\n%s", log)
		}
	})
	return r
}

func wantError(t testing.TB, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("got the error %v, want %q in it", err, part)
	}
}
