package batch

import (
	"context"
	"slices"
	"time"

	"github.com/tameez/tameez/internal/model"
)

// step is one call of the model.
type step struct {
	comments      []model.Comment
	parts         []part
	size, threads int
	cancel        context.CancelFunc
}

// part is some comments of a job.
type part struct {
	*job
	from, count int
}

// start takes comments up to about a size, and runs them.
func (q *Queue) start(threads, room int) {
	ctx, cancel := context.WithCancel(context.Background())
	s, places := &step{threads: threads, cancel: cancel}, map[*job]int{}
	for s.size < room && len(q.waiting) > 0 {
		j := q.waiting[0]
		q.waiting[0], q.waiting = nil, q.waiting[1:]
		if _, met := places[j]; !met {
			places[j], s.parts = len(s.parts), append(s.parts, part{job: j, from: j.taken})
		}
		next := size(&j.comments[j.taken])
		s.parts[places[j]].count++
		if j.taken, j.left, s.size = j.taken+1, j.left-next, s.size+next; j.taken < len(j.comments) {
			q.waiting = append(q.waiting, j)
		}
	}
	for _, p := range s.parts {
		s.comments = append(s.comments, p.comments[p.from:][:p.count]...)
	}
	q.running, q.expected = append(q.running, s), 0
	go q.run(ctx, s)
}

func (q *Queue) run(ctx context.Context, s *step) {
	defer s.cancel()
	began := time.Now()
	scores, together := q.Score(ctx, s.comments, s.threads)
	rows, errs := make([]model.Matrix, len(s.parts)), make([]error, len(s.parts))
	from := 0
	for i, p := range s.parts {
		switch errs[i] = together; {
		case together == nil:
			rows[i] = scores.Range(from, from+p.count)
		case len(s.parts) > 1 && ctx.Err() == nil: // one caller's comment must not fail another's
			rows[i], errs[i] = q.Score(ctx, s.comments[from:from+p.count], s.threads)
		}
		from += p.count
	}

	q.mu.Lock()
	defer q.mu.Unlock()
	q.running = slices.DeleteFunc(q.running, func(other *step) bool { return other == s })
	answered := 0
	for i, p := range s.parts {
		if p.ended {
			continue
		}
		if errs[i] == nil {
			p.keep(rows[i])
		}
		if errs[i] != nil || p.scored == len(p.comments) {
			q.end(p.job, errs[i])
			answered++
		}
	}
	q.regather(answered, time.Since(began))
	q.dispatch()
}

// keep puts a part's rows in their place, as steps may end in any order.
func (p part) keep(rows model.Matrix) {
	if p.scored == 0 {
		p.scores = model.NewMatrix(len(p.comments), rows.Columns)
	}
	copy(p.scores.Data[p.from*rows.Columns:], rows.Data)
	p.scored += p.count
}
