package catalog

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tameez/tameez/internal/encoder/transformer"
	"github.com/tameez/tameez/internal/encoder/transformer/arch"
	"github.com/tameez/tameez/internal/engine/cpu"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/model/modeltest"
)

func pretrained(t testing.TB, folder modeltest.Checkpoint, o Options) *Model {
	t.Helper()
	m, err := origin{FS: folder}.model(o)
	must(t, err)
	return m
}

func TestCheckpointsConform(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	reference := modeltest.Reference(t)
	for name, c := range map[string]struct {
		folder modeltest.Checkpoint
		want   []map[string]float64
	}{
		"two classes":    {modeltest.TwoClasses(), reference.Two},
		"many classes":   {modeltest.ManyClasses(), reference.Many},
		"several labels": {modeltest.SeveralLabels(), reference.Several},
	} {
		t.Run(name, func(t *testing.T) {
			s, m := tasks[name], pretrained(t, c.folder, Options{})
			t.Run("gives probabilities", func(t *testing.T) { s.givesProbabilities(t, m) })
			t.Run("scores alike", func(t *testing.T) { s.scoresAlike(t, m) })
			t.Run("never flags empty text", func(t *testing.T) { neverFlagsEmptyText(t, m) })
			t.Run("stops", func(t *testing.T) {
				ctx, cancel := context.WithCancel(t.Context())
				cancel()
				if _, err := m.Score(ctx, reference.Comments, 0); !errors.Is(err, context.Canceled) {
					t.Errorf("got %v", err)
				}
			})
			t.Run("equals transformers", func(t *testing.T) {
				exact := pretrained(t, c.folder, Options{Precision: cpu.Float32, LongText: transformer.Cut})
				scores := score(t, exact, reference.Comments, 0)
				for row, want := range c.want {
					for i, label := range exact.Labels {
						if got := exact.Task.Score(scores.Row(row), i); !(math.Abs(got-want[label]) < 1e-5) {
							t.Errorf("comment %d scores %v for %s, want %v", row, got, label, want[label])
						}
					}
				}
			})
		})
	}
}

func TestEmptyTextIsNotFlaggedAsTheClassThatWasChosen(t *testing.T) {
	sentiment := modeltest.TwoClasses().With("config.json", "id2label", `{"0":"NEGATIVE","1":"POSITIVE"}`)
	neverFlagsEmptyText(t, pretrained(t, sentiment, Options{Positive: "negative"}))
}

func TestLongTextTakesTheHighestHarmAndTheMeanOfTheRest(t *testing.T) {
	start, shared, end := "thanks ", strings.Repeat("aaj ", 13), "idiot"
	comments := []model.Comment{{Text: start + shared}, {Text: shared + end}, {Text: start + shared + end}}
	named := func(folder modeltest.Checkpoint, labels string) modeltest.Checkpoint {
		return folder.With("config.json", "id2label", labels)
	}
	mean := func(a, b float64) float64 { return (a + b) / 2 }
	second := func(_, b float64) float64 { return b }
	type rules []func(a, b float64) float64
	for name, c := range map[string]struct {
		folder modeltest.Checkpoint
		want   rules
	}{
		"abuse":          {modeltest.TwoClasses(), rules{math.Max}},
		"numbered":       {named(modeltest.TwoClasses(), `{"0":"LABEL_0","1":"LABEL_1"}`), rules{math.Max}},
		"sentiment":      {named(modeltest.TwoClasses(), `{"0":"NEGATIVE","1":"POSITIVE"}`), rules{mean}},
		"kinds of harm":  {modeltest.ManyClasses(), rules{second, second, second}},
		"topics":         {named(modeltest.ManyClasses(), `{"0":"film","1":"sport","2":"food"}`), rules{mean, mean, mean}},
		"several labels": {modeltest.SeveralLabels(), rules{math.Max, mean, math.Max}},
	} {
		scores := score(t, pretrained(t, c.folder, Options{}), comments, 0)
		for output, rule := range c.want {
			if want := rule(scores.At(0, output), scores.At(1, output)); !(math.Abs(scores.At(2, output)-want) < 1e-9) {
				t.Errorf("%s: output %d has %v from windows of %v and %v", name, output, scores.At(2, output), scores.At(0, output), scores.At(1, output))
			}
		}
	}
}

