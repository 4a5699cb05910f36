package loop

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/gofrs/flock"

	"github.com/tameez/tameez/internal/safefile"
)

// lockFile also marks a folder as a run's, and scratchPrefix tells its caller's files from any of the user's.
const lockFile, scratchPrefix = "tameez.lock", "tameez-scratch-"

// Folder holds the state of one run, and its caller's scratch files.
type Folder struct {
	dir                string
	lock               *flock.Flock
	temporary, resumes bool
	// stage begins the names of its files of state.
	stage string
	// savedBest is the step of the best weights that the saved state goes back to.
	savedBest int
	// reserved is the bytes that the run is yet to write.
	reserved int64
}

// OpenFolder claims dir for a new run or, with resume, for the run that was broken off there.
// It never gives up the work of an earlier run. With no dir, the run cannot be resumed.
func OpenFolder(dir string, resume bool) (f *Folder, err error) {
	f = &Folder{dir: dir, resumes: resume, temporary: dir == ""}
	if resume && (f.temporary || !f.hasState()) {
		return nil, fmt.Errorf("there is no unfinished run in %q to go on with: leave out --resume, or give the --out of that run", dir)
	}
	if f.temporary {
		f.dir, err = os.MkdirTemp("", "tameez-")
	} else {
		err = claim(dir)
	}
	if err != nil {
		return nil, err
	}
	f.lock = flock.New(f.file(lockFile))
	if free, err := f.lock.TryLock(); err != nil {
		return nil, err
	} else if !free {
		return nil, fmt.Errorf("another run is at work in %s: wait for it, or choose another --out", dir)
	}
	if !resume && f.Resumable() {
		return nil, errors.Join(fmt.Errorf("%s holds an unfinished run: go on with it by adding --resume, or remove that folder to start afresh", dir), f.lock.Unlock())
	}
	f.dropScratch()
	return f, nil
}

// OpenFolderAsItIs is OpenFolder for a caller that goes on from any run that was broken off in dir, and says if there is one.
func OpenFolderAsItIs(dir string) (f *Folder, resumes bool, err error) {
	resumes = (&Folder{dir: dir}).hasState()
	f, err = OpenFolder(dir, resumes)
	return f, resumes, err
}

func claim(dir string) error {
	if err := os.MkdirAll(filepath.Dir(dir), 0o777); err != nil {
		return err
	}
	if err := os.Mkdir(dir, 0o700); !errors.Is(err, fs.ErrExist) {
		return err
	}
	entries, err := os.ReadDir(dir)
	if err != nil || len(entries) > 0 && !slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == lockFile }) {
		return fmt.Errorf("the state of the run would go in %s, which is something else: move that, or choose another --out", dir)
	}
	return nil
}

// Path is the place of a caller's file, which lasts until the folder is closed or, after a kill, opened again.
func (f *Folder) Path(name string) string { return f.file(scratchPrefix + name) }

func (f *Folder) file(name string) string { return filepath.Join(f.dir, name) }

// earlierStage marks the files of a run that comes before the main one.
const earlierStage = "earlier-"

// Earlier is the folder for a run that the main one builds on, such as that of its embeddings.
// Its state stays to the end, so that going on need not repeat it. It is closed with f.
func (f *Folder) Earlier() *Folder {
	return &Folder{dir: f.dir, temporary: f.temporary, resumes: f.resumes, stage: earlierStage}
}

func (f *Folder) hasState() bool {
	return slices.ContainsFunc([]string{stateFile, earlierStage + stateFile}, func(name string) bool {
		_, err := os.Stat(f.file(name))
		return err == nil
	})
}

// Resumable reports whether the folder holds steps that were taken, or a state too damaged to tell.
func (f *Folder) Resumable() bool { return f.tookSteps() || f.Earlier().tookSteps() }

func (f *Folder) tookSteps() bool {
	s, rest, err := f.readState()
	if err != nil {
		return !errors.Is(err, fs.ErrNotExist)
	}
	rest.Close()
	return s.Step > 0
}

// Reserve adds to the bytes that the run will write, and refuses them if the disk lacks the room.
func (f *Folder) Reserve(bytes int64) error {
	f.reserved += bytes
	free, known := freeSpace(f.dir)
	entries, _ := os.ReadDir(f.dir)
	for _, entry := range entries { // a resumed run has written some already
		if info, err := entry.Info(); err == nil && isState(entry.Name()) {
			free += info.Size()
		}
	}
	if known && f.reserved > free {
		return fmt.Errorf("the run needs %s of disk in %s, and %s is free: make room, or train on another disk", size(f.reserved), filepath.Dir(f.dir), size(free))
	}
	return nil
}

// Clear gives up the state, once the model is safe.
func (f *Folder) Clear() {
	f.remove(func(name string) bool { return strings.TrimPrefix(name, earlierStage) == stateFile }) // first, as the rest is nothing without them
	f.remove(isState)
}

// Close lets go of the folder, and removes it unless it holds a state or files of the user's.
func (f *Folder) Close() {
	f.dropScratch()
	if !f.hasState() {
		f.Clear()
	}
	_ = f.lock.Unlock()                                     // at worst, it lasts as long as the process
	if entries, _ := os.ReadDir(f.dir); len(entries) == 1 { // whatever is left keeps its mark
		os.Remove(f.file(lockFile))
		os.Remove(f.dir)
	}
}

func isState(name string) bool {
	name = strings.TrimPrefix(name, earlierStage)
	step, isBest := strings.CutPrefix(name, bestPrefix)
	_, err := strconv.ParseUint(step, 10, 64)
	return name == stateFile || isBest && err == nil
}

// dropScratch also removes what safefile was writing when a run was killed.
func (f *Folder) dropScratch() {
	f.remove(func(name string) bool {
		partial, _ := filepath.Match(safefile.Partial, name) // the pattern is well formed
		return strings.HasPrefix(name, scratchPrefix) || partial
	})
}

// remove tidies up, so a failure costs only room.
func (f *Folder) remove(unwanted func(name string) bool) {
	entries, _ := os.ReadDir(f.dir)
	for _, entry := range entries {
		if unwanted(entry.Name()) {
			os.RemoveAll(f.file(entry.Name()))
		}
	}
}
