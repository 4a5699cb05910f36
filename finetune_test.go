package tameez_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/tameez/tameez"
)

func TestTrainFineTunesAndResumes(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	o := tameez.TrainOptions{
		Recipe: "minilm", StateDir: filepath.Join(t.TempDir(), "state"), Progress: func(tameez.Progress) { cancel() },
		Set: []string{"transformer.checkpoint=./internal/model/modeltest/testdata/two", "transformer.window=16", "train.rate=0.005"},
	}
	if _, _, err := tameez.Train(ctx, examples(400, 1), o); !errors.Is(err, context.Canceled) {
		t.Fatalf("Train gave %v", err)
	}
	o.Resume = true
	m, _, err := tameez.Train(t.Context(), examples(400, 1), o)
	must(t, err)
	if _, err := os.Stat(o.StateDir); err == nil {
		t.Error("the state outlived the run")
	}
	next, report, err := tameez.Train(t.Context(), examples(400, 2), tameez.TrainOptions{From: m})
	must(t, err)
	must(t, next.Save(filepath.Join(t.TempDir(), "model")))
	if report.Accuracy < 0.9 {
		t.Errorf("the accuracy is %v", report.Accuracy)
	}
}
