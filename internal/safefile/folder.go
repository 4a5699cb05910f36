package safefile

import (
	"os"
	"path/filepath"
)

// WriteFolder makes path a folder of exactly these files, named with slashes.
// Whatever was there stays until the new folder is complete.
func WriteFolder(path string, files map[string][]byte) error {
	return explain(path, BuildFolder(path, files, func(string) error { return nil }))
}

// BuildFolder is WriteFolder with a last step, which may add to the folder before it takes its place.
func BuildFolder(path string, files map[string][]byte, complete func(staged string) error) error {
	target := resolve(path)
	staged := beside(target)
	defer os.RemoveAll(staged)
	if err := os.MkdirAll(staged, 0o777); err != nil {
		return err
	}
	old, err := os.Stat(target)
	exists := err == nil
	if exists {
		if err := os.Chmod(staged, old.Mode().Perm()|0o700); err != nil {
			return err
		}
	}
	for name, data := range files {
		if err := writeFile(filepath.Join(staged, filepath.FromSlash(name)), data); err != nil {
			return err
		}
	}
	if err := complete(staged); err != nil {
		return err
	}
	if exists {
		return exchange(staged, target)
	}
	return os.Rename(staged, target)
}

// CheckWritable reports why WriteFolder could not begin, so that long work need not be lost.
func CheckWritable(path string) error {
	nearest := resolve(path)
	for { // WriteFolder makes the folders above that are missing
		parent := filepath.Dir(nearest)
		if _, err := os.Stat(parent); err == nil || parent == nearest {
			break
		}
		nearest = parent
	}
	probe := beside(nearest)
	if err := os.Mkdir(probe, 0o700); err != nil {
		return explain(path, err)
	}
	return os.Remove(probe)
}

func writeFile(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	if _, err := file.Write(data); err != nil {
		file.Close()
		return err
	}
	return finish(file)
}

// exchangeInSteps is for systems that cannot swap two folders at once.
func exchangeInSteps(staged, target string) error {
	aside := beside(target)
	if err := os.Rename(target, aside); err != nil {
		return err
	}
	if err := os.Rename(staged, target); err != nil {
		_ = os.Rename(aside, target) // the first failure is the one to report
		return err
	}
	return os.Rename(aside, staged)
}
