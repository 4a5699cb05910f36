//go:build unix

package mapped

import "golang.org/x/sys/unix"

func evict(pages []byte) {
	_ = unix.Madvise(pages, unix.MADV_DONTNEED) // only advice
}
