// Command stream prints the records a second that one "tameez stream" scores with the built-in model, against
// Apache Kafka on the same machine. Run it in the repository's root. The comments of the files are repeated as need be.
//
//	stream [-quick] TAMEEZ FILE...
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/tameez/tameez/internal/model/dataset"
	"github.com/tameez/tameez/internal/serve/kafka/kafkatest"
	"github.com/tameez/tameez/internal/table"
)

const partitions = 6

func main() {
	log.SetFlags(0)
	quick := flag.Bool("quick", false, "make one run of 200,000 records, not three of 2,000,000")
	if flag.Parse(); flag.NArg() < 2 {
		log.Fatal("usage: stream [-quick] TAMEEZ FILE...")
	}
	records, runs := 2_000_000, 3
	if *quick {
		records, runs = 200_000, 1
	}
	if err := measure(flag.Arg(0), flag.Args()[1:], records, runs); err != nil {
		log.Fatal(err)
	}
}

func measure(tameez string, files []string, records, runs int) (err error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	ctx, cancel := context.WithTimeout(ctx, 10*time.Minute)
	defer cancel()
	comments, err := table.Load(ctx, files, table.Options{}, func(string) {})
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "kafka")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	broker, err := kafkatest.New(".", dir)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, broker.Stop()) }()
	if err := broker.Start(); err != nil {
		return err
	}
	client, err := kgo.NewClient(kgo.SeedBrokers(broker.Addr()), kgo.DefaultProduceTopic("in"))
	if err != nil {
		return err
	}
	defer client.Close()
	if err := fill(ctx, client, comments.Rows, records); err != nil {
		return err
	}
	fmt.Println("| records | seconds | records a second | worker's CPU a record |\n|--:|--:|--:|--:|")
	for run := range runs {
		out := fmt.Sprint("out", run)
		worker := exec.CommandContext(ctx, tameez, "stream", "--brokers", broker.Addr(), "--in", "in", "--out", out)
		worker.Stderr = os.Stderr
		took, err := drain(ctx, kadm.NewClient(client), worker, out, records)
		if err != nil {
			return err
		}
		cpu := worker.ProcessState.UserTime() + worker.ProcessState.SystemTime()
		fmt.Printf("| %s | %.1f | %s | %.1f µs |\n", dataset.Thousands(records), took.Seconds(),
			dataset.Thousands(int(float64(records)/took.Seconds())), cpu.Seconds()*1e6/float64(records))
	}
	return nil
}

func fill(ctx context.Context, client *kgo.Client, rows []dataset.Row, records int) error {
	if _, err := kadm.NewClient(client).CreateTopic(ctx, partitions, 1, nil, "in"); err != nil {
		return err
	}
	var sent kgo.FirstErrPromise
	for n := range records {
		user := fmt.Append(nil, "user", n%100_003)
		value := fmt.Appendf(nil, `{"id":%d,"author":"%s","text":`, 1e18+int64(n), user)
		value = append(table.AppendJSONString(value, rows[n%len(rows)].Text), '}')
		client.Produce(ctx, kgo.KeySliceRecord(user, value), sent.Promise())
	}
	return sent.Err()
}

// drain times a worker from its start, which includes loading the model and joining the group, to its last result.
func drain(ctx context.Context, admin *kadm.Client, worker *exec.Cmd, out string, records int) (time.Duration, error) {
	if _, err := admin.CreateTopic(ctx, partitions, 1, nil, out); err != nil {
		return 0, err
	}
	start, ended := time.Now(), make(chan error, 1)
	if err := worker.Start(); err != nil {
		return 0, err
	}
	go func() { ended <- worker.Wait() }()
	for written := int64(0); written < int64(records); {
		select {
		case err := <-ended:
			return 0, fmt.Errorf("the worker ended early: %w", cmp.Or(err, errors.New("it was stopped")))
		case <-time.After(100 * time.Millisecond):
		}
		ends, _ := admin.ListEndOffsets(ctx, out) // a new topic takes a moment
		written = 0
		ends.Each(func(end kadm.ListedOffset) { written += max(end.Offset, 0) })
	}
	return time.Since(start), cmp.Or(worker.Process.Signal(os.Interrupt), <-ended)
}
