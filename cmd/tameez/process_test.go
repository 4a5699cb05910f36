//go:build unix

package main

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tameez/tameez/internal/model/modeltest"
)

const tinyCheckpoint = "../../internal/model/modeltest/testdata/two"

// process is a running command with pipes for its three streams.
type process struct {
	*exec.Cmd
	in       io.WriteCloser
	outPipe  io.Closer
	out, log *bufio.Reader
}

// start runs the command in dir. One that hangs is killed, which fails whatever waits on it.
func start(t *testing.T, dir string, args ...string) process {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, "tameez", args...)
	cmd.Dir = dir
	in, _ := cmd.StdinPipe() // Start fails if these did
	out, _ := cmd.StdoutPipe()
	log, _ := cmd.StderrPipe()
	must(t, cmd.Start())
	return process{cmd, in, out, bufio.NewReader(out), bufio.NewReader(log)}
}

// end waits for the process, and gives the rest of its standard error.
func (p process) end() (log string, status syscall.WaitStatus) {
	rest, _ := io.ReadAll(p.log)
	_ = p.Wait() // the status tells more
	return string(rest), p.ProcessState.Sys().(syscall.WaitStatus)
}

func (p process) stopWith(t *testing.T, signal os.Signal) {
	t.Helper()
	must(t, p.Process.Signal(signal))
	if log, status := p.end(); status.ExitStatus() != 1 || !strings.HasSuffix(log, "tameez: interrupted\n") {
		t.Errorf("status %v after %v, with %q", status.ExitStatus(), signal, log)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func writeSample(t *testing.T, path string, rows int) {
	t.Helper()
	must(t, os.WriteFile(path, modeltest.CSV(modeltest.Rows(rows, 1), "id", "text", "label=noisy"), 0o666))
}

func wantUnchanged(t *testing.T, path string, want []byte) {
	t.Helper()
	got, err := os.ReadFile(path)
	if err != nil || !bytes.Equal(got, want) {
		t.Errorf("%s changed: %v", path, err)
	}
}

func TestEachLineOfAPipeIsAnsweredAsItArrives(t *testing.T) {
	for name, form := range map[string]struct{ model, header, line string }{
		"lines":      {"builtin", "", "comment number %d\n"},
		"jsonl":      {"builtin", "", `{"text":"comment number %d"}` + "\n"},
		"csv":        {"builtin", "id,text\n", "%d,a comment\n"},
		"checkpoint": {tinyCheckpoint, "", "aaj %d\n"},
	} {
		t.Run(name, func(t *testing.T) {
			p := start(t, ".", "score", "-", "--format", "jsonl", "--model", form.model)
			fmt.Fprint(p.in, form.header)
			for row := 1; row <= 30; row++ {
				fmt.Fprintf(p.in, form.line, row)
				if answer, err := p.out.ReadString('\n'); !strings.HasPrefix(answer, fmt.Sprintf(`{"row":%d,`, row)) {
					t.Fatalf("row %d got %q, %v", row, answer, err)
				}
			}
			p.in.Close()
			if log, status := p.end(); status != 0 {
				t.Errorf("status %v, with %q", status, log)
			}
		})
	}
}

func TestRowsComeInOrderWhateverTheThreads(t *testing.T) {
	input := filepath.Join(t.TempDir(), "in.csv")
	writeSample(t, input, 10_000)
	for _, model := range []string{"builtin", tinyCheckpoint} {
		var outputs []string
		for _, threads := range []string{"1", "0"} {
			p := start(t, ".", "score", input, "--format", "csv", "--threads", threads, "--model", model)
			out, err := io.ReadAll(p.out)
			must(t, err)
			p.end()
			outputs = append(outputs, string(out))
		}
		rows := slices.Collect(strings.Lines(outputs[0]))[1:]
		if len(rows) != 10_000 || !slices.IsSorted(rows) || outputs[0] != outputs[1] {
			t.Errorf("%s: %d rows; sorted by id: %v; the same on all cores: %v", model, len(rows), slices.IsSorted(rows), outputs[0] == outputs[1])
		}
	}
}

func TestInterruptedScoreKeepsThePreviousOutput(t *testing.T) {
	for _, signal := range []os.Signal{os.Interrupt, syscall.SIGTERM} {
		dir, previous := t.TempDir(), []byte("previous")
		must(t, os.WriteFile(filepath.Join(dir, "out.csv"), previous, 0o666))
		p := start(t, dir, "score", "-", "--output", "out.csv")
		fmt.Fprintln(p.in, "one comment, and then a pause")
		for tries := 0; partials(dir) == nil; tries++ {
			if time.Sleep(10 * time.Millisecond); tries == 3000 {
				t.Fatal("no output was begun")
			}
		}
		p.stopWith(t, signal)
		wantUnchanged(t, filepath.Join(dir, "out.csv"), previous)
		if left := partials(dir); left != nil {
			t.Errorf("left behind: %s", left)
		}
	}
}

func TestInterruptedTrainKeepsThePreviousModel(t *testing.T) {
	dir := t.TempDir()
	writeSample(t, filepath.Join(dir, "in.csv"), 2000)
	start(t, dir, "train", "in.csv", "--out", "m").end()
	previous, err := os.ReadFile(filepath.Join(dir, "m", "model.json"))
	must(t, err)

	endless := []string{"--recipe", "tfidf-sgd", "--set", "linear.max_steps=1000000000", "--set", "linear.tolerance=0", "--set",
		"linear.c=" + strings.Repeat("1,", 5000) + "1"}
	p := start(t, dir, append([]string{"train", "in.csv", "--out", "m"}, endless...)...)
	for line := ""; !strings.Contains(line, "to train on"); {
		line, err = p.log.ReadString('\n')
		must(t, err)
	}
	p.stopWith(t, os.Interrupt)
	wantUnchanged(t, filepath.Join(dir, "m", "model.json"), previous)
	if left := partials(dir); left != nil {
		t.Errorf("left behind: %s", left)
	}
}

func TestClosedPipeEndsScoreQuietly(t *testing.T) {
	dir := t.TempDir()
	writeSample(t, filepath.Join(dir, "in.csv"), 20_000)
	p := start(t, dir, "score", "in.csv")
	_, err := p.out.ReadString('\n')
	must(t, err)
	p.outPipe.Close()
	if log, status := p.end(); status.Signal() != syscall.SIGPIPE || strings.Contains(log, "tameez:") {
		t.Errorf("status %v, with %q", status, log)
	}
}
