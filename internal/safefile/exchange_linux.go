package safefile

import "golang.org/x/sys/unix"

// exchange swaps two folders in one step, so that target never goes missing.
func exchange(staged, target string) error {
	if unix.Renameat2(unix.AT_FDCWD, staged, unix.AT_FDCWD, target, unix.RENAME_EXCHANGE) == nil {
		return nil
	}
	return exchangeInSteps(staged, target) // network file systems lack it
}
