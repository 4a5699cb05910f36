//go:build !linux

package safefile

func exchange(staged, target string) error { return exchangeInSteps(staged, target) }
