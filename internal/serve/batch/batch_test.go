package batch

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"

	"github.com/tameez/tameez/internal/model"
)

var errPoison = errors.New("poison")

// fake scores a comment as the number that it is. Each takes a tenth of a step, on the clock of synctest.
type fake struct {
	Queue
	steps                        []int
	scored, threads, mostThreads int
	counting                     sync.Mutex
}

const each = stepTime / 10

func newFake() *fake {
	f := &fake{Queue: Queue{Threads: 1}}
	f.Patience, f.Cost = time.Second, func() model.Cost { return model.Cost(each)/model.Cost(size(&numbered(0, 1)[0])) + 1000 }
	f.Score = func(ctx context.Context, comments []model.Comment, threads int) (model.Matrix, error) {
		f.count(func() { f.steps, f.threads = append(f.steps, len(comments)), f.threads+threads })
		defer f.count(func() { f.threads -= threads })
		scores := model.NewMatrix(len(comments), 1)
		for i, c := range comments {
			if time.Sleep(each); ctx.Err() != nil {
				return model.Matrix{}, ctx.Err()
			}
			n, err := strconv.Atoi(c.Text)
			if err != nil {
				return model.Matrix{}, errPoison
			}
			scores.Data[i] = float64(n - first)
			f.count(func() { f.scored++ })
		}
		return scores, nil
	}
	return f
}

func (f *fake) count(change func()) {
	f.counting.Lock()
	defer f.counting.Unlock()
	change()
	f.mostThreads = max(f.mostThreads, f.threads)
}

// first makes every number of one length.
const first = 1_000_000

func numbered(from, count int) (comments []model.Comment) {
	for i := range count {
		comments = append(comments, model.Comment{Text: strconv.Itoa(first + from + i)})
	}
	return comments
}

type outcome struct {
	scores []float64
	err    error
	took   time.Duration
}

// start returns once the comments are queued.
func (f *fake) start(ctx context.Context, comments []model.Comment) <-chan outcome {
	done, began := make(chan outcome, 1), time.Now()
	go func() {
		scores, err := f.Do(ctx, comments)
		done <- outcome{scores.Data, err, time.Since(began)}
	}()
	synctest.Wait()
	return done
}

func TestAnIdleQueueStartsAtOnceAndABusyOneJoinsCallers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFake()
		var all []<-chan outcome
		for i := range 6 {
			all = append(all, f.start(t.Context(), numbered(i, 1)))
		}
		if alone := <-all[0]; alone.took != each {
			t.Errorf("the first took %v, want %v", alone.took, each)
		}
		if <-all[5]; !slices.Equal(f.steps, []int{1, 5}) {
			t.Errorf("the steps were %v", f.steps)
		}
	})
}

func TestClientsThatComeBackFillALaneForEachThread(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const clients, rounds = 100, 20
		f := newFake()
		f.Threads, f.Patience, f.Cost = 2, time.Hour, func() model.Cost { return 1 }
		var all sync.WaitGroup
		for client := range clients {
			all.Go(func() {
				for range rounds {
					time.Sleep(time.Duration(client) * time.Microsecond)
					if _, err := f.Do(t.Context(), numbered(0, 1)); err != nil {
						t.Error(err)
					}
				}
			})
		}
		if all.Wait(); len(f.steps) > 2*rounds+4 || f.mostThreads != 2 || len(f.steps) < 2*rounds {
			t.Errorf("%d threads at once, in the steps %v", f.mostThreads, f.steps)
		}
	})
}

func TestEachCallerGetsItsOwnRowsInOrder(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		sizes := rapid.SliceOfN(rapid.IntRange(0, 40), 1, 8).Draw(r, "sizes")
		threads := rapid.IntRange(1, 5).Draw(r, "threads")
		leaver := rapid.IntRange(0, 8).Draw(r, "leaver")
		rapid.SyncTest(r, func(r *rapid.T) {
			f := newFake()
			f.Patience, f.Threads = time.Hour, threads
			var all []<-chan outcome
			for i, size := range sizes {
				ctx, leave := context.WithCancel(context.Background())
				defer leave()
				if all = append(all, f.start(ctx, numbered(100*i, size))); i == leaver {
					leave()
				}
				time.Sleep(3 * each)
			}
			for i, done := range all {
				got := <-done
				if i != leaver && (got.err != nil || len(got.scores) != sizes[i]) {
					r.Fatalf("caller %d got %+v", i, got)
				}
				for row, score := range got.scores {
					if int(score) != 100*i+row {
						r.Fatalf("caller %d got %v", i, got.scores)
					}
				}
			}
			time.Sleep(stepTime) // for a cancelled step to end
			f.counting.Lock()
			defer f.counting.Unlock()
			if f.mostThreads > threads {
				r.Fatalf("%d threads ran at once", f.mostThreads)
			}
		})
	})
}

func TestAShortRequestPassesALargeOne(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFake()
		large := f.start(t.Context(), numbered(0, 1000))
		if short := <-f.start(t.Context(), numbered(0, 1)); short.err != nil || short.took > 2*stepTime {
			t.Errorf("the short one got %+v", short)
		}
		if got := <-large; len(got.scores) != 1000 {
			t.Errorf("the large one got %d rows, and %v", len(got.scores), got.err)
		}
	})
}

func TestOverloadIsRefusedAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFake()
		var all []<-chan outcome
		for range 300 {
			all = append(all, f.start(t.Context(), numbered(0, 1)))
		}
		refused := 0
		for _, done := range all {
			switch got := <-done; {
			case errors.Is(got.err, ErrFull) && got.took == 0:
				refused++
			case got.err != nil || got.took > (f.Patience+stepTime)*9/8:
				t.Fatalf("a caller got %+v", got)
			}
		}
		if refused < 190 || refused > 210 {
			t.Errorf("%d were refused, and a second has room for 100", refused)
		}
	})
}

func TestTheWorkOfACallerThatLeftIsDropped(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFake()
		ctx, leave := context.WithCancel(t.Context())
		running, waiting := f.start(ctx, numbered(0, 1000)), f.start(ctx, numbered(0, 5))
		leave()
		for _, got := range []outcome{<-running, <-waiting} {
			if !errors.Is(got.err, context.Canceled) || got.took != 0 {
				t.Errorf("got %+v", got)
			}
		}
		if got := <-f.start(t.Context(), numbered(0, 1)); got.err != nil || f.scored != 1 {
			t.Errorf("the next got %+v, after %d comments in all", got, f.scored)
		}
	})
}

func TestOneCallersFailureSparesTheOthers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFake()
		f.start(t.Context(), numbered(0, 1))
		bad, good := f.start(t.Context(), []model.Comment{{Text: "poison!"}}), f.start(t.Context(), numbered(7, 1))
		if bad, good := <-bad, <-good; !errors.Is(bad.err, errPoison) || !slices.Equal(good.scores, []float64{7}) {
			t.Errorf("got %+v and %+v", bad, good)
		}
	})
}