func TestASavedCheckpointOutlivesItsSourceAndKeepsItsSettings(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.CopyFS("tiny", modeltest.TwoClasses()))
	m, err := Open(t.Context(), "tiny", Options{Precision: cpu.BFloat16, Window: 9, Positive: "clean"})
	must(t, err)
	if runtime.GOOS != "windows" { // where an open file cannot be removed
		must(t, os.RemoveAll("tiny"))
	}
	must(t, m.Save("saved"))
	// Were this file read, it would add a token that the model lacks.
	must(t, os.WriteFile(filepath.FromSlash("saved/checkpoint/added_tokens.json"), []byte(`{"novel": 39}`), 0o666))
	saved, err := Load("saved")
	must(t, err)
	comments := modeltest.Reference(t).Comments
	if s := saved.Recipe.Transformer; s.Checkpoint != "tiny" || s.Precision != cpu.BFloat16 || s.Window != 9 || s.LongText != transformer.Windows ||
		saved.Labels[0] != "clean" || !slices.Equal(score(t, saved, comments, 0).Data, score(t, m, comments, 0).Data) {
		t.Errorf("got %+v, with the labels %v", s, saved.Labels)
	}
	if !IsModelFile(filepath.FromSlash("saved/checkpoint/config.json")) {
		t.Error("a file of the checkpoint is not guarded")
	}
}

func TestASavedCheckpointLoadsStrictly(t *testing.T) {
	sound := files(t, pretrained(t, modeltest.TwoClasses(), Options{}))
	const weights = checkpointFolder + "model.safetensors"
	edit := func(old, changed string) func(model.Files) {
		return func(f model.Files) { f[manifestFile] = bytes.Replace(f[manifestFile], []byte(old), []byte(changed), 1) }
	}
	for want, damage := range map[string]func(model.Files){
		weights + " is missing":        func(f model.Files) { delete(f, weights) },
		weights + " does not match":    func(f model.Files) { f[weights] = modeltest.TwoClasses().WithNaN()["model.safetensors"].Data },
		"its head has the labels":      edit(`"abusive"`, `"rude"`),
		"takes no text steps":          edit(`"lowercase": false`, `"lowercase": true`),
		`the precision is "int4"`:      edit(`"int8"`, `"int4"`),
		"so the window cannot be 1600": edit(`"window": 16`, `"window": 1600`),
	} {
		damaged := maps.Clone(sound)
		damage(damaged)
		if _, err := loadFiles(damaged); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestACheckpointThatIsNotOnDiskIsHeldOnce(t *testing.T) {
	const size = 32 << 20
	folder := modeltest.TwoClasses().With("config.json", "max_position_embeddings", strconv.Itoa(size/4/64)).With("config.json", "hidden_size", "64")
	config, err := arch.ReadConfig(folder)
	must(t, err)
	out, err := config.Classifier(nil)
	must(t, err)
	folder["model.safetensors"].Data = untrained(t, out)
	heap := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	before := heap()
	m, err := LoadFS(folder)
	must(t, err)
	if held := heap() - before; held > size*3/2 {
		t.Errorf("%d bytes of weights take %d", size, held)
	}
	runtime.KeepAlive(m)
	runtime.KeepAlive(folder)
}

func TestOnlyAnIDThatIsNoPathGoesToTheHub(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.Mkdir("models", 0o777))
	for name, want := range map[string]bool{
		"org/name": true, "org/name@v1.0": true, "org/name@refs/pr/1": true,
		"name": false, "./name": false, "../name": false, "/org/name": false, "org/name/": false, "a/b/c": false,
		"~/name": false, `org\name`: false, "models/name": false,
	} {
		if got := onHub(name); got != want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}
