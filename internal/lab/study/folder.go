package study

import (
	"bytes"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"

	"github.com/tameez/tameez/internal/safefile"
)

const (
	// stateFolder holds what a second run need not repeat.
	stateFolder = ".state"
	// outputsFile marks a folder as a study's, and lists the files that it wrote, which are the only ones that it replaces.
	outputsFile  = ".study"
	modelsFolder = "models"
)

// folder is a study's.
type folder struct {
	dir     string
	lock    *flock.Flock
	outputs []string
}

// CheckFolder reports why a study must not be written to dir, before any rows are read.
func CheckFolder(dir string, inputs []string) error {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return safefile.CheckWritable(dir)
	} else if err != nil {
		return fmt.Errorf("a study needs a folder: %w", err)
	}
	entries = slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return e.Name() == ".DS_Store" || e.Name() == "Thumbs.db" })
	if len(entries) > 0 && !slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == outputsFile || e.Name() == stateFolder }) {
		return fmt.Errorf("%s is neither empty nor an earlier study, so it is left alone: choose another folder", dir)
	}
	f := &folder{dir: dir}
	f.readOutputs()
	for _, input := range inputs {
		if slices.ContainsFunc(f.outputs, func(name string) bool { return sameFile(input, f.path(name)) }) || isInside(input, f.path(modelsFolder)) {
			return fmt.Errorf("%s is part of the study in %s, which this run may replace: copy it elsewhere, or choose another folder", input, dir)
		}
	}
	return nil
}

func isInside(path, dir string) bool {
	path, err := filepath.EvalSymlinks(path)
	if err == nil {
		path, err = filepath.Abs(path)
	}
	for ; err == nil && path != filepath.Dir(path); path = filepath.Dir(path) {
		if sameFile(path, dir) {
			return true
		}
	}
	return false
}

func (f *folder) readOutputs() {
	list, _ := os.ReadFile(f.path(outputsFile)) // a new study has none
	f.outputs = slices.DeleteFunc(strings.Fields(string(list)), func(name string) bool { return !filepath.IsLocal(name) })
}

func sameFile(a, b string) bool {
	one, err := os.Stat(a)
	other, otherErr := os.Stat(b)
	return err == nil && otherErr == nil && os.SameFile(one, other)
}

// openFolder takes dir for one run, and removes what a killed one was writing.
func openFolder(dir string) (*folder, error) {
	f := &folder{dir: dir}
	if err := os.MkdirAll(f.path(stateFolder), 0o777); err != nil {
		return nil, err
	}
	f.lock = flock.New(f.path(stateFolder, "lock"))
	if free, err := f.lock.TryLock(); err != nil {
		return nil, err
	} else if !free {
		return nil, fmt.Errorf("another study is at work in %s: wait for it, or choose another --out", dir)
	}
	f.readOutputs()
	for _, pattern := range []string{safefile.Partial, "*/" + safefile.Partial, "*/*/" + safefile.Partial} {
		killed, _ := fs.Glob(os.DirFS(dir), pattern) // the pattern is well formed
		for _, name := range killed {
			os.RemoveAll(f.path(name))
		}
	}
	return f, f.claim()
}

// clearOutputs removes those of an earlier run, which might pass for this one's.
func (f *folder) clearOutputs() {
	for _, name := range f.outputs {
		os.Remove(f.path(name))
		os.Remove(filepath.Dir(f.path(name))) // if that leaves it empty
	}
	f.outputs = nil
}

func (f *folder) close() { _ = f.lock.Unlock() } // at worst, it lasts as long as the process

func (f *folder) path(names ...string) string {
	return filepath.Join(f.dir, filepath.FromSlash(strings.Join(names, "/")))
}

// claim lists names as the study's own, unless a file of the user's has one of them.
func (f *folder) claim(names ...string) error {
	for _, name := range names {
		if _, err := os.Lstat(f.path(name)); err == nil && !slices.Contains(f.outputs, name) {
			return fmt.Errorf("%s was not written by the study, which would replace it: move it, and repeat the command", f.path(name))
		}
	}
	f.outputs = append(f.outputs, names...)
	return f.write(outputsFile, func(w io.Writer) error {
		_, err := io.WriteString(w, strings.Join(f.outputs, "\n"))
		return err
	})
}

// write makes a file that has been claimed, whole or not at all.
func (f *folder) write(name string, fill func(io.Writer) error) error {
	if err := os.MkdirAll(filepath.Dir(f.path(name)), 0o777); err != nil {
		return err
	}
	file, err := safefile.Create(f.path(name))
	if err != nil {
		return err
	}
	defer file.Discard()
	if err := fill(file); err != nil {
		return err
	}
	return file.Commit()
}

// remember keeps a value for a later run.
func remember[T any](f *folder, key string, value T) error {
	return f.write(stateFolder+"/"+key, func(w io.Writer) error {
		var data bytes.Buffer
		if err := gob.NewEncoder(&data).Encode(value); err != nil {
			return err
		}
		_, err := io.Copy(w, io.MultiReader(strings.NewReader(checksum(data.Bytes())), &data))
		return err
	})
}

// recall takes a value that is missing or damaged for one that is yet to be worked out.
func recall[T any](f *folder, key string) (value T, found bool) {
	data, err := os.ReadFile(f.path(stateFolder, key))
	if err != nil || len(data) < checksumLength || string(data[:checksumLength]) != checksum(data[checksumLength:]) {
		return value, false
	}
	err = gob.NewDecoder(bytes.NewReader(data[checksumLength:])).Decode(&value)
	return value, err == nil
}
