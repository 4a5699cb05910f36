//go:build linux || darwin || freebsd

package loop

import "golang.org/x/sys/unix"

func freeSpace(dir string) (bytes int64, known bool) {
	var disk unix.Statfs_t
	err := unix.Statfs(dir, &disk)
	return int64(float64(disk.Bavail) * float64(disk.Bsize)), err == nil && disk.Blocks > 0
}
