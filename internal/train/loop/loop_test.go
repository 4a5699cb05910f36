package loop

import (
	"context"
	"errors"
	"io/fs"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tameez/tameez/internal/engine/cpu"
	"github.com/tameez/tameez/internal/engine/nn"
	"github.com/tameez/tameez/internal/engine/optim"
	"github.com/tameez/tameez/internal/engine/tensor"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/safefile"
)

const rows, stepsInEpoch = 120, 60

func settings() Settings {
	return Settings{Optimiser: optim.AdamW, Rate: 0.01, Momentum: 0.9, Batch: rows / stepsInEpoch, Epochs: 6, Schedule: optim.Linear, SaveEvery: Duration(time.Hour)}
}

// script is a course of word vectors whose checks give the scores in turn, and collapse at a negative one.
type script struct {
	Course
	checked [][]float32
}

func newScript(scores ...float64) *script {
	logits := nn.Root.Linear("out", nn.Root.Embed("words", rows, 8, tensor.Index{}).Pool(tensor.Mean).Dropout(0.2), 2)
	s := &script{Course: Course{Texts: &tensor.Batch{}, CheckRows: rows,
		Network: Network{Out: logits.Loss(tensor.SoftmaxLoss), Weights: tensor.Weights{}, Trains: func(string) bool { return true }}}}
	for _, p := range tensor.Params(logits) {
		s.Weights[p.Name] = nn.Init{}.Fresh(logits, p)
	}
	for row := range rows {
		s.Texts.IDs, s.Texts.Ends = append(s.Texts.IDs, int32(row)), append(s.Texts.Ends, row+1)
	}
	s.Teach = func(batch *tensor.Batch, rows []int, random *rand.Rand) {
		for _, row := range rows {
			batch.Targets = append(batch.Targets, float32(row%2), random.Float32())
		}
	}
	s.Check = func(ctx context.Context, weights tensor.Weights, _ cpu.Options) (Marks, error) {
		if ctx.Err() != nil {
			return Marks{}, ctx.Err()
		}
		score := scores[min(len(s.checked), len(scores)-1)]
		s.checked = append(s.checked, s.all(weights))
		return Marks{Score: score, Collapsed: score < 0}, nil
	}
	s.Closing = func(context.Context, tensor.Weights, cpu.Options) (time.Duration, error) { return 0, nil }
	return s
}

func (s *script) all(weights tensor.Weights) (values []float32) {
	for _, p := range tensor.Params(s.Out) {
		values = append(values, weights.All(p)...)
	}
	return values
}

func (s *script) run(ctx context.Context, job model.Job, settings Settings, dir string, resume bool) ([]float32, []model.Trial, error) {
	folder, err := OpenFolder(dir, resume)
	if err != nil {
		return nil, nil, err
	}
	defer folder.Close()
	job.Threads = 1
	weights, history, err := Run(ctx, job, settings, s.Course, folder)
	if err != nil {
		return nil, nil, err
	}
	return s.all(weights), history, nil
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %q", err, want)
	}
}

func TestAPlateauCutsTheRateAndThenEndsTheRunAtItsBest(t *testing.T) {
	s, course := settings(), newScript(1, 3, 2, 3, 1)
	s.Schedule, s.CutAfter, s.CutBy, s.Patience, s.Epochs = optim.Plateau, 2, 10, 3, 50
	weights, history, err := course.run(t.Context(), model.Job{}, s, "", false)
	must(t, err)
	if len(history) != 5 || history[3].Rate != s.Rate || history[4].Rate != s.Rate*0.1 || !history[1].Chosen || !slices.Equal(weights, course.checked[1]) {
		t.Errorf("the history is %+v", history)
	}
}

func TestEachEpochHasEveryRowOnceInANewOrder(t *testing.T) {
	s, course := settings(), newScript(1)
	s.Batch, s.Epochs, s.Checks = 7, 2, 3
	var order []int
	teach := course.Teach
	course.Teach = func(batch *tensor.Batch, rows []int, random *rand.Rand) {
		order = append(order, rows...)
		teach(batch, rows, random)
	}
	_, history, err := course.run(t.Context(), model.Job{}, s, "", false)
	must(t, err)
	for epoch := range slices.Chunk(order, rows) {
		if len(slices.Compact(slices.Sorted(slices.Values(epoch)))) != rows {
			t.Errorf("an epoch has the rows %v", epoch)
		}
	}
	if len(history) != 6 || len(order) != 2*rows || slices.Equal(order[:rows], order[rows:]) {
		t.Errorf("%d checks, and the rows %v", len(history), order)
	}
}

func TestBreaksChangeNothing(t *testing.T) {
	scores := []float64{1, 2, 1, 1, 3, 2}
	for _, kind := range []optim.Kind{optim.AdamW, optim.Adam, optim.SGD} {
		s := settings()
		s.Optimiser, s.Schedule, s.CutAfter, s.CutBy = kind, optim.Plateau, 1, 2
		want, wantHistory, err := newScript(scores...).run(t.Context(), model.Job{}, s, "", false)
		must(t, err)

		course, dir := newScript(scores...), filepath.Join(t.TempDir(), "run")
		for i, step := range []int{1, 59, 60, 61, 200, 360} { // around a check, and before the last
			ctx, cancel := context.WithCancel(t.Context())
			_, _, err := course.run(ctx, model.Job{Pulse: func(p model.Pulse) {
				if p.Epoch >= float64(step)/stepsInEpoch {
					cancel()
				}
			}}, s, dir, i > 0)
			if cancel(); !errors.Is(err, context.Canceled) {
				t.Fatalf("at step %d: %v", step, err)
			}
		}
		for range 2 { // the second time, all is done already
			got, history, err := course.run(t.Context(), model.Job{}, s, dir, true)
			if err != nil || !slices.Equal(got, want) || !slices.Equal(history, wantHistory) {
				t.Errorf("%s: the run ended otherwise: %v", kind, err)
			}
		}
	}
}

