package main

import (
	"bufio"
	"bytes"
	"errors"
	"math"
	"net"
	"runtime/debug"
	"strconv"
	"sync"
	"sync/atomic"
	"time"
)

// load speaks HTTP/1.1 itself, as net/http's client would take more of the shared cores than the server.
type load struct {
	addr     string
	requests [][]byte
	clients  int
	length   time.Duration
	rate     float64

	began         time.Time
	sent, refused atomic.Int64
	// latencies counts answers by the logarithm of their microseconds.
	latencies [20 * stepsInE]atomic.Int64
}

const stepsInE = 50

// result counts only the answers with status 200, but for Refused.
type result struct {
	Answered int64   `json:"answered"`
	Refused  int64   `json:"refused"`
	Rate     float64 `json:"rate"`
	P50      float64 `json:"p50_ms"`
	P99      float64 `json:"p99_ms"`
}

func (l *load) run() (result, error) {
	debug.FreeOSMemory() // no collection is then due during the run
	var clients sync.WaitGroup
	errs := make([]error, l.clients)
	l.began = time.Now()
	for i := range errs {
		clients.Go(func() { errs[i] = l.client() })
	}
	clients.Wait()
	r := result{Refused: l.refused.Load()}
	for i := range l.latencies {
		r.Answered += l.latencies[i].Load()
	}
	r.Rate, r.P50, r.P99 = float64(r.Answered)/time.Since(l.began).Seconds(), l.quantile(r.Answered, 0.5), l.quantile(r.Answered, 0.99)
	return r, errors.Join(errs...)
}

func (l *load) quantile(total int64, share float64) (milliseconds float64) {
	step := 0
	for left := int64(math.Ceil(share * float64(total))); left > 0; step++ {
		left -= l.latencies[step].Load()
	}
	return math.Exp(float64(step)/stepsInE) / 1000
}

func (l *load) client() error {
	conn, err := net.Dial("tcp", l.addr)
	if err != nil {
		return err
	}
	defer conn.Close()
	for answers := bufio.NewReader(conn); ; {
		number, due := l.sent.Add(1)-1, time.Since(l.began)
		if now := due; l.rate > 0 {
			due = time.Duration(float64(number) / l.rate * float64(time.Second))
			time.Sleep(due - now)
		}
		if due >= l.length {
			return nil
		}
		if _, err := conn.Write(l.requests[number%int64(len(l.requests))]); err != nil {
			return err
		}
		if ok, err := readAnswer(answers); err != nil {
			return err
		} else if !ok {
			l.refused.Add(1)
			continue
		}
		microseconds := max((time.Since(l.began) - due).Microseconds(), 1)
		l.latencies[min(int(stepsInE*math.Log(float64(microseconds))), len(l.latencies)-1)].Add(1)
	}
}

func readAnswer(r *bufio.Reader) (ok bool, err error) {
	line, err := r.ReadSlice('\n')
	ok, length := bytes.HasPrefix(line, []byte("HTTP/1.1 200")), -1
	for err == nil && len(line) > len("\r\n") {
		if name, value, _ := bytes.Cut(line, []byte(":")); bytes.EqualFold(name, []byte("Content-Length")) {
			length, _ = strconv.Atoi(string(bytes.TrimSpace(value)))
		}
		line, err = r.ReadSlice('\n')
	}
	if err == nil && length < 0 {
		err = errors.New("an answer has no Content-Length")
	} else if err == nil {
		_, err = r.Discard(length)
	}
	return ok, err
}
