package kafka

import (
	"sync"
	"sync/atomic"
)

// claim is one spell of owning a partition. Work on its records is dropped once it has ended, as the
// next owner reads them again. So a rebalance never has to wait for the model, however slow that is.
type claim struct {
	ended atomic.Bool
	// end is where the partition ended when it was last read, and next is the first offset not yet written.
	end, next atomic.Int64
	// unread is the first offset not yet polled, or zero before the first poll.
	unread int64
}

func isStale(j *job) bool { return j.claim.ended.Load() }

// claims holds those of the partitions that a worker owns and has read from.
type claims struct {
	mu   sync.Mutex
	held map[int32]*claim
}

// of must be called while rebalances are blocked. A new claim starts at first.
func (c *claims) of(partition int32, first int64) *claim {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.held[partition] == nil {
		c.held[partition] = &claim{}
		c.held[partition].next.Store(first)
	}
	return c.held[partition]
}

func (c *claims) release(partitions []int32) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, partition := range partitions {
		if held := c.held[partition]; held != nil {
			held.ended.Store(true)
			delete(c.held, partition)
		}
	}
}

// lag counts the records that are known to be waiting.
func (c *claims) lag() (records int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, held := range c.held {
		records += max(held.end.Load()-held.next.Load(), 0)
	}
	return records
}
