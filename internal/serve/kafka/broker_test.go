//go:build broker && unix

package kafka

import (
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/tameez/tameez/internal/serve/kafka/kafkatest"
)

const root = "../../.."

// process is a worker as users run it.
type process struct {
	*exec.Cmd
	log transcript
}

func (c *cluster) spawn(binary string) *process {
	p := &process{Cmd: exec.Command(binary, "stream", "--brokers", c.brokers[0], "--in", "in", "--out", "out", "--session-timeout", "10s")}
	p.Stderr = &p.log
	must(c, p.Start())
	c.Cleanup(func() {
		_, _ = p.Process.Kill(), p.Wait() // it may have ended
		c.Log(p.log.String())
	})
	return p
}

func TestAgainstApacheKafka(t *testing.T) {
	const records, partitions = 200_000, 6
	binary := filepath.Join(t.TempDir(), "tameez")
	if output, err := exec.Command("go", "build", "-o", binary, root+"/cmd/tameez").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	broker, err := kafkatest.New(root, t.TempDir())
	must(t, err)
	t.Cleanup(func() { must(t, broker.Stop()) })
	must(t, broker.Start())
	c := connect(t, broker.Addr())
	_, err = c.admin.CreateTopic(t.Context(), partitions, 1, nil, "in")
	must(t, err)
	_, err = c.admin.CreateTopic(t.Context(), 4, 1, map[string]*string{"max.message.bytes": new("100000")}, "out")
	must(t, err)

	victim, survivor := c.spawn(binary), c.spawn(binary)
	victim.log.await(t, "took the partitions")
	survivor.log.await(t, "took the partitions")
	// A worker is faster than the test's writer, so it is frozen while its work piles up, and struck once it is at that work.
	burst := func(from, to int, frozen *process) {
		must(t, frozen.Process.Signal(syscall.SIGSTOP))
		c.send(numbered(from, to, partitions)...)
		must(t, frozen.Process.Signal(syscall.SIGCONT))
	}
	burst(0, records/2, victim)
	eventually(t, "the victim is at work", func() bool { return c.size("out") > records/4 })
	must(t, victim.Process.Kill())
	t.Logf("killed a worker with %d results written and %d committed", c.size("out"), c.committed())

	burst(records/2, records, survivor)
	must(t, broker.Stop())
	survivor.log.await(t, "will keep trying")
	must(t, broker.Start())
	eventually(t, "the broker has its topics again", func() bool { return c.size("in") == records })
	if c.committed() == records {
		t.Error("the work was over before the broker was restarted")
	}
	c.send(kgo.StringRecord(secret), incompressible(200_000))
	c.catchUp()

	must(t, survivor.Process.Signal(syscall.SIGTERM))
	must(t, survivor.Wait())
	t.Logf("%d records were scored twice", c.checkNumbered(records, partitions, builtin(t).Hash()))
	if letters := c.all(deadLetters); len(letters) != 2 || !strings.Contains(header(letters[1], "tameez.reason"), "MESSAGE_TOO_LARGE") {
		t.Errorf("%d dead letters", len(letters))
	}
	if strings.Contains(victim.log.String()+survivor.log.String(), secret) {
		t.Error("a comment is in a log")
	}
}
