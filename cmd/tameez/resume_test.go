//go:build unix

package main

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// await reads the log up to a line that begins so.
func (p process) await(t *testing.T, start string) {
	t.Helper()
	for line, err := "", error(nil); !strings.HasPrefix(line, start); {
		line, err = p.log.ReadString('\n')
		must(t, err)
	}
}

func wantEnd(t *testing.T, p process, status int, want string) {
	t.Helper()
	if log, got := p.end(); got.ExitStatus() != status || !strings.Contains(log, want) {
		t.Fatalf("status %d, with %q; want %q", got.ExitStatus(), log, want)
	}
}

func TestAResumedRunEndsAsAnUnbrokenOne(t *testing.T) {
	dir := t.TempDir()
	writeSample(t, filepath.Join(dir, "in.csv"), 1000)
	writeSample(t, filepath.Join(dir, "other.csv"), 999)
	checkpoint, err := filepath.Abs(tinyCheckpoint)
	must(t, err)
	train := func(data, out string, more ...string) process {
		return start(t, dir, append([]string{"train", data, "--out", out, "--recipe", "minilm", "--threads", "1", "--set", "transformer.checkpoint=" + checkpoint,
			"--set", "transformer.window=16", "--set", "train.rate=0.002", "--set", "train.epochs=30", "--set", "train.best_by=loss"}, more...)...)
	}
	wantEnd(t, train("in.csv", "whole"), 0, "saved")

	p := train("in.csv", "broken")
	p.await(t, "epoch 1.00")
	p.stopWith(t, os.Interrupt)
	state, err := os.ReadFile(filepath.Join(dir, "broken.unfinished", "state"))
	if err != nil || bytes.Contains(state, []byte("yaar")) {
		t.Fatalf("the state is missing, or holds text: %v", err)
	}
	wantEnd(t, train("in.csv", "broken"), 1, "holds an unfinished run")
	wantEnd(t, train("other.csv", "broken", "--resume"), 1, "a different set of rows")
	wantEnd(t, train("in.csv", "broken", "--resume", "--seed", "1"), 1, "a different seed")
	wantEnd(t, train("in.csv", "broken", "--resume", "--set", "train.batch=8"), 1, "a different train.batch:")

	p = train("in.csv", "broken", "--resume", "--set", "train.save_every=1ms")
	p.await(t, "epoch")
	p.await(t, "epoch")
	must(t, p.Process.Signal(syscall.SIGKILL))
	p.end()
	wantEnd(t, train("in.csv", "broken", "--resume"), 0, "going on from epoch")

	for _, name := range []string{"checkpoint/model.safetensors", "history.json", "model.json"} {
		whole, err := os.ReadFile(filepath.Join(dir, "whole", name))
		must(t, err)
		wantUnchanged(t, filepath.Join(dir, "broken", name), whole)
	}
	if _, err := os.Stat(filepath.Join(dir, "broken.unfinished")); err == nil {
		t.Error("the state outlived the run")
	}
}

func TestAKilledStudyEndsAsAnUnbrokenOne(t *testing.T) {
	dir := t.TempDir()
	writeSample(t, filepath.Join(dir, "in.csv"), 1000)
	checkpoint, err := filepath.Abs(tinyCheckpoint)
	must(t, err)
	compare := func(out string) process {
		return start(t, dir, "compare", "in.csv", "--out", out, "--recipes", "ngram,minilm,ensemble", "--threads", "1", "--set", "transformer.checkpoint="+checkpoint,
			"--set", "transformer.window=16", "--set", "train.rate=0.002", "--set", "train.epochs=20", "--set", "train.save_every=1ms")
	}
	wantEnd(t, compare("whole"), 0, "wrote")

	p := compare("broken")
	p.await(t, "  epoch 2.00")
	must(t, p.Process.Signal(syscall.SIGSTOP))
	wantEnd(t, compare("broken"), 1, "another study is at work")
	must(t, p.Process.Signal(syscall.SIGKILL))
	p.end()
	p = compare("broken")
	p.await(t, "[1/2] ngram: done before")
	wantEnd(t, p, 0, "going on from epoch")

	for _, name := range []string{"predictions/minilm.csv", "models/ensemble/model.json", "tables/paired-tests.csv"} {
		whole, err := os.ReadFile(filepath.Join(dir, "whole", name))
		must(t, err)
		wantUnchanged(t, filepath.Join(dir, "broken", name), whole)
	}
}
