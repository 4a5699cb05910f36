package catalog

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/tameez/tameez/internal/hub/safetensors"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/safefile"
)

// Save writes the model's folder. It replaces only an empty folder or another model.
func (m *Model) Save(dir string) error {
	if err := CheckTarget(dir); err != nil {
		return err
	}
	files, err := m.Files()
	if err != nil {
		return err
	}
	return safefile.WriteFolder(dir, files)
}

// Files gives the contents of the model's folder.
func (m *Model) Files() (model.Files, error) {
	var seen safetensors.File
	safetensors.Put(&seen, seenTensor, m.Seen, len(m.Seen))
	files := m.predictor.Files()
	files[seenFile], files[lexiconFile] = seen.Bytes(), m.lexicon.Bytes()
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
func CheckTarget(dir string) error {
	info, err := os.Stat(dir)
	switch {
	case dir == "":
		return errors.New("the model folder needs a name")
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case !info.IsDir():
		return fmt.Errorf("%s is a file, and a model is a folder: choose another name", dir)
	}
	if here, err := os.Stat("."); err == nil && os.SameFile(here, info) {
		return fmt.Errorf("%s is the current folder, which a model cannot replace: choose a new folder", dir)
	}
	folder := os.DirFS(dir)
	manifest, manifestErr := readManifest(folder)
	return fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return fmt.Errorf("%s: %w", dir, err)
		case entry.IsDir() || slices.Contains([]string{".DS_Store", "Thumbs.db"}, entry.Name()):
			return nil
		case manifestErr != nil:
			return fmt.Errorf("%s is neither empty nor a sound model, so it is left alone: choose another folder", dir)
		case name != manifestFile && name != cardFile && manifest.Checksums[name] == "":
			return fmt.Errorf("%s holds %s, which is no part of the model and would be lost: move it, or choose another folder", dir, name)
		}
		return nil
	})
}
