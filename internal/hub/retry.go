package hub

import (
	"context"
	"errors"
	"fmt"
	"time"
)

const (
	maxFailures    = 4 // in a row, without a byte gained
	maxWaitSeconds = 30
)

// firstPause doubles with each failure. Tests shorten it.
var firstPause = 500 * time.Millisecond

// transient is a failure that another try may not meet.
type transient struct {
	cause, remedy string
	seconds       int  // that the server asks us to wait
	hasGained     bool // the download got further than ever before
}

func (t *transient) Error() string { return t.cause + "; " + t.remedy }

// retry calls try until it succeeds, fails for good, or keeps failing without getting anywhere.
func (c *client) retry(ctx context.Context, try func() error) error {
	for failures := 0; ; {
		err := try()
		if err != nil && ctx.Err() != nil {
			return ctx.Err()
		}
		failure, ok := errors.AsType[*transient](err)
		if !ok {
			return err
		}
		if failure.hasGained {
			failures = 0
		}
		pause := max(firstPause<<failures, time.Duration(min(failure.seconds, maxWaitSeconds))*time.Second)
		if failures++; failures == maxFailures {
			return err
		}
		if failures == 1 {
			c.note(fmt.Sprintf("%s: %s; trying again", c.id, failure.cause))
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pause):
		}
	}
}
