package catalog

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/tameez/tameez/internal/model"
)

// source is what a predictor is loaded from.
type source struct {
	// files holds a model folder's own files, and checkpoint the ones that are too large to read whole.
	files      model.Files
	checkpoint fs.FS
	// base is nil unless the model holds a copy of its adapter's base. Otherwise hub opens that, by ORG/NAME@COMMIT.
	base    fs.FS
	hub     func(id string) (fs.FS, error)
	threads int
	// folder is the model folder, in which an ensemble finds its members.
	folder fs.FS
}

func newSource(folder fs.FS, checksums map[string]string) source {
	s := source{folder: folder, files: model.Files{}, checkpoint: listed{folder, checkpointFolder, checksums}}
	for name := range checksums {
		if strings.HasPrefix(name, baseFolder) {
			s.base = listed{folder, baseFolder, checksums}
		}
	}
	return s
}

// source checks each file of a model folder against its checksum.
func (m Manifest) source(folder fs.FS) (source, error) {
	s := newSource(folder, m.Checksums)
	for _, name := range slices.Sorted(maps.Keys(m.Checksums)) {
		if checkedByMember(name) {
			continue
		}
		switch sum, err := s.take(folder, name); {
		case errors.Is(err, fs.ErrNotExist):
			return s, fmt.Errorf("%s is missing", name)
		case err != nil:
			return s, err
		case sum != m.Checksums[name]:
			return s, fmt.Errorf("%s does not match its checksum", name)
		}
	}
	return s, nil
}

// take gives a file's checksum, and keeps the file unless it is part of the checkpoint.
func (s source) take(folder fs.FS, name string) (sum string, err error) {
	if strings.HasPrefix(name, checkpointFolder) {
		return checksumOfFile(folder, name)
	}
	data, err := fs.ReadFile(folder, name)
	if name == lexiconFile || name == historyFile || path.Base(name) == manifestFile { // git on Windows rewrites line ends
		data = bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
	}
	s.files[name] = data
	return checksum(data), err
}

const checksumFormat = "xxh3:%016x"

func checksum(data []byte) string { return fmt.Sprintf(checksumFormat, xxh3.Hash(data)) }

func checksumOfFile(folder fs.FS, name string) (string, error) {
	file, err := folder.Open(name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	hash := xxh3.New()
	_, err = io.CopyBuffer(hash, struct{ io.Reader }{file}, make([]byte, 256<<10)) // a file's own WriteTo has a small buffer
	return fmt.Sprintf(checksumFormat, hash.Sum64()), err
}

// listed is the checkpoint of a model folder. It hides any file that has no checksum, which could change the scores unseen.
type listed struct {
	folder    fs.FS
	prefix    string
	checksums map[string]string
}

func (l listed) Open(name string) (fs.File, error) {
	if l.checksums[l.prefix+name] == "" {
		return nil, &fs.PathError{Op: "open", Path: l.prefix + name, Err: fs.ErrNotExist}
	}
	return l.folder.Open(l.prefix + name)
}
