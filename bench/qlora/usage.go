//go:build linux

package main

import (
	"fmt"
	"syscall"
	"time"
)

// usage is what the process has taken up to a moment.
type usage struct {
	wall      time.Time
	processor time.Duration
	peakBytes int64
}

func now() usage {
	var u syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &u) // fails only for wrong arguments
	return usage{time.Now(), time.Duration(u.Utime.Nano() + u.Stime.Nano()), u.Maxrss << 10}
}

func (u usage) since() string {
	end := now()
	return fmt.Sprintf("%.1f s, %.1f s of processor time, peak resident memory %.2f GB",
		end.wall.Sub(u.wall).Seconds(), (end.processor - u.processor).Seconds(), float64(end.peakBytes)/gigabyte)
}
