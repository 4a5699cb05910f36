package roster

import (
	"bytes"
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/tameez/tameez/internal/catalog"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/model/modeltest"
	"github.com/tameez/tameez/internal/workflow"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// save replaces dir with a tiny transformer, whose weights are mapped, and gives its hash.
func save(t *testing.T, dir string, c modeltest.Checkpoint, threshold float64) string {
	m, err := catalog.LoadFS(c)
	must(t, err)
	m, err = m.WithThreshold(threshold)
	must(t, err)
	must(t, m.Save(dir))
	m, err = catalog.Load(dir)
	must(t, err)
	return m.Hash()
}

func TestASwapDropsNoRequestAndABrokenModelNoModel(t *testing.T) {
	dir, log := filepath.Join(t.TempDir(), "m"), &bytes.Buffer{}
	hash := save(t, dir, modeltest.TwoClasses(), 0.5)
	r, err := Open(t.Context(), []Spec{{Name: "m", Path: dir, Policy: map[string]Levels{"abusive": {}}}}, Options{
		Open:  func(_ context.Context, s Spec) (*catalog.Model, error) { return catalog.Load(s.Path) },
		Check: func(*Live) error { return nil }, Threads: 1, Patience: time.Hour,
		Log: slog.New(slog.NewTextHandler(log, nil)), Metrics: prometheus.NewRegistry()})
	must(t, err)
	ctx, stop := context.WithCancel(t.Context())
	var running sync.WaitGroup
	defer running.Wait()
	defer stop()
	ticks := make(chan time.Time)
	running.Go(func() { r.Watch(ctx, ticks, nil) })
	running.Go(func() {
		for ctx.Err() == nil {
			if _, err := r.Lineup()[0].Judge(context.Background(), []model.Comment{{Text: "idiot yaar"}}); err != nil {
				t.Error(err)
			}
		}
	})
	expect := func(when string, failures int) {
		t.Helper()
		for range 4 { // a tick is taken only once the one before is dealt with
			ticks <- time.Time{}
		}
		runtime.GC()
		if got := r.Lineup()[0].Hash; got != hash || strings.Count(log.String(), "the old one goes on serving") != failures {
			t.Fatalf("%s, %s serves, want %s; the log is\n%s", when, got, hash, log)
		}
	}
	expect("at first", 0)
	hash = save(t, dir, modeltest.TwoClasses(), 0.6)
	expect("after a swap", 0)
	save(t, dir, modeltest.ManyClasses(), 0.6)
	expect("after a model that does not fit the policy", 1)
	must(t, os.WriteFile(filepath.Join(dir, "model.json"), []byte("{"), 0o666))
	expect("after a damaged one", 2)
	must(t, os.RemoveAll(dir))
	expect("with no folder", 3)
	hash = save(t, dir, modeltest.TwoClasses(), 0.7)
	expect("after a sound one", 3)

	for deadline := time.Now().Add(time.Minute); ; runtime.GC() {
		maps, _ := os.ReadFile("/proc/self/maps") // only Linux can tell
		replaced := false
		for line := range strings.Lines(string(maps)) {
			replaced = replaced || strings.Contains(line, filepath.Dir(dir)) && strings.Contains(line, "(deleted)")
		}
		if !replaced {
			break
		} else if time.Now().After(deadline) {
			t.Fatal("the weights of a replaced model are still mapped")
		}
	}
}

func TestPolicies(t *testing.T) {
	two := model.Task{Kind: model.TwoClasses, Labels: []string{"abusive", "clean"}, Attributes: []string{"threat"}}
	many := model.Task{Kind: model.ManyClasses, Labels: []string{"hate", "clean"}, Harmless: "clean"}
	several := model.Task{Kind: model.SeveralLabels, Labels: []string{"insult", "threat"}}
	moods := model.Task{Kind: model.ManyClasses, Labels: []string{"glad", "cross"}}
	reversed := model.Task{Kind: model.TwoClasses, Labels: []string{"clean", "abusive"}, Attributes: []string{"threat"}}
	stern := map[string]Levels{"risk": {Review: new(0.2)}, "threat": {Block: new(0.7)}}
	for i, c := range []struct {
		task    model.Task
		asked   map[string]Levels
		scores  []float64
		warning catalog.Warning
		want    Action
	}{
		{two, nil, []float64{0.39, 0.99}, "", Allow},
		{two, nil, []float64{0.4, 0}, "", Review},
		{two, nil, []float64{0.9, 0}, "", Block},
		{two, nil, []float64{0, 0}, catalog.UnknownScript, Review},
		{two, nil, []float64{0.95, 0}, catalog.UnknownScript, Block},
		{two, stern, []float64{0.99, 0}, "", Review},
		{two, stern, []float64{0.2, 0}, "", Review},
		{two, stern, []float64{0, 0.7}, "", Block},
		{many, nil, []float64{0.2, 0.8}, "", Allow},
		{many, nil, []float64{0.35, 0.65}, "", Review},
		{many, nil, []float64{0.95, 0.05}, "", Block},
		{several, nil, []float64{0.3, 0.8}, "", Allow},
		{several, nil, []float64{0.3, 0.92}, "", Review},
		{several, nil, []float64{0.92, 0}, "", Block},
		{moods, nil, []float64{0, 1}, "", Undecided},
		{moods, nil, []float64{0, 1}, catalog.UnknownScript, Review},
		{moods, map[string]Levels{"cross": {}}, []float64{0, 1}, "", Review},
		{reversed, nil, []float64{0.99, 0}, "", Allow},
		{reversed, nil, []float64{0.01, 0}, "", Block},
		{two, map[string]Levels{"threat": {Review: new(0.1)}}, []float64{0.99, 0}, "", Block},
		{model.Task{Kind: model.TwoClasses, Labels: []string{"positive", "negative"}}, nil, []float64{0.99}, "", Undecided},
		{model.Task{Kind: model.SeveralLabels, Labels: []string{"toxic", "constructive"}}, nil, []float64{0, 0.99}, "", Allow},
	} {
		m := &catalog.Model{Manifest: catalog.Manifest{Task: c.task, Decision: model.Decision{Thresholds: []float64{0.4, 0.9}}}}
		p, err := newPolicy(workflow.SignalsOf(m), c.asked)
		must(t, err)
		if got := p.Decide(c.scores, c.warning); got != c.want {
			t.Errorf("case %d: %v, want %v", i, got, c.want)
		}
	}
}
