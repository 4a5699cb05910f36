package kafka

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/tameez/tameez/internal/catalog"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/model/dataset"
	"github.com/tameez/tameez/internal/model/modeltest"
	"github.com/tameez/tameez/internal/text/lexicon"
)

func TestBadRecordsGoAsideWithTheReason(t *testing.T) {
	c, m := fakeCluster(t, 2, 2), builtin(t)
	bad := [][2]string{
		{secret, "not a JSON object"},
		{`{"text":"` + secret, "not valid JSON at byte 15"},
		{`{"body":"` + secret + `"}`, `no text in the field "text"`},
		{`{"text":"` + strings.Repeat(secret, 100) + `"}`, "611 bytes, and --max-record-bytes is 500"},
	}
	for i, b := range bad {
		c.send(&kgo.Record{Partition: 1, Key: []byte("k"), Value: []byte(b[0]), Headers: []kgo.RecordHeader{{Key: "trace", Value: []byte("1")}}})
		c.send(numbered(2*i, 2*i+2, 2)...)
	}
	w := c.start(m, Settings{MaxRecordBytes: 500})
	c.catchUp()
	c.checkNumbered(2*len(bad), 2, m.Hash())
	w.await(t, "offset 0 of partition 1 went to out.dead-letter: it is not a JSON object")
	letters := c.all(deadLetters)
	for i, b := range bad {
		r := letters[i]
		origin := fmt.Sprintln(header(r, "tameez.topic"), header(r, "tameez.partition"), header(r, "tameez.offset"))
		if string(r.Value) != b[0] || string(r.Key) != "k" || header(r, "trace") != "1" ||
			!strings.Contains(header(r, "tameez.reason"), b[1]) || origin != fmt.Sprintln("in", 1, 2*i) {
			t.Errorf("%s became %s with %s", b[0], r.Value, r.Headers)
		}
	}
}

// incompressible is a record of about n bytes.
func incompressible(n int) *kgo.Record {
	random := make([]byte, n/2)
	_, _ = rand.NewChaCha8([32]byte{}).Read(random) // it never fails
	return &kgo.Record{Value: fmt.Appendf(nil, `{"text":"hi","photo":"%x"}`, random)}
}

func TestAResultTooLargeBlocksNothing(t *testing.T) {
	for _, limitsAreKnown := range []bool{true, false} {
		t.Run(fmt.Sprint("limits known ", limitsAreKnown), func(t *testing.T) {
			c, m := fakeCluster(t, 1, 1), builtin(t)
			must(t, c.fake.CreateTopic("small", 1, map[string]string{"max.message.bytes": "8000"}))
			must(t, c.fake.DeleteTopic("out"))
			must(t, c.fake.CreateTopic("out", 1, map[string]string{"max.message.bytes": "4000"}))
			if !limitsAreKnown {
				c.fake.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.DescribeConfigs}, Err: kerr.TopicAuthorizationFailed, Count: -1})
			}
			for i, size := range []int{6000, 12_000} {
				c.send(incompressible(size))
				c.send(numbered(100*i, 100*i+100, 1)...)
			}
			c.start(m, Settings{DeadLetter: "small"})
			c.catchUp()
			letters := c.all("small")
			if repeats := c.checkNumbered(200, 1, m.Hash()); repeats > 0 || len(letters) != 2 {
				t.Fatalf("%d repeats and %d dead letters", repeats, len(letters))
			}
			if r := letters[0]; string(r.Value) != string(incompressible(6000).Value) || !strings.Contains(header(r, "tameez.reason"), "out refused its result: MESSAGE_TOO_LARGE") {
				t.Errorf("got %d bytes with %s", len(r.Value), r.Headers)
			}
			if r := letters[1]; r.Value != nil || header(r, "tameez.offset") != "101" || !strings.Contains(header(r, "tameez.reason"), "left out") {
				t.Errorf("got %d bytes with %s", len(r.Value), r.Headers)
			}
		})
	}
}

func TestABatchThatUnpacksTooFarBlocksNothing(t *testing.T) {
	c, m, s := fakeCluster(t, 1, 1), builtin(t), Settings{MaxRecordBytes: 1000}
	c.send(numbered(0, 5, 1)...)
	writer := c.newClient(kgo.ProducerBatchMaxBytes(32<<20), kgo.ProducerBatchCompression(kgo.ZstdCompression()))
	must(t, writer.ProduceSync(t.Context(), &kgo.Record{Topic: "in", Value: make([]byte, s.maxBatchBytes()+1)}).FirstErr())
	c.send(numbered(5, 10, 1)...)
	c.start(m, s)
	c.catchUp()
	c.checkNumbered(10, 1, m.Hash())
	if letters := c.all(deadLetters); len(letters) != 1 || !strings.Contains(header(letters[0], "tameez.reason"), "offsets 5 to 5") {
		t.Errorf("got %+v", letters)
	}
}

// withLikes trains a model that reads context, and a feature column of numbers that gives the label away.
func withLikes(t *testing.T) *catalog.Model {
	table := modeltest.Table(modeltest.Rows(300, 1), "label")
	task, _, err := dataset.Infer(table, dataset.Choices{})
	must(t, err)
	set, _, err := dataset.Bind(table, task, nil, nil)
	must(t, err)
	for i := range set.Comments {
		set.Comments[i].Meta = map[string]string{"user.likes": fmt.Sprint(i%50 + 100*int(set.Targets.Row(i)[0]))}
	}
	recipe, err := catalog.ResolveRecipe("ngram", catalog.WithFeatureColumns([]string{"user.likes"}, nil))
	must(t, err)
	m, err := catalog.Train(t.Context(), catalog.Training{Job: model.Job{Task: task, Threads: 1}, Recipe: recipe,
		Train: set.Examples, Val: set.Examples, Lexicon: lexicon.Builtin()})
	must(t, err)
	m.ContextColumn = "parent"
	return m
}

func TestFeatureColumnsAndContext(t *testing.T) {
	c, m := fakeCluster(t, 1, 1), withLikes(t)
	for _, likes := range []string{`{"likes":"` + secret + `"}`, `{"likes":3}`, `{"likes":"140"}`, `{}`} {
		c.send(kgo.StringRecord(`{"text":"hello","parent":"hi","user":` + likes + `}`))
	}
	c.send(kgo.StringRecord(`{"text":"hello","user":{"likes":3}}`))
	w := c.start(m, Settings{})
	c.catchUp()
	var results []string
	for _, r := range c.all("out") {
		_, result, _ := strings.Cut(string(r.Value), `"scores"`)
		results = append(results, result)
	}
	if len(results) != 4 || results[0] == results[1] || strings.Contains(results[0], "warning") || !strings.Contains(results[3], "no_context") {
		t.Errorf("got %q", results)
	}
	w.await(t, `offset 3 of partition 0 has no field "user.likes"`)
	w.await(t, `offset 0 of partition 0 went to out.dead-letter: the feature column "user.likes" holds something that is not a number`)
}
