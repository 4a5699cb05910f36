package transformer

import (
	"sync"
	"sync/atomic"

	"github.com/tameez/tameez/internal/engine/nf4"
	"github.com/tameez/tameez/internal/engine/tensor"
)

// quantised is a matrix in NF4. It is made at its first use, so that planning costs no memory.
type quantised struct {
	source tensor.Values
	size   int
	// keep is for training, which reads it at every step. Scoring reads it once.
	keep bool

	making sync.Mutex
	made   atomic.Pointer[nf4.Weights]
}

func (q *quantised) values() *nf4.Weights {
	if made := q.made.Load(); made != nil {
		return made
	}
	q.making.Lock()
	defer q.making.Unlock()
	made := q.made.Load()
	if made == nil {
		made = nf4.Quantise(q.source, q.size)
		q.made.Store(made)
		q.source.Evict()
	}
	return made
}

func (q *quantised) Read(dst []float32, from int) { q.values().Read(dst, from) }

func (q *quantised) Bytes() int { return nf4.Bytes(q.size) }

// Evict is also when a back end lets all its threads at the weights, so one that is kept is made now.
func (q *quantised) Evict() {
	if q.keep {
		q.values()
	} else {
		q.made.Store(nil)
	}
}
