// Package memory tells how much more memory the process can get, so that a job that
// cannot fit is refused at its start rather than killed on the way.
package memory

import (
	"cmp"
	"fmt"
	"math"
	"runtime/debug"
	"runtime/metrics"
	"slices"
)

// room is what one limit leaves.
type room struct {
	bytes  int64
	remedy string
}

const freeSome = "close other programs or use a machine with more memory"

// Available returns the bytes that the tightest limit leaves.
func Available() int64 { return tightest().bytes }

// Check returns an error if need bytes are more than is available. The error starts with what.
func Check(what string, need int64) error {
	if need <= Available() {
		return nil
	}
	debug.FreeOSMemory() // garbage, such as a model that was replaced, counts as used until now
	if left := tightest(); need > left.bytes {
		return fmt.Errorf("%s needs %s of memory, and %s is available; %s, or use a smaller model", what, size(need), size(left.bytes), left.remedy)
	}
	return nil
}

func tightest() room {
	heap := readHeap()
	rooms := systemRooms(heap)
	if limit := debug.SetMemoryLimit(-1); limit < math.MaxInt64 {
		rooms = append(rooms, room{limit - heap.used, "raise GOMEMLIMIT"})
	}
	rooms = append(rooms, room{bytes: math.MaxInt64}) // for a system that tells us nothing
	least := slices.MinFunc(rooms, func(a, b room) int { return cmp.Compare(a.bytes, b.bytes) })
	least.bytes = max(least.bytes, 0)
	return least
}

// heap is the Go runtime's share of the address space.
type heap struct {
	used int64
	idle int64 // mapped, and ready to be used again
}

func readHeap() heap {
	samples := []metrics.Sample{
		{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/free:bytes"}, {Name: "/memory/classes/heap/released:bytes"},
	}
	metrics.Read(samples)
	idle := samples[1].Value.Uint64() + samples[2].Value.Uint64()
	return heap{used: int64(samples[0].Value.Uint64() - idle), idle: int64(idle)}
}

func size(bytes int64) string {
	if bytes >= 1e9 {
		return fmt.Sprintf("%.2f GB", float64(bytes)/1e9)
	}
	return fmt.Sprintf("%.1f MB", float64(bytes)/1e6)
}
