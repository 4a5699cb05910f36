//go:build !(linux || darwin || freebsd || windows)

package loop

func freeSpace(string) (bytes int64, known bool) { return 0, false }