func TestAnUnfinishedRunIsGuarded(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "run")
	try := func(seed uint64, resume bool) error {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		_, _, err := newScript(1).run(ctx, model.Job{Seed: seed, Pulse: func(model.Pulse) { cancel() }}, settings(), dir, resume)
		return err
	}
	wantError(t, try(0, true), "no unfinished run")
	wantError(t, try(0, false), "canceled")
	wantError(t, try(0, false), "holds an unfinished run")
	wantError(t, try(1, true), "a different seed")

	held, err := OpenFolder(dir, true)
	must(t, err)
	wantError(t, try(0, true), "another run is at work")
	wantError(t, held.Reserve(1<<60), "of disk")
	held.Close()

	state, err := os.ReadFile(filepath.Join(dir, stateFile))
	must(t, err)
	must(t, os.WriteFile(filepath.Join(dir, stateFile), state[:len(state)-100], 0o666))
	wantError(t, try(0, true), "damaged")
	must(t, os.Remove(filepath.Join(dir, lockFile)))
	wantError(t, try(0, false), "something else")
}

func TestOnlyTheRunsOwnFilesAreRemoved(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "run")
	killed, err := OpenFolder(dir, false)
	must(t, err)
	must(t, os.MkdirAll(filepath.Join(killed.Path("checkpoint"), "below"), 0o777))
	halfWritten, err := safefile.Create(filepath.Join(dir, stateFile))
	must(t, err)
	defer halfWritten.Discard()
	must(t, killed.lock.Unlock())
	want := []string{"best-notes.txt", "checkpoint", "estate", "loss.log"}
	for _, name := range want {
		must(t, os.WriteFile(filepath.Join(dir, name), nil, 0o666))
	}

	folder, err := OpenFolder(dir, false)
	must(t, err)
	_, _, err = Run(t.Context(), model.Job{Threads: 1}, settings(), newScript(1, 2).Course, folder)
	must(t, err)
	folder.Clear()
	folder.Close()
	if left, _ := fs.Glob(os.DirFS(dir), "*"); !slices.Equal(left, append(want, lockFile)) {
		t.Errorf("%q are left", left)
	}
}

func TestARefusalNamesEachChange(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "run")
	try := func(rows, recipe string, resume bool) error {
		course := newScript(1)
		course.Identity = []Fact{{"set of rows", rows}, {"recipe", recipe}}
		_, _, err := course.run(t.Context(), model.Job{}, settings(), dir, resume)
		return err
	}
	must(t, try("1", `{"name":"a","train":{"clip":1,"rate":2}}`, false))
	wantError(t, try("1", `{"name":"a","train":{"clip":1,"max_time":"1h","rate":2}}`, true), "a different train.max_time:")
	wantError(t, try("2", `{"name":"a","train":{"rate":3}}`, true), "a different set of rows, train.clip, train.rate:")
}

func TestAnEarlyCollapseIsBlamedOnTheRateIfTheLossWasHigh(t *testing.T) {
	for rate, want := range map[float64]string{0.01: "steps: that may be too few", 5: "steps: the usual cause is too high a rate"} {
		s, course := settings(), newScript(-1)
		s.Rate, s.Epochs, course.Chance = rate, 2, 2*math.Ln2 // a step's loss is the sum of two rows
		_, _, err := course.run(t.Context(), model.Job{}, s, "", false)
		wantError(t, err, want)
	}
}

func TestACollapseKeepsSoundWeightsOrFails(t *testing.T) {
	s, dir := settings(), filepath.Join(t.TempDir(), "run")
	s.Epochs = 50
	course := newScript(-1)
	_, _, err := course.run(t.Context(), model.Job{}, s, dir, false)
	wantError(t, err, "the same class after 360 steps")
	if _, err := os.Stat(dir); err == nil {
		t.Error("a hopeless run was kept")
	}

	var warning string
	course = newScript(-1, 0, -1)
	weights, _, err := course.run(t.Context(), model.Job{Warn: func(line string) { warning = line }}, s, "", false)
	if err != nil || !slices.Equal(weights, course.checked[1]) || !strings.Contains(warning, "train.rate=0.001") {
		t.Errorf("got %v, with the warning %q", err, warning)
	}
}

func TestTheRateHasFallenWhenTimeIsUp(t *testing.T) {
	for _, schedule := range optim.Schedules {
		s := settings()
		s.Schedule, s.CutAfter, s.CutBy, s.MaxTime = schedule, 1, 1, Duration(time.Hour)
		r := run{Settings: s, state: state{Cut: 1}, stepsInEpoch: 1000, clock: newClock(time.Now().Add(-50*time.Minute), 0, s)}
		r.clock.stepsBegan, r.clock.closing = r.clock.began, 9*time.Minute
		if r.Done = r.clock.share(); r.Done < 0.98 || r.rate() > s.Rate/20 {
			t.Errorf("%s: the rate is %v when %v is done", schedule, r.rate(), r.Done)
		}
	}
}
