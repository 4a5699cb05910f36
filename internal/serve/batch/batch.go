// Package batch joins the comments of many callers into calls of one costly model.
package batch

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/tameez/tameez/internal/model"
)

// stepTime is long enough to keep the cores full, and short enough for a newcomer to wait out.
const stepTime = 100 * time.Millisecond

// ErrFull refuses work that others would keep waiting too long.
var ErrFull = errors.New("the model has too much work waiting")

// Queue runs a model one step at a time. A step starts as soon as there is work, and takes
// a comment from each caller in turn. An idle queue holds no goroutine, and needs no closing.
type Queue struct {
	// Score gives a row for each comment. It is called by one goroutine at a time.
	Score func(ctx context.Context, comments []model.Comment) (model.Matrix, error)
	Cost  func() model.Cost
	// Patience is the longest that a caller is expected to wait for the work of others.
	Patience time.Duration

	mu sync.Mutex
	// waiting holds the jobs with comments that no step has taken, next in turn first.
	waiting []*job
	working bool
	// current is the running step, or nil.
	current *step
}

// job is one caller's comments. The queue's lock guards it until done is closed.
type job struct {
	comments []model.Comment
	// taken counts the comments given to steps, and left is the size of the others.
	taken, left int
	scores      model.Matrix
	err         error
	ended       bool
	done        chan struct{}
}

type step struct {
	comments []model.Comment
	parts    []part
	cancel   context.CancelFunc
}

// part is the next comments of a job.
type part struct {
	*job
	count int
}

// size is in the bytes that a Cost is of.
func size(c *model.Comment) int { return len(c.Text) + len(c.Context) + 8 }

// Do scores the comments. When ctx ends it returns at once, and their work is dropped.
func (q *Queue) Do(ctx context.Context, comments []model.Comment) (model.Matrix, error) {
	if len(comments) == 0 {
		return model.Matrix{}, nil
	}
	j := &job{comments: comments, done: make(chan struct{})}
	for i := range comments {
		j.left += size(&comments[i])
	}
	if err := q.admit(j); err != nil {
		return model.Matrix{}, err
	}
	select {
	case <-j.done:
	case <-ctx.Done():
		q.mu.Lock()
		defer q.mu.Unlock()
		q.end(j, ctx.Err())
	}
	return j.scores, j.err
}

// Waiting counts the callers that have comments which no step has taken.
func (q *Queue) Waiting() int {
	q.mu.Lock()
	defer q.mu.Unlock()
	return len(q.waiting)
}

func (q *Queue) admit(j *job) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	ahead := 0
	for _, other := range q.waiting { // each gets as many turns as the newcomer, so a large one keeps no small one out
		ahead += other.left * min(len(j.comments), len(other.comments)-other.taken) / (len(other.comments) - other.taken)
	}
	if time.Duration(ahead)*time.Duration(q.Cost()) > q.Patience {
		return ErrFull
	}
	if q.waiting = append(q.waiting, j); !q.working {
		q.working = true
		go q.work()
	}
	return nil
}

func (q *Queue) work() {
	for {
		// Callers that are ready to run go first. On busy cores a step would otherwise start before they could join it.
		for range 3 {
			runtime.Gosched()
		}
		ctx, cancel := context.WithCancel(context.Background())
		s := q.next(cancel)
		if s != nil {
			q.run(ctx, s)
		}
		if cancel(); s == nil {
			return
		}
	}
}

// next makes up a step, or gives nil and leaves the queue idle.
func (q *Queue) next(cancel context.CancelFunc) *step {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.working = len(q.waiting) > 0; !q.working {
		return nil
	}
	s, counts := &step{cancel: cancel}, map[*job]int{}
	for room := int(stepTime/time.Duration(max(q.Cost(), 1))) + 1; room > 0 && len(q.waiting) > 0; {
		j := q.waiting[0]
		if q.waiting[0], q.waiting = nil, q.waiting[1:]; counts[j] == 0 {
			s.parts = append(s.parts, part{job: j})
		}
		next := size(&j.comments[j.taken])
		counts[j]++
		if j.taken, j.left, room = j.taken+1, j.left-next, room-next; j.taken < len(j.comments) {
			q.waiting = append(q.waiting, j)
		}
	}
	for i, p := range s.parts {
		s.parts[i].count = counts[p.job]
		s.comments = append(s.comments, p.comments[p.taken-counts[p.job]:p.taken]...)
	}
	q.current = s
	return s
}

func (q *Queue) run(ctx context.Context, s *step) {
	scores, together := q.Score(ctx, s.comments)
	rows, errs := make([]model.Matrix, len(s.parts)), make([]error, len(s.parts))
	from := 0
	for i, p := range s.parts {
		switch errs[i] = together; {
		case together == nil:
			rows[i] = scores.Range(from, from+p.count)
		case len(s.parts) > 1 && ctx.Err() == nil: // one caller's comment must not fail another's
			rows[i], errs[i] = q.Score(ctx, s.comments[from:from+p.count])
		}
		from += p.count
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	q.current = nil
	for i, p := range s.parts {
		if p.ended {
			continue
		}
		p.scores = model.Matrix{Columns: rows[i].Columns, Data: append(p.scores.Data, rows[i].Data...)}
		if errs[i] != nil || p.taken == len(p.comments) {
			q.end(p.job, errs[i])
		}
	}
}

// end lets a job's caller go, and stops the running step if nobody wants it any more.
func (q *Queue) end(j *job, err error) {
	if j.ended {
		return
	}
	j.ended, j.err = true, err
	close(j.done)
	if err == nil {
		return
	}
	q.waiting = slices.DeleteFunc(q.waiting, func(other *job) bool { return other == j })
	if q.current != nil && !slices.ContainsFunc(q.current.parts, func(p part) bool { return !p.ended }) {
		q.current.cancel()
	}
}
