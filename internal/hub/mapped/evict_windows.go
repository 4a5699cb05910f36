package mapped

import (
	"unsafe"

	"golang.org/x/sys/windows"
)

// evict unlocks pages that are not locked, which reports an error and takes them out of the working set.
func evict(pages []byte) {
	_ = windows.VirtualUnlock(uintptr(unsafe.Pointer(&pages[0])), uintptr(len(pages)))
}
