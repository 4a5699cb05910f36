package kernel

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// askForLargePages saves most of the page faults of packing, and of the address translation
// in streaming weights. It is only advice, so a refusal is no error.
func askForLargePages(words []float32) {
	const page = 2 << 20
	bytes := view[byte](words)
	if skip := int(-uintptr(unsafe.Pointer(&bytes[0])) % page); skip+page <= len(bytes) {
		_ = unix.Madvise(bytes[skip:][:(len(bytes)-skip)/page*page], unix.MADV_HUGEPAGE)
	}
}
