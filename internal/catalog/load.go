package catalog

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"

	"github.com/tameez/tameez/internal/hub/safetensors"
	"github.com/tameez/tameez/internal/text/lexicon"
)

// formatVersion rises with any change that would alter a saved model's scores: to the
// folder, the text steps, the sound key or the feature keys.
const formatVersion = 1

// The files of a model folder.
const (
	manifestFile = "model.json"
	weightsFile  = "weights.safetensors"
	vectorsFile  = "vectors.safetensors"
	lexiconFile  = "lexicon.txt"
	historyFile  = "history.json"
	seenFile     = "seen.safetensors"
	cardFile     = "README.md"

	// checkpointFolder holds a transformer in Hugging Face's layout, which configFile marks.
	checkpointFolder = "checkpoint/"
	// baseFolder holds a copy of the weights under an adapter, unless they are on the hub.
	baseFolder = checkpointFolder + "base/"
	configFile = "config.json"

	seenTensor = "fingerprints"
)

func damaged(cause error) error {
	return fmt.Errorf("the model is damaged (%w): restore it from a copy, or make it again", cause)
}

// damagedFile passes on a nil cause.
func damagedFile(name string, cause error) error {
	if cause == nil {
		return nil
	}
	return damaged(fmt.Errorf("%s: %w", name, cause))
}

func readManifest(folder fs.FS) (Manifest, error) {
	var m Manifest
	data, err := fs.ReadFile(folder, manifestFile)
	if errors.Is(err, fs.ErrNotExist) {
		return m, fmt.Errorf("this is not a model folder: it has no %s, nor the %s of a checkpoint", manifestFile, configFile)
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
	return m, damagedFile(manifestFile, err)
}

// read takes in the files that every model folder has, and gives the predictor's.
func (m *Model) read(folder fs.FS) (source, error) {
	s, err := m.source(folder)
	if err != nil {
		return s, err
	}
	if err := json.Unmarshal(s.files[historyFile], &m.History); err != nil {
		return s, fmt.Errorf("%s: %w", historyFile, err)
	}
	if m.lexicon, err = lexicon.Parse(s.files[lexiconFile]); err != nil {
		return s, fmt.Errorf("%s: %w", lexiconFile, err)
	}
	seen, err := safetensors.Parse(s.files[seenFile])
	if err == nil {
		m.Seen, err = safetensors.Take[uint64](seen, seenTensor, safetensors.AnySize)
	}
	if err != nil {
		return s, fmt.Errorf("%s: %w", seenFile, err)
	}
	return s, m.loadMeta(s.files)
}
