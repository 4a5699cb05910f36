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
	await := func(p process, start string) {
		t.Helper()
		for line := ""; !strings.HasPrefix(line, start); {
			line, err = p.log.ReadString('\n')
			must(t, err)
		}
	}
	wantEnd := func(p process, status int, want string) {
		t.Helper()
		if log, got := p.end(); got.ExitStatus() != status || !strings.Contains(log, want) {
			t.Fatalf("status %d, with %q; want %q", got.ExitStatus(), log, want)
		}
	}
	wantEnd(train("in.csv", "whole"), 0, "saved")

	p := train("in.csv", "broken")
	await(p, "epoch 1.00")
	p.stopWith(t, os.Interrupt)
	state, err := os.ReadFile(filepath.Join(dir, "broken.unfinished", "state"))
	if err != nil || bytes.Contains(state, []byte("yaar")) {
		t.Fatalf("the state is missing, or holds text: %v", err)
	}
	wantEnd(train("in.csv", "broken"), 1, "holds an unfinished run")
	wantEnd(train("other.csv", "broken", "--resume"), 1, "a different set of rows")
	wantEnd(train("in.csv", "broken", "--resume", "--seed", "1"), 1, "a different seed")
	wantEnd(train("in.csv", "broken", "--resume", "--set", "train.batch=8"), 1, "a different train.batch:")

	p = train("in.csv", "broken", "--resume", "--set", "train.save_every=1ms")
	await(p, "epoch")
	await(p, "epoch")
	must(t, p.Process.Signal(syscall.SIGKILL))
	p.end()
	wantEnd(train("in.csv", "broken", "--resume"), 0, "going on from epoch")

	for _, name := range []string{"checkpoint/model.safetensors", "history.json", "model.json"} {
		whole, err := os.ReadFile(filepath.Join(dir, "whole", name))
		must(t, err)
		wantUnchanged(t, filepath.Join(dir, "broken", name), whole)
	}
	if _, err := os.Stat(filepath.Join(dir, "broken.unfinished")); err == nil {
		t.Error("the state outlived the run")
	}
}
