package gbdt

import (
	"runtime"
	"sync/atomic"
)

// crew shares out work that lasts less time than parallel.For takes to wake a thread: its helpers
// spin between jobs, and leave when none has come for a while.
type crew struct {
	threads int
	work    func(item int)
	// unclaimed is a range of items, with its end in the upper half. The caller takes from the
	// front and helpers from the back, so that an item's memory tends to stay with one core.
	unclaimed           atomic.Uint64
	unfinished, helpers atomic.Int64
}

// each calls work for every item below n, and waits for them all.
func (c *crew) each(n int, work func(item int)) {
	c.work = work
	c.unfinished.Store(int64(n))
	c.unclaimed.Store(uint64(n) << 32)
	for int(c.helpers.Load()) < min(c.threads, n)-1 {
		c.helpers.Add(1)
		go c.help()
	}
	const spinsBetweenYields = 1 << 15
	for spins := 1; c.unfinished.Load() > 0; spins++ {
		if !c.take(true) && spins%spinsBetweenYields == 0 {
			runtime.Gosched()
		}
	}
}

// ranges calls work on consecutive ranges that cover n rows.
func (c *crew) ranges(n int, work func(from, to int)) {
	c.each((n+rowGrain-1)/rowGrain, func(i int) { work(i*rowGrain, min(n, (i+1)*rowGrain)) })
}

const rowGrain = 1024

func (c *crew) help() {
	defer c.helpers.Add(-1)
	const spinsBeforeLeaving = 1 << 18
	for spins := 0; spins < spinsBeforeLeaving; spins++ {
		if c.take(false) {
			spins = 0
		}
	}
}

func (c *crew) take(front bool) bool {
	left := c.unclaimed.Load()
	from, to := uint32(left), uint32(left>>32)
	item, rest := to-1, left-1<<32
	if front {
		item, rest = from, left+1
	}
	if from == to || !c.unclaimed.CompareAndSwap(left, rest) {
		return false
	}
	c.work(int(item))
	c.unfinished.Add(-1)
	return true
}
