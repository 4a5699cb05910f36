package catalog

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/tameez/tameez/internal/hub/safetensors"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/safefile"
)

// Save writes the model's folder. It replaces only an empty folder or another model.
func (m *Model) Save(dir string) error {
	if err := CheckTarget(dir); err != nil {
		return err
	}
	defer runtime.KeepAlive(m)
	files, err := m.Files()
	if err != nil {
		return err
	}
	return safefile.WriteFolder(dir, files)
}

// Files gives the contents of the model's folder. Some may be mapped, and last only while m is reachable.
func (m *Model) Files() (model.Files, error) {
	var seen safetensors.File
	safetensors.Put(&seen, seenTensor, m.Seen, len(m.Seen))
	files := m.predictor.Files()
	files[seenFile], files[lexiconFile] = seen.Bytes(), m.lexicon.Bytes()
	m.saveMeta(files)
	var err error
	if files[historyFile], err = json.MarshalIndent(m.History, "", "  "); err != nil {
		return nil, err
	}

	manifest := m.Manifest
	manifest.Checksums = map[string]string{}
	for name, data := range files {
		manifest.Checksums[name] = checksum(data)
	}
	if files[manifestFile], err = json.MarshalIndent(manifest, "", "  "); err != nil {
		return nil, err
	}
	files[manifestFile] = append(files[manifestFile], '\n')
	files[cardFile], err = m.card()
	return files, err
}

// CheckTarget reports why a model must not be saved as dir, so that a run can fail before it starts.
func CheckTarget(dir string) error { return checkTarget(dir, "a sound model", readManifest) }

// checkTarget lets only a folder of one kind be replaced, whose files read lists.
func checkTarget[M interface{ owns(file string) bool }](dir, kind string, read func(fs.FS) (M, error)) error {
	info, err := os.Stat(dir)
	switch {
	case dir == "":
		return errors.New("the model folder needs a name")
	case err != nil:
		return safefile.CheckWritable(dir)
	case !info.IsDir():
		return fmt.Errorf("%s is a file, and a model is a folder: choose another name", dir)
	}
	if here, err := os.Stat("."); err == nil && os.SameFile(here, info) {
		return fmt.Errorf("%s is the current folder, which a model cannot replace: choose a new folder", dir)
	}
	folder := os.DirFS(dir)
	manifest, manifestErr := read(folder)
	err = fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return fmt.Errorf("%s: %w", dir, err)
		case name == "." || slices.Contains([]string{".DS_Store", "Thumbs.db"}, entry.Name()):
			return nil
		case manifestErr != nil:
			return fmt.Errorf("%s is neither empty nor %s, so it is left alone: choose another folder", dir, kind)
		case !entry.IsDir() && !manifest.owns(name):
			return fmt.Errorf("%s holds %s, which is no part of the model and would be lost: move it, or choose another folder", dir, name)
		}
		return nil
	})
	if err != nil {
		return err
	}
	return safefile.CheckWritable(dir)
}

// Stamp is the checksum of a model folder's manifest, and so of all its files. It is empty for any other folder.
func Stamp(dir string) string {
	sum, _ := checksumOfFile(os.DirFS(dir), manifestFile)
	return sum
}

// IsModelFile reports whether path is one of the files of a sound model's folder.
func IsModelFile(path string) bool {
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		return false
	}
	dir, name := filepath.Dir(target), filepath.Base(target)
	for _, inner := range []string{checkpointFolder, baseFolder} {
		if outer, found := strings.CutSuffix(string(filepath.Separator)+dir, filepath.FromSlash("/"+strings.TrimSuffix(inner, "/"))); found {
			dir, name = filepath.Clean(strings.TrimPrefix(outer, string(filepath.Separator))), inner+name
		}
	}
	manifest, err := readManifest(os.DirFS(dir))
	return err == nil && manifest.owns(name)
}

func (m Manifest) owns(file string) bool {
	return file == manifestFile || file == cardFile || m.Checksums[file] != ""
}
