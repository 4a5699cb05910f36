package memory

import (
	"regexp"
	"runtime"
	"runtime/debug"
	"testing"
)

func limitTo(t *testing.T, bytes int64) {
	before := debug.SetMemoryLimit(bytes)
	t.Cleanup(func() { debug.SetMemoryLimit(before) })
}

func TestRefusesMoreThanAnyMachineHas(t *testing.T) {
	if err := Check("a tiny model", 1<<20); err != nil {
		t.Error(err)
	}
	want := regexp.MustCompile(`^a huge model needs 1000000\.00 GB of memory, and [0-9.]+ [GM]B is available; .+, or use a smaller model$`)
	if err := Check("a huge model", 1e15); err == nil || !want.MatchString(err.Error()) {
		t.Errorf("got %v", err)
	}
}

func TestLiveMemoryCountsTowardsGOMEMLIMITAndGarbageDoesNot(t *testing.T) {
	limitTo(t, 200e6)
	live := make([]byte, 120e6)
	if err := Check("it", 100e6); err == nil || !regexp.MustCompile("100.0 MB .* raise GOMEMLIMIT").MatchString(err.Error()) {
		t.Errorf("got %v", err)
	}
	runtime.KeepAlive(live)
	if err := Check("it", 100e6); err != nil {
		t.Error(err)
	}
}

func TestAvailableIsNeverNegative(t *testing.T) {
	limitTo(t, 1)
	if got := Available(); got != 0 {
		t.Errorf("got %d", got)
	}
}
