package kafka

import (
	"context"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/tameez/tameez/internal/catalog"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/model/modeltest"
	"github.com/tameez/tameez/internal/serve/answer"
)

func TestARecordGainsItsResultAndLosesNothing(t *testing.T) {
	c, m := fakeCluster(t, 1, 1), builtin(t)
	const head, tail = " {\"id\": 9000000000000000001, \"label\":1.50,\n\"text\": \"tu \\u0067adha hai\", \"tameez\": {} ", "}\n"
	sent := &kgo.Record{Key: []byte("k"), Value: []byte(head + tail), Timestamp: time.Now().Add(-time.Hour).Truncate(time.Second),
		Headers: []kgo.RecordHeader{{Key: "trace", Value: []byte("1")}, {Key: "trace", Value: []byte("2")}}}
	c.send(sent, &kgo.Record{Key: []byte("deleted")}, kgo.StringRecord(`{"text":" "}`))
	w := c.start(m, Settings{})
	c.catchUp()
	must(t, w.stop())

	scores, err := m.Score(t.Context(), []model.Comment{{Text: "tu gadha hai"}}, 1)
	must(t, err)
	want := fmt.Sprintf(`%s,"tameez_2":{"model":"%s",%s}%s`, head, m.Hash(), answer.New(m).AppendFields(nil, scores.Row(0), ""), tail)
	got := c.all("out")
	if r := got[0]; string(r.Value) != want || string(r.Key) != "k" || !reflect.DeepEqual(r.Headers, sent.Headers) || !r.Timestamp.Equal(sent.Timestamp) {
		t.Errorf("got %s in %+v, want %s", r.Value, r, want)
	}
	if r := got[1]; r.Value != nil || string(r.Key) != "deleted" {
		t.Errorf("the tombstone became %+v", r)
	}
	if !strings.HasSuffix(string(got[2].Value), `"warning":"empty"}}`) {
		t.Errorf("an empty text gave %s", got[2].Value)
	}
	w.await(t, "stopped: 2 records scored, 0 dead letters, 1 tombstone")
}

func TestOrderHoldsWhateverThePartitions(t *testing.T) {
	for _, out := range []int32{2, 3, 5} {
		t.Run(fmt.Sprint("3 into ", out), func(t *testing.T) {
			c, m := fakeCluster(t, 3, out), builtin(t)
			c.send(numbered(0, 2*pollRecords, 3)...)
			c.start(m, Settings{})
			c.catchUp()
			if repeats := c.checkNumbered(2*pollRecords, 3, m.Hash()); repeats > 0 {
				t.Errorf("%d repeats", repeats)
			}
		})
	}
}

func TestWorkersThatComeAndGoRepeatNothing(t *testing.T) {
	c, m, sent := fakeCluster(t, 4, 4), builtin(t), 0
	sendUntil := func(w *running, line string) {
		eventually(t, line, func() bool {
			c.send(numbered(sent, sent+40, 4)...)
			sent += 40
			return strings.Contains(w.String(), line) && c.size("out") > 0
		})
	}
	first := c.start(m, Settings{})
	sendUntil(first, "took the partitions [0 1 2 3]")
	second := c.start(m, Settings{})
	sendUntil(second, "took the partitions")
	first.cancel()
	sendUntil(first, "stopped")
	c.catchUp()
	if repeats := c.checkNumbered(sent, 4, m.Hash()); repeats > 0 {
		t.Errorf("%d repeats", repeats)
	}
}

func TestASlowModelHoldsUpNoRebalance(t *testing.T) {
	c := fakeCluster(t, 2, 2)
	m, err := catalog.LoadFS(modeltest.TwoClasses())
	must(t, err)
	c.send(numbered(0, 100, 2)...)
	scoring, finish := make(chan bool, 100), make(chan bool)
	c.start(m, Settings{}, func(w *worker) {
		w.scorer.score = func(ctx context.Context, comments []model.Comment, threads int) (model.Matrix, error) {
			scoring <- true
			select {
			case <-finish:
			case <-ctx.Done():
			}
			return m.Score(ctx, comments, threads)
		}
	})
	<-scoring
	c.start(m, Settings{})
	eventually(t, "the second worker has done its partition", func() bool { return c.committed() == 50 })
	if members := c.fake.GroupInfo(group).Members; len(members) != 2 {
		t.Errorf("the group has %d members", len(members))
	}
	close(finish)
	c.catchUp()
	if repeats := c.checkNumbered(100, 2, m.Hash()); repeats > 0 {
		t.Errorf("%d repeats", repeats)
	}
}

