//go:build unix

package main

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"syscall"
	"time"

	"github.com/tameez/tameez/internal/text/tokenize"
	"github.com/tameez/tameez/internal/text/tokenize/reference"
)

type figures struct{ loadSeconds, heldBytes, passSeconds float64 }

// passes is as many as the peer gets.
const passes = 2

// measure gives the least CPU time to load a tokenizer into fresh memory, and to run it once over the texts.
func measure(folder string, texts []string) (figures, error) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	best := figures{loadSeconds: math.Inf(1), passSeconds: math.Inf(1)}
	for range passes {
		before, start := liveBytes(), cpuSeconds()
		t, err := tokenize.Load(os.DirFS(folder))
		if err != nil {
			return best, err
		}
		best.loadSeconds = min(best.loadSeconds, cpuSeconds()-start)
		best.heldBytes = liveBytes() - before

		var tokens []tokenize.Token
		start = cpuSeconds()
		for _, text := range texts {
			tokens = t.Append(tokens[:0], text)
		}
		best.passSeconds = min(best.passSeconds, cpuSeconds()-start)
	}
	return best, nil
}

// liveBytes also empties every sync.Pool, which takes two collections.
func liveBytes() float64 {
	runtime.GC()
	debug.FreeOSMemory()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}

func cpuSeconds() float64 {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // fails only on bad arguments
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano()).Seconds()
}

func timePeer(python, folder, textsPath string) (version string, seconds float64, err error) {
	output, err := reference.Python(python, "bench/peers/tokens.py", filepath.Join(folder, "peer.json"), textsPath).Output()
	if err == nil {
		_, err = fmt.Sscan(string(output), &version, &seconds)
	}
	return version, seconds, err
}
