package memory

import (
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

func TestObeysResourceLimits(t *testing.T) {
	for _, c := range []struct {
		resource      int
		usage, remedy string
	}{{unix.RLIMIT_AS, "VmSize", "ulimit -v"}, {unix.RLIMIT_DATA, "VmData", "ulimit -d"}} {
		var before unix.Rlimit
		if err := unix.Getrlimit(c.resource, &before); err != nil {
			t.Fatal(err)
		}
		limit := procSizes("/proc/self/status")[c.usage] - readHeap().idle + 500e6
		if err := unix.Setrlimit(c.resource, &unix.Rlimit{Cur: uint64(limit), Max: before.Max}); err != nil {
			t.Fatal(err)
		}
		fits, tooLarge := Check("it", 100e6), Check("it", 600e6)
		if err := unix.Setrlimit(c.resource, &before); err != nil {
			t.Fatal(err)
		}
		if fits != nil || tooLarge == nil || !strings.Contains(tooLarge.Error(), c.remedy) {
			t.Errorf("%s: got %v and %v", c.remedy, fits, tooLarge)
		}
	}
}