func TestAWorkerThatIsThrownOutLosesNothing(t *testing.T) {
	c, m := fakeCluster(t, 2, 2), builtin(t)
	c.send(numbered(0, 100, 2)...)
	scoring, finish := make(chan bool, 100), make(chan bool)
	w := c.start(m, Settings{}, func(w *worker) {
		w.scorer.score = func(ctx context.Context, comments []model.Comment, threads int) (model.Matrix, error) {
			scoring <- true
			<-finish
			return m.Score(ctx, comments, threads)
		}
	})
	<-scoring
	c.fake.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.Heartbeat}, Err: kerr.IllegalGeneration})
	w.await(t, "gave up the partitions [0 1]")
	c.send(numbered(100, 200, 2)...)
	close(finish)
	c.catchUp()
	c.checkNumbered(200, 2, m.Hash())
}

func TestNothingIsCommittedUntilItIsWritten(t *testing.T) {
	c, m := fakeCluster(t, 2, 2), builtin(t)
	c.send(numbered(0, 100, 2)...)
	writes := kfake.Fault{Keys: []kmsg.Key{kmsg.Produce}, Count: -1, Err: kerr.NotEnoughReplicas}
	outage := c.fake.Fault(writes)
	w := c.start(m, Settings{})
	must(t, outage.Wait(t.Context(), 4))
	writes.Err = kerr.TopicAuthorizationFailed
	ban := c.fake.Fault(writes)
	outage.Remove()
	wantError(t, w.wait(), "cannot write to out: TOPIC_AUTHORIZATION_FAILED")
	if n := c.committed(); n > 0 {
		t.Errorf("%d offsets were committed", n)
	}
	ban.Remove()
	c.start(m, Settings{})
	c.catchUp()
	c.checkNumbered(100, 2, m.Hash())
}

func TestAbortedRecordsAreNotScored(t *testing.T) {
	c, m := fakeCluster(t, 1, 1), builtin(t)
	writer := c.newClient(kgo.TransactionalID("writer"), kgo.DefaultProduceTopic("in"))
	for _, end := range []kgo.TransactionEndTry{kgo.TryAbort, kgo.TryCommit, kgo.TryAbort} {
		must(t, writer.BeginTransaction())
		must(t, writer.ProduceSync(t.Context(), numbered(0, 5, 1)...).FirstErr())
		must(t, writer.EndTransaction(t.Context(), end))
	}
	c.start(m, Settings{})
	c.catchUp()
	if repeats := c.checkNumbered(5, 1, m.Hash()); repeats > 0 || c.size(deadLetters) > 0 {
		t.Errorf("%d repeats and %d dead letters", repeats, c.size(deadLetters))
	}
}

func TestOnlyANewGroupStartsAtTheNewest(t *testing.T) {
	c, m := fakeCluster(t, 2, 2), builtin(t)
	c.send(numbered(100, 120, 2)...)
	w := c.start(m, Settings{Newest: true})
	w.await(t, "took the partitions")
	must(t, w.stop())
	c.send(numbered(0, 10, 2)...)
	c.start(m, Settings{Newest: true})
	c.catchUp()
	c.checkNumbered(10, 2, m.Hash())
}

func TestRecordsThatExpireUnreadAreToldOf(t *testing.T) {
	c, m := fakeCluster(t, 1, 1), builtin(t)
	c.send(numbered(0, 10, 1)...)
	must(t, c.fake.DeleteRecords("in", 0, 5))
	w := c.start(m, Settings{})
	c.catchUp()
	if must(t, w.stop()); strings.Contains(w.String(), "deleted") {
		t.Error("a new group has missed nothing")
	}
	c.send(numbered(10, 20, 1)...)
	must(t, c.fake.DeleteRecords("in", 0, 15))
	c.start(m, Settings{}).await(t, "offsets 10 to 14 of partition 0 were deleted")
}

func TestFaultsOfSetupEndTheWorker(t *testing.T) {
	c, m := fakeCluster(t, 1, 1), builtin(t)
	for want, s := range map[string]Settings{
		`no topic "inn": create it, or correct --in`:          {In: "inn"},
		`no topic "outt": create it, or correct --out`:        {Out: "outt"},
		`no topic "bad": create it, or correct --dead-letter`: {DeadLetter: "bad"},
		"give a --session-timeout that the brokers allow":     {SessionTimeout: 24 * time.Hour},
		"the user needs Read on --in and on --group":          {Group: "forbidden"},
	} {
		c.fake.Fault(kfake.Fault{Group: "forbidden", Err: kerr.GroupAuthorizationFailed, Count: -1})
		wantError(t, c.start(m, s).wait(), want)
	}
	c.fake.Close()
	wantError(t, c.start(m, Settings{}).wait(), "check --brokers")
}
