//go:build checkpoints && unix

package main

import (
	"bytes"
	"encoding/json"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tameez/tameez"
)

const (
	sst2   = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
	miniLM = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
)

func realComments() []tameez.Comment {
	comments := []tameez.Comment{
		{Text: "I loved every minute of it", Context: "Was the film as dull as they say?"},
		{Text: "Not quite.", Context: strings.Repeat("What a wonderful day it has been. ", 100)},
		{Text: strings.Repeat("The songs are long and the plot is thin, but the cast is fine. ", 50)},
	}
	for text := range strings.SplitSeq("What a film!|utter rubbish, don't bother|It's fine, I suppose…|yaar ye gaana bahut accha hai 😍|"+
		"tu bilkul gadha hai|यह फ़िल्म बहुत अच्छी है|படம் சூப்பர் bro|ഇത് കൊള്ളാം|Café déjà-vu,  twice\tover|see https://example.org/a?b=1 @you #now", "|") {
		comments = append(comments, tameez.Comment{Text: text})
	}
	return comments
}

// answers runs a command and decodes each JSON value that it prints.
func answers[T any](t *testing.T, input []byte, command string, args ...string) (all []T) {
	t.Helper()
	var log bytes.Buffer
	cmd := exec.CommandContext(t.Context(), command, args...)
	cmd.Stdin, cmd.Stderr = bytes.NewReader(input), &log
	out, err := cmd.Output()
	for values := json.NewDecoder(bytes.NewReader(out)); err == nil && values.More(); {
		all = append(all, *new(T))
		err = values.Decode(&all[len(all)-1])
	}
	if err != nil || len(all) == 0 {
		t.Fatalf("%q %q: %v\n%s", command, args, err, &log)
	}
	return all
}

func fromPython[T any](t *testing.T, job, model string) []T {
	comments, err := json.Marshal(realComments())
	must(t, err)
	return answers[[]T](t, comments, os.Getenv("TAMEEZ_PYTHON"), "../../bench/reference/pipeline.py", job, model)[0]
}

// realRows gives the comments as JSON lines, with the given labels if there are any.
func realRows(t *testing.T, labels []string) []byte {
	var rows bytes.Buffer
	for i, c := range realComments() {
		row := map[string]string{"text": c.Text, "context": c.Context}
		if labels != nil {
			row["label"] = labels[i]
		}
		must(t, json.NewEncoder(&rows).Encode(row))
	}
	return rows.Bytes()
}

func TestARealClassifierEqualsThePipeline(t *testing.T) {
	want := fromPython[map[string]float64](t, "scores", sst2)
	var labels []string
	for _, scores := range want {
		labels = append(labels, map[bool]string{true: "POSITIVE", false: "NEGATIVE"}[scores["POSITIVE"] >= 0.5])
	}
	check := func(what string, got []tameez.Result) {
		if !slices.EqualFunc(got, want, func(got tameez.Result, want map[string]float64) bool {
			return math.Abs(got.Scores["POSITIVE"]-want["POSITIVE"]) < 1e-4 && math.Abs(got.Scores["NEGATIVE"]-want["NEGATIVE"]) < 1e-4
		}) {
			t.Errorf("%s: got %v\nwant %v", what, got, want)
		}
	}
	rows, saved := realRows(t, labels), filepath.Join(t.TempDir(), "saved")
	command := func(name string, more ...string) []string {
		return append([]string{name, "-", "--context-column", "context"}, more...)
	}
	exact := []string{"--model", sst2, "--precision", "float32", "--long-text", "cut"}
	check("score", answers[tameez.Result](t, rows, "tameez", command("score", append(exact, "--format", "jsonl")...)...))

	type report struct{ Rows, Accuracy float64 }
	if got := answers[report](t, rows, "tameez", command("eval", append(exact, "--format", "json")...)...)[0]; got != (report{float64(len(want)), 1}) {
		t.Errorf("eval on the pipeline's labels: %+v", got)
	}

	m, err := tameez.Open(t.Context(), sst2, tameez.OpenOptions{Precision: "float32", LongText: "cut"})
	must(t, err)
	results, err := m.Score(t.Context(), realComments())
	must(t, err)
	check("the library", results)

	answers[struct{}](t, rows, "tameez", command("calibrate", append(exact, "--format", "json", "--out", saved)...)...)
	t.Setenv("HF_HUB_OFFLINE", "1")
	t.Setenv("HF_HUB_CACHE", t.TempDir())
	check("the saved folder", answers[tameez.Result](t, rows, "tameez", command("score", "--model", saved, "--format", "jsonl")...))
}

func TestRealVectorsEqualThoseOfSentenceTransformers(t *testing.T) {
	for _, model := range []string{miniLM, "sentence-transformers/all-MiniLM-L6-v2"} {
		want := fromPython[[]float64](t, "vectors", model)
		type row struct{ Vector []float64 }
		got := answers[row](t, realRows(t, nil), "tameez", "embed", "-", "--model", model, "--precision", "float32", "--long-text", "cut")
		for i := range want {
			if !slices.EqualFunc(got[i].Vector, want[i], func(a, b float64) bool { return math.Abs(a-b) < 1e-4 }) {
				t.Errorf("%s: text %d starts %v, want %v", model, i, got[i].Vector[:4], want[i][:4])
			}
		}
	}
}
