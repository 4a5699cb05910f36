package catalog

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/tameez/tameez/internal/hub/safetensors"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/text/lexicon"
)

// formatVersion rises with any change that would alter a saved model's scores: to the
// folder, the text steps, the sound key or the feature keys.
const formatVersion = 1

// The files of a model folder.
const (
	manifestFile = "model.json"
	weightsFile  = "weights.safetensors"
	lexiconFile  = "lexicon.txt"
	historyFile  = "history.json"
	seenFile     = "seen.safetensors"
	cardFile     = "README.md"

	seenTensor = "fingerprints"
)

func checksum(data []byte) string { return fmt.Sprintf("xxh3:%016x", xxh3.Hash(data)) }

// Load opens a model folder.
func Load(dir string) (*Model, error) {
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return nil, fmt.Errorf("%s is not a folder: give the folder that \"tameez train --out\" wrote", dir)
	}
	m, err := LoadFS(os.DirFS(dir))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", dir, err)
	}
	return m, nil
}

// LoadFS opens the model folder at the root of folder. Anything amiss is an error.
func LoadFS(folder fs.FS) (*Model, error) {
	manifest, err := readManifest(folder)
	if err != nil {
		return nil, err
	}
	m := &Model{Manifest: manifest}
	if err := m.read(folder); err != nil {
		return nil, damaged(err)
	}
	return m, nil
}

func damaged(cause error) error {
	return fmt.Errorf("the model is damaged (%w): restore it from a copy, or train it again", cause)
}

func readManifest(folder fs.FS) (Manifest, error) {
	var m Manifest
	data, err := fs.ReadFile(folder, manifestFile)
	if errors.Is(err, fs.ErrNotExist) {
		return m, fmt.Errorf("this is not a model folder: it has no %s", manifestFile)
	} else if err != nil {
		return m, err
	}
	strict := json.NewDecoder(bytes.NewReader(data))
	strict.DisallowUnknownFields()
	switch err = strict.Decode(&m); { // an unknown field does not stop the others being read
	case m.Format > formatVersion:
		return m, fmt.Errorf("the model has format %d, and this tameez reads up to %d: upgrade tameez", m.Format, formatVersion)
	case err == nil && len(bytes.TrimSpace(data[strict.InputOffset():])) > 0:
		err = errors.New("there is text after its end")
	case err == nil && m.Format < 1:
		err = errors.New("it gives no format")
	case err == nil:
		if err = m.Task.Validate(); err == nil {
			err = cmp.Or(m.Decision.Validate(m.Task), m.Calibration.Validate(m.Task), m.Recipe.Validate())
		}
	}
	if err != nil {
		return m, damaged(fmt.Errorf("%s: %w", manifestFile, err))
	}
	return m, nil
}

func (m *Model) read(folder fs.FS) (err error) {
	files := model.Files{}
	for _, name := range slices.Sorted(maps.Keys(m.Checksums)) {
		if files[name], err = fs.ReadFile(folder, name); errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("%s is missing", name)
		} else if err != nil {
			return err
		}
		if name == lexiconFile || name == historyFile { // git on Windows rewrites line ends
			files[name] = bytes.ReplaceAll(files[name], []byte("\r\n"), []byte("\n"))
		}
		if checksum(files[name]) != m.Checksums[name] {
			return fmt.Errorf("%s does not match its checksum", name)
		}
	}
	if err := json.Unmarshal(files[historyFile], &m.History); err != nil {
		return fmt.Errorf("%s: %w", historyFile, err)
	}
	if m.lexicon, err = lexicon.Parse(files[lexiconFile]); err != nil {
		return fmt.Errorf("%s: %w", lexiconFile, err)
	}
	seen, err := safetensors.Parse(files[seenFile])
	if err == nil {
		m.Seen, err = safetensors.Take[uint64](seen, seenTensor, safetensors.AnySize)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", seenFile, err)
	}
	return m.assemble(files)
}
