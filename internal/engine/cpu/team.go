package cpu

import (
	"runtime"
	"sort"
	"sync/atomic"
	"time"

	"github.com/tameez/tameez/internal/engine/kernel"
)

// relay passes a job from stage to stage. Each stage is cut in as many parts as the team has
// threads, and whoever finishes its last part opens the next. A thread claims a part only once it
// can begin, so one that the system has put aside holds up nobody: the others do its share.
type relay struct {
	stage, parts          int
	unclaimed, unfinished atomic.Int32
	running               atomic.Bool
}

// run takes the loaded texts through every stage.
func (j *job) run(threads int) {
	j.layOut()
	for len(j.workers) < threads {
		w := &worker{Worker: kernel.Worker{Set: j.kernels}, job: j}
		w.help = func() {
			w.work()
			w.helping.Store(false)
		}
		j.workers = append(j.workers, w)
	}
	j.parts = threads
	j.running.Store(true)
	j.open(0)
	for _, helper := range j.workers[1:threads] {
		if !helper.helping.Swap(true) {
			go helper.help()
		}
	}
	j.workers[0].work()
}

func (j *job) open(stage int) {
	if stage == len(j.stages) {
		j.running.Store(false)
		return
	}
	j.stage = stage
	j.unfinished.Store(int32(j.parts))
	j.unclaimed.Store(int32(j.parts))
}

// each shares out n pieces of work between the team's workers.
func (j *job) each(n int, work func(w *worker, i int)) { shareOut(j.workers[:j.parts], n, work) }

// work does parts until the job is done. A stage may last less than it takes to wake a sleeping
// thread, so a wait begins as a spin.
func (w *worker) work() {
	const spinsBetweenYields, spinsBeforeSleep = 1 << 15, 1 << 21
	for spins := 1; w.running.Load(); spins++ {
		switch left := w.unclaimed.Load(); {
		case left > 0 && w.unclaimed.CompareAndSwap(left, left-1):
			w.do(w.stages[w.stage], int(left-1))
			if spins = 0; w.unfinished.Add(-1) == 0 {
				w.open(w.stage + 1)
			}
		case spins > spinsBeforeSleep:
			time.Sleep(50 * time.Microsecond)
		case spins%spinsBetweenYields == 0:
			runtime.Gosched()
		}
	}
}

// textsBefore counts the texts that lie mostly before a token.
func (j *job) textsBefore(token int) int {
	return sort.Search(len(j.texts.Ends), func(text int) bool {
		start, end := j.texts.Span(text)
		return (start+end)/2 >= token
	})
}

func (w *worker) do(steps stage, part int) {
	share := func(units int) (from, to int) { return units * part / w.parts, units * (part + 1) / w.parts }
	switch steps[0].split {
	case byRows:
		const fused = 2
		for from, to := share(w.count(steps[0].out.rows)); from < to; from += fused {
			for _, s := range steps {
				s.run(w, from, min(from+fused, to))
			}
		}
	case byTexts, byWalks:
		tokens, apart := len(w.texts.IDs), 0
		if steps[0].split == byWalks {
			apart = tokens
		}
		first, last := share(tokens + apart*(len(steps)-1))
		for i, s := range steps {
			if from, to := w.textsBefore(first-i*apart), w.textsBefore(last-i*apart); from < to {
				s.run(w, from, to)
			}
		}
	case byUnits:
		for _, s := range steps {
			if from, to := share(s.units); from < to {
				s.run(w, from, to)
			}
		}
	case byColumns:
		units := 0
		for _, s := range steps {
			units += s.units
		}
		from, to := share(units)
		for _, s := range steps {
			if from < s.units && to > max(from, 0) {
				s.run(w, max(from, 0), min(to, s.units))
			}
			from, to = from-s.units, to-s.units
		}
	}
}
