//go:build !linux

package memory

import "github.com/KimMachineGun/automemlimit/memlimit"

// systemRooms counts all physical memory, as these systems make room by compressing and swapping.
func systemRooms(h heap) []room {
	total, err := memlimit.FromSystem()
	if err != nil {
		return nil
	}
	return []room{{int64(total) - h.used, freeSome}}
}
