package memory

import (
	"fmt"
	"math"
	"os"
	"strings"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"golang.org/x/sys/unix"
)

// systemRooms leaves out a limit that cannot be read, as in a sandbox without /proc.
func systemRooms(h heap) []room {
	var rooms []room
	if free, ok := procSizes("/proc/meminfo")["MemAvailable"]; ok {
		rooms = append(rooms, room{free, freeSome})
	}
	own := procSizes("/proc/self/status")
	if limit, err := memlimit.FromCgroup(); err == nil {
		// Pages of files count towards the limit too, but the system takes them back.
		rooms = append(rooms, room{int64(min(limit, math.MaxInt64)) - own["RssAnon"], "raise the container's memory limit"})
	}
	for _, r := range []struct {
		resource    int
		usage, flag string
	}{{unix.RLIMIT_AS, "VmSize", "-v"}, {unix.RLIMIT_DATA, "VmData", "-d"}} {
		var limit unix.Rlimit
		if unix.Getrlimit(r.resource, &limit) == nil && limit.Cur < math.MaxInt64 {
			rooms = append(rooms, room{int64(limit.Cur) - own[r.usage] + h.idle, "raise `ulimit " + r.flag + "`"})
		}
	}
	return rooms
}

// procSizes reads the lines of the form "Name: 12 kB", as bytes.
func procSizes(path string) map[string]int64 {
	sizes := map[string]int64{}
	text, _ := os.ReadFile(path)
	for line := range strings.Lines(string(text)) {
		name, value, _ := strings.Cut(line, ":")
		var kilobytes int64
		if _, err := fmt.Sscanf(value, "%d kB", &kilobytes); err == nil {
			sizes[name] = kilobytes << 10
		}
	}
	return sizes
}
