package parallel

import (
	"runtime"
	"sync/atomic"
	"testing"

	"pgregory.net/rapid"
)

func TestForCoversEachItemOnceWithinItsCap(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	rapid.Check(t, func(t *rapid.T) {
		threads, n, grain := rapid.IntRange(1, 4).Draw(t, "threads"), rapid.IntRange(0, 200).Draw(t, "n"), rapid.IntRange(1, 30).Draw(t, "grain")
		visits := make([]atomic.Int32, n)
		var busy atomic.Int32
		For(threads, n, grain, func(from, to int) {
			defer busy.Add(-1)
			if now := busy.Add(1); int(now) > threads || from%grain != 0 || to-from > grain {
				t.Errorf("range %d to %d, with %d at work", from, to, now)
			}
			runtime.Gosched()
			for i := from; i < to; i++ {
				visits[i].Add(1)
			}
		})
		for i := range visits {
			if got := visits[i].Load(); got != 1 {
				t.Fatalf("item %d was visited %d times", i, got)
			}
		}
	})
}
