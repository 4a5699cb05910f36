//go:build checkpoints && unix

package main

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tameez/tameez"
	"github.com/tameez/tameez/internal/model/modeltest"
)

type scoresByLabel []map[string]float64

func askPython[T, In any](t *testing.T, input In, args ...string) T {
	data, err := json.Marshal(input)
	must(t, err)
	return answers[T](t, data, "env", append([]string{"HF_HUB_OFFLINE=1", "HF_HUB_DISABLE_PROGRESS_BARS=1", os.Getenv("TAMEEZ_PYTHON"), "../../bench/reference/export.py"}, args...)...)[0]
}

func succeed(t *testing.T, args ...string) {
	t.Helper()
	if out, err := exec.CommandContext(t.Context(), "tameez", args...).CombinedOutput(); err != nil {
		t.Fatalf("%q: %v\n%s", args, err, out)
	}
}

// agree holds a peer's scores to those of one of our models, by their ratio, which tells more where a model is sure.
func agree(t *testing.T, what, model string, comments []tameez.Comment, theirs scoresByLabel) {
	t.Helper()
	m, err := tameez.Open(t.Context(), model, tameez.OpenOptions{Precision: "float32", LongText: "cut"})
	must(t, err)
	ours, err := m.Score(t.Context(), comments)
	must(t, err)
	worst := 0.0
	for i := range ours {
		for label, score := range ours[i].Scores {
			worst = max(worst, math.Abs(math.Log((score+1e-9)/(theirs[i][label]+1e-9))))
		}
	}
	if t.Logf("%s: off by %.1g at most", what, worst); !(worst < 1e-3) {
		t.Errorf("%s: got %v\nwant %v", what, theirs, ours)
	}
}

func TestExportsAndAdaptersAgreeWithTransformersAndPEFT(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("HF_ENDPOINT", modeltest.Hub(t, map[string]modeltest.Checkpoint{"tiny/two": modeltest.TwoClasses()}))
	t.Setenv("HF_HUB_CACHE", filepath.Join(dir, "cache"))
	texts := []string{"thanks yaar <ta> bhai", "GADHA hai @kya 12 https://example.org/a", "maarunga sab idiots", strings.Repeat("movie song ", 20) + "moron"}
	var comments []tameez.Comment
	for _, text := range texts {
		comments = append(comments, tameez.Comment{Text: text})
	}
	for name, want := range askPython[map[string]scoresByLabel](t, texts, "make", dir) {
		agree(t, "PEFT's adapter "+name, filepath.Join(dir, name), comments, want)
	}

	type job struct {
		Folder      string
		Comments    []tameez.Comment
		name, model string
		raw         []tameez.Comment
	}
	var jobs []job
	for i, c := range []struct{ recipe, base, columns, sets, targets string }{
		{"minilm", "bert", "label", "", "hf"},
		{"minilm", "xlm-roberta", "insult threat", "text.urls=token", "hf"},
		{"minilm", "bert", "parent label=tone", "neural.loss=binary", "hf"},
		{"muril-top", "distilbert", "label", "transformer.frozen_layers=1", "hf"},
		{"muril-lora", "deberta-v2", "label=kind", "", "hf peft"},
		{"muril-lora", "tiny/two", "label", "", "peft"},
		{"muril-lora", "tiny/two", "label=kind", "neural.head=own", "hf peft"},
		{"muril-lora", "distilbert", "label", "", "peft"},
		{"muril-qlora", "bert", "label", "", "peft"},
		{"muril-lora", "xlm-roberta", "label=kind", "neural.head=bilstm", "peft"},
		{"muril-lora", "llama", "insult threat", "neural.head=mean", "peft"},
		{"sarvam", "llama", "label=kind", "", "hf peft"},
		{"sarvam", "llama", "label", "neural.loss=binary", "hf peft"},
		{"muril-lora", "mbart", "label", "neural.head=own", "hf peft"},
	} {
		model, rows := filepath.Join(dir, fmt.Sprint("model", i)), filepath.Join(dir, "rows.csv")
		must(t, os.WriteFile(rows, modeltest.CSV(modeltest.Rows(300, 1), strings.Fields("text "+c.columns)...), 0o666))
		base, raw := c.base, comments
		if !strings.Contains(base, "/") {
			base = filepath.Join(dir, "bases", base)
		}
		args := []string{"train", rows, "--recipe", c.recipe, "--out", model, "--precision", "float32"}
		for set := range strings.FieldsSeq("transformer.window=14 neural.hidden=24 train.rate=0.01 train.batch=16 train.epochs=4 " + c.sets) {
			args = append(args, "--set", set)
		}
		switch c.columns {
		case "insult threat":
			args = append(args, "--label-column", "insult", "--label-column", "threat")
		case "parent label=tone":
			args, raw = append(args, "--context-column", "parent"), append(raw, tameez.Comment{Text: "kya scene", Context: "we won the match"})
			for words := 10; words <= 13; words++ { // around what fills the window
				raw = append(raw, tameez.Comment{Text: strings.Repeat("movie ", words), Context: "we won the match"})
			}
		}
		succeed(t, append(args, "--set", "transformer.checkpoint="+base)...)
		var stepped []tameez.Comment
		for _, comment := range raw {
			text := answers[tameez.Comment](t, nil, "tameez", "normalize", "--model", model, "--format", "jsonl", "-t", comment.Text)[0].Text
			stepped = append(stepped, tameez.Comment{Text: text, Context: comment.Context})
		}
		for to := range strings.FieldsSeq(c.targets) {
			succeed(t, "export", model, "--to", to, "--out", model+to)
			jobs = append(jobs, job{model + to, stepped, fmt.Sprintf("%s on %s, %s %s, as %s", c.recipe, c.base, c.columns, c.sets, to), model, raw})
		}
	}
	for i, got := range askPython[[]struct{ Code, Pipeline scoresByLabel }](t, jobs, "run") {
		j := jobs[i]
		agree(t, j.name, j.model, j.raw, got.Code)
		if got.Pipeline != nil { // it lacks the rest of the calibration, as we do when we load the export
			cutAlike := j.Comments[:min(len(j.Comments), len(comments)+1)] // it cuts a long pair in its own way
			agree(t, j.name+", by a pipeline", j.Folder, cutAlike, got.Pipeline)
		}
	}
}
