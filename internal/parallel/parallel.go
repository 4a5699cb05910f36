// Package parallel spreads work over a capped number of goroutines.
package parallel

import (
	"cmp"
	"runtime"
	"sync"
	"sync/atomic"
)

// Threads resolves a cap on threads, where zero or less means every core.
func Threads(limit int) int {
	if cores := runtime.GOMAXPROCS(0); limit <= 0 || limit > cores {
		return cores
	}
	return limit
}

// For calls work on consecutive ranges of at most grain items that cover [0, n).
// The ranges do not depend on threads, so neither does a result kept per range.
func For(threads, n, grain int, work func(from, to int)) {
	var next atomic.Int64
	drain := func() {
		for {
			from := int(next.Add(1)-1) * grain
			if from >= n {
				return
			}
			work(from, min(from+grain, n))
		}
	}
	var helpers sync.WaitGroup
	if n > grain {
		for range min(Threads(threads), Ranges(n, grain)) - 1 {
			helpers.Go(drain)
		}
	}
	drain()
	helpers.Wait()
}

// Try is For for work that may fail. It gives the error of the first range that did.
func Try(threads, n, grain int, work func(from, to int) error) error {
	if n <= grain {
		return work(0, n)
	}
	failures := make([]error, Ranges(n, grain))
	For(threads, n, grain, func(from, to int) { failures[from/grain] = work(from, to) })
	return cmp.Or(failures...)
}

// Ranges is the number of calls that For makes.
func Ranges(n, grain int) int { return (n + grain - 1) / grain }

// Do runs independent jobs and waits for them all.
func Do(threads int, jobs ...func()) {
	For(threads, len(jobs), 1, func(i, _ int) { jobs[i]() })
}
