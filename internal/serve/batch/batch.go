// Package batch joins the comments of many callers into calls of one costly model.
package batch

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/tameez/tameez/internal/model"
)

// stepTime is long enough to keep the cores full, and short enough for a newcomer to wait out.
const stepTime = 100 * time.Millisecond

// laneSize is the bytes of text that a thread needs to work well by itself. Steps side by side then
// do better than one on all the threads, which wait for each other at its start and at its end.
const laneSize = 640

// ErrFull refuses work that others would keep waiting too long.
var ErrFull = errors.New("the model has too much work waiting")

// Queue runs a model in steps. A step starts as soon as there is work and a free thread, and takes
// a comment from each caller in turn. An idle queue holds no goroutine, and needs no closing.
type Queue struct {
	// Score gives a row for each comment. Its calls together never have more than Threads, which is 1 or more.
	Score   func(ctx context.Context, comments []model.Comment, threads int) (model.Matrix, error)
	Threads int
	Cost    func() model.Cost
	// Patience is the longest that a caller is expected to wait for the work of others.
	Patience time.Duration

	mu sync.Mutex
	// waiting holds the jobs with comments that no step has taken, next in turn first.
	waiting []*job
	running []*step
	// While pause runs, no step starts until so many jobs as are expected are waiting.
	pause    *time.Timer
	expected int
}

// job is one caller's comments. The queue's lock guards it until done is closed.
type job struct {
	comments []model.Comment
	// taken and scored count comments, and left is the size of those not taken.
	taken, scored, left int
	scores              model.Matrix
	err                 error
	ended               bool
	done                chan struct{}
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
	if time.Duration(ahead/max(len(q.running), 1))*time.Duration(q.Cost()) > q.Patience {
		return ErrFull
	}
	q.waiting = append(q.waiting, j)
	q.dispatch()
	return nil
}

// dispatch starts as many steps as there are threads and work for.
func (q *Queue) dispatch() {
	for len(q.waiting) > 0 {
		free, queued, taken := q.Threads, 0, 0
		for _, s := range q.running {
			free, taken = free-s.threads, taken+s.size
		}
		if free == 0 {
			return
		}
		for _, j := range q.waiting {
			queued += j.left
		}
		full := int(stepTime/time.Duration(max(q.Cost(), 1))) + 1
		if len(q.waiting) < q.expected && queued < full {
			return
		}
		lanes := min(max((queued+taken)/laneSize, 1), q.Threads)
		threads, room := max(q.Threads/lanes, 1), (queued+taken)/lanes
		if free < 2*threads {
			threads, room = free, queued
		}
		q.start(threads, min(room, full))
	}
}

// regather gives the callers that a step has answered a moment to come back, unless there was only one.
// Otherwise the first of them would start a step alone, and steps would stay half as large as they could be.
func (q *Queue) regather(answered int, took time.Duration) {
	const shareOfAStep = 8
	if q.pause != nil {
		q.pause.Stop()
	}
	if q.expected = len(q.waiting) + answered; q.expected <= 1 {
		return
	}
	q.pause = time.AfterFunc(min(took, stepTime)/shareOfAStep, func() {
		q.mu.Lock()
		defer q.mu.Unlock()
		q.expected = 0
		q.dispatch()
	})
}

// end lets a job's caller go, and stops any step that nobody wants any more.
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
	for _, s := range q.running {
		if !slices.ContainsFunc(s.parts, func(p part) bool { return !p.ended }) {
			s.cancel()
		}
	}
}
