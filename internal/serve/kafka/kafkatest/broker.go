// Package kafkatest runs Apache Kafka on loopback through .ci/kafka, for a test or a benchmark.
package kafkatest

import (
	"fmt"
	"net"
	"os/exec"
	"path/filepath"
	"strconv"
)

// Broker keeps its address and its topics from one start to the next.
type Broker struct {
	script, dir string
	ports       [2]string
}

// New finds free ports for a broker that keeps its files in dir. root is the repository's.
func New(root, dir string) (*Broker, error) {
	b := &Broker{script: filepath.Join(root, ".ci", "kafka"), dir: dir}
	for i := range b.ports {
		free, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return nil, err
		}
		defer free.Close()
		b.ports[i] = strconv.Itoa(free.Addr().(*net.TCPAddr).Port)
	}
	return b, nil
}

// Addr is what clients connect to.
func (b *Broker) Addr() string { return "127.0.0.1:" + b.ports[0] }

// Start returns once the broker is ready. The first time on a machine, it downloads Kafka.
func (b *Broker) Start() error { return b.call("start", b.dir, b.ports[0], b.ports[1]) }

// Stop does nothing to a broker that is not running.
func (b *Broker) Stop() error { return b.call("stop", b.dir) }

func (b *Broker) call(args ...string) error {
	if output, err := exec.Command(b.script, args...).CombinedOutput(); err != nil {
		return fmt.Errorf("%s %s: %w\n%s", b.script, args[0], err, output)
	}
	return nil
}
