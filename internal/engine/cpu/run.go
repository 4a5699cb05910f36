package cpu

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/tameez/tameez/internal/engine/tensor"
	"github.com/tameez/tameez/internal/parallel"
)

const (
	// jobTokens is the size of a job: enough tokens to pay for reading the weights, and few
	// enough that their values stay in cache.
	jobTokens = 192
	// recurrentJobTokens is larger, as an LSTM multiplies only one token of each text at a time.
	recurrentJobTokens = 512
	// teamTokens is the least that a team should have to itself. With fewer, threads do better
	// to share one job, and each read only a part of the weights.
	teamTokens = 160
)

// run is one call of Run. It keeps its memory for the next.
type run struct {
	ctx     context.Context
	batch   *tensor.Batch
	out     []float32
	cuts    []int
	claimed atomic.Int64
	teams   []*team
	others  sync.WaitGroup
}

// team is threads that take jobs one after another.
type team struct {
	job     *job
	threads int
	// start is made once, as starting a goroutine on a method would allocate each time.
	start func()
}

// Run fills out with the graph's rows for a batch, on at most threads cores. A text's rows do
// not depend on the other texts or on threads, to the last bit.
func (p *Program) Run(ctx context.Context, batch *tensor.Batch, out []float32, threads int) error {
	if err := p.limits.check(batch); err != nil || len(batch.Ends) == 0 {
		return err
	}
	r, ok := p.runs.Get().(*run)
	if !ok {
		r = &run{}
	}
	threads = parallel.Threads(threads)
	teams := max(min(threads, len(batch.IDs)/teamTokens, len(batch.Ends)), 1)
	r.ctx, r.batch, r.out = ctx, batch, out
	size := recurrentJobTokens
	if p.attends {
		size = jobTokens
	}
	r.cuts = cut(r.cuts[:0], batch, teams, size*(threads/teams))
	r.claimed.Store(0)
	for len(r.teams) < teams {
		r.addTeam(p)
	}
	for i, t := range r.teams[:teams] {
		if t.threads = (threads + i) / teams; i > 0 {
			r.others.Add(1)
			go t.start()
		}
	}
	r.work(r.teams[0])
	r.others.Wait()
	r.ctx, r.batch, r.out = nil, nil, nil
	p.runs.Put(r)
	return ctx.Err()
}

func (r *run) addTeam(p *Program) {
	t := &team{job: newJob(p)}
	t.start = func() {
		r.work(t)
		r.others.Done()
	}
	r.teams = append(r.teams, t)
}

// cut appends the first text of each job, and then the end. Jobs have about size tokens. For several
// teams they shrink toward the end, so that the teams finish together.
func cut(cuts []int, b *tensor.Batch, teams, size int) []int {
	const smallest = 48
	end := 0
	for text := range b.Ends {
		if from, to := b.Span(text); (from+to)/2 >= end {
			left := len(b.IDs) - from
			if cuts, end = append(cuts, text), from+left/((left+size-1)/size); teams > 1 {
				end = min(end, from+max(left/(2*teams), smallest))
			}
		}
	}
	return append(cuts, len(b.Ends))
}

func (r *run) work(t *team) {
	for r.ctx.Err() == nil {
		next := int(r.claimed.Add(1))
		if next >= len(r.cuts) {
			return
		}
		j, first := t.job, r.cuts[next-1]
		j.load(r.batch, first, r.cuts[next])
		j.run(t.threads)
		switch j.out.rows.Kind {
		case tensor.Tokens:
			first, _ = r.batch.Span(first)
		case tensor.Asked:
			first, _ = r.batch.AnswersOf(first)
		}
		for row := range j.count(j.out.rows) {
			copy(r.out[(first+row)*j.out.width:][:j.out.width], j.matrix(j.out).Row(row))
		}
	}
}
