package hub

import (
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/tameez/tameez/internal/safefile"
)

// cache is one model's part of the layout that huggingface_hub defines:
//
//	models--ORG--NAME/blobs/HASH              contents
//	models--ORG--NAME/snapshots/COMMIT/FILE   a link to a blob
//	models--ORG--NAME/refs/REVISION           a commit
//	models--ORG--NAME/.no_exist/COMMIT/FILE   empty: the commit lacks this file
//	models--ORG--NAME/trees/COMMIT.json       every file of a commit; only Python writes it
//	.locks/models--ORG--NAME/HASH.lock        held while a blob is written
type cache struct {
	root, folder string
	copies       bool // in place of links
}

func newCache(s settings, id string) cache {
	return cache{s.cacheDir, "models--" + strings.ReplaceAll(id, "/", "--"), s.copies}
}

func (c cache) path(parts ...string) string {
	return filepath.Join(c.root, c.folder, filepath.Join(parts...))
}
func (c cache) snapshot(commit, name string) string { return c.path("snapshots", commit, name) }
func (c cache) missing(commit, name string) string  { return c.path(".no_exist", commit, name) }
func (c cache) blob(hash string) string             { return c.path("blobs", hash) }
func (c cache) lock(hash string) string {
	return filepath.Join(c.root, ".locks", c.folder, hash+".lock")
}

func isHex(s string, digits int) bool {
	return len(s) == digits && strings.Trim(s, "0123456789abcdef") == ""
}

func isCommit(s string) bool { return isHex(s, 40) }

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// commit finds a revision of which some files are cached.
func (c cache) commit(revision string) (string, bool) {
	if !isCommit(revision) {
		saved, _ := os.ReadFile(c.path("refs", revision)) // if it cannot be read, the hub is asked
		revision = strings.TrimSpace(string(saved))
	}
	return revision, isCommit(revision) && exists(c.snapshot(revision, ""))
}

// listing returns the names of all of a commit's files, or nil if they are not known.
func (c cache) listing(commit string) map[string]struct{} {
	var tree struct {
		Version int                 `json:"format_version"`
		Files   map[string]struct{} `json:"files"`
	}
	data, err := os.ReadFile(c.path("trees", commit+".json"))
	if err != nil || json.Unmarshal(data, &tree) != nil || tree.Version != 1 || len(tree.Files) == 0 {
		return nil
	}
	return tree.Files
}

// saveRef and saveMissing only save later requests, so a read-only cache does without them.
func (c cache) saveRef(revision, commit string) {
	if revision != commit {
		_ = writeFile(c.path("refs", revision), strings.NewReader(commit))
	}
}

func (c cache) saveMissing(commit, name string) {
	_ = writeFile(c.missing(commit, name), strings.NewReader(""))
}

// link puts a blob into a snapshot. Where there are no links, a new blob is moved and an old one copied.
func (c cache) link(blob, pointer string, isNew bool) error {
	if err := os.MkdirAll(filepath.Dir(pointer), 0o777); err != nil {
		return err
	}
	os.Remove(pointer) // a link to a blob that was deleted
	target, err := filepath.Rel(filepath.Dir(pointer), blob)
	if err != nil {
		return err
	}
	if !c.copies && os.Symlink(target, pointer) == nil {
		return nil
	}
	if isNew {
		return os.Rename(blob, pointer)
	}
	source, err := os.Open(blob)
	if err != nil {
		return err
	}
	defer source.Close()
	return writeFile(pointer, source)
}

// writeFile shows other processes all of a file or none of it.
func writeFile(path string, contents io.Reader) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	file, err := safefile.Create(path)
	if err != nil {
		return err
	}
	defer file.Discard()
	if _, err := io.Copy(file, contents); err != nil {
		return err
	}
	return file.Commit()
}
