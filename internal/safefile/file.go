// Package safefile writes files and folders that appear whole or not at all.
package safefile

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// File is written beside its target, and takes the target's place on Commit.
type File struct {
	file   *os.File
	name   string
	target string // empty for a device or a pipe, which is written in place
}

// Create starts a file. The caller must call Discard, which does nothing after Commit.
func Create(path string) (*File, error) {
	info, err := os.Stat(path)
	exists := err == nil
	f := &File{name: path}
	if exists && !info.Mode().IsRegular() {
		f.file, err = os.OpenFile(path, os.O_WRONLY, 0)
		return f, f.explain(err)
	}
	f.target = resolve(path)
	if f.file, err = os.OpenFile(beside(f.target), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666); err == nil && exists {
		if err = f.file.Chmod(info.Mode().Perm()); err != nil { // a private file stays private
			f.Discard()
		}
	}
	return f, f.explain(err)
}

func (f *File) Write(data []byte) (int, error) {
	n, err := f.file.Write(data)
	return n, f.explain(err)
}

// Commit puts the file in place.
func (f *File) Commit() error {
	if f.target == "" {
		return f.explain(f.file.Close())
	}
	err := finish(f.file)
	if err == nil {
		err = os.Rename(f.file.Name(), f.target)
	}
	return f.explain(err)
}

// Discard removes what was written, unless it was committed.
func (f *File) Discard() {
	f.file.Close()
	if f.target != "" {
		os.Remove(f.file.Name())
	}
}

func (f *File) explain(err error) error { return explain(f.name, err) }

// explain names the target rather than its stand-in.
func explain(target string, err error) error {
	if err == nil {
		return nil
	}
	if cause := errors.Unwrap(err); cause != nil {
		err = cause
	}
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("cannot write %s: its folder does not exist", target)
	}
	return fmt.Errorf("cannot write %s: %w", target, err)
}

func finish(file *os.File) error {
	err := file.Sync()
	if closeErr := file.Close(); err == nil {
		err = closeErr
	}
	return err
}

// resolve follows links, so that what a link points to is replaced and not the link.
func resolve(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return filepath.Clean(path)
}

// Partial matches the names of files and folders that are being written, or were when a process was killed.
const Partial = ".tameez-*.partial"

// beside gives an unused hidden name on the same file system as path.
func beside(path string) string {
	return filepath.Join(filepath.Dir(path), strings.Replace(Partial, "*", rand.Text()[:10], 1))
}
