// Package hub gives a model on the Hugging Face hub as a folder. Files are downloaded when they
// are first opened, into the cache that Python's huggingface_hub uses, and with its settings.
package hub

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
)

// Options say where to report to, and whether the hub may be asked. Each may be left out.
type Options struct {
	// Progress follows a download. Its last call for a file that arrived whole has done == total.
	Progress func(file string, done, total int64)
	// Note explains a wait.
	Note func(line string)
	// Offline makes no request. Whatever is needed and not cached is then ErrNotCached.
	Offline bool
}

// Repo is one commit of a model. It is an fs.FS that opens files by name and lists none.
type Repo struct {
	ID     string // ORG/NAME, without the revision
	Commit string

	ctx      context.Context // fs.FS has no other way to pass one
	options  Options
	cache    cache
	client   *client
	listing  func() map[string]struct{}
	isSilent atomic.Bool // the hub has failed to answer, so it is asked only for what we cannot do without
}

// IsID reports whether name has the form ORG/NAME or ORG/NAME@REVISION.
func IsID(name string) bool {
	id, revision, isPinned := strings.Cut(name, "@")
	org, model, _ := strings.Cut(id, "/")
	return isName(org) && isName(model) && !strings.HasSuffix(id, ".git") && (!isPinned || isInside(revision))
}

// isName follows the hub's rules for the two parts of an id.
func isName(part string) bool {
	const allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-"
	return part != "" && len(part) <= 96 && strings.Trim(part, allowed) == "" && strings.Trim(part, ".-") == part &&
		!strings.Contains(part, "--") && !strings.Contains(part, "..")
}

// isInside reports whether a name with slashes stays inside the folder that it is joined to.
func isInside(name string) bool {
	_, err := filepath.Localize(name)
	return err == nil && name != "." && !strings.ContainsFunc(name, func(r rune) bool { return r < ' ' || r == '\\' })
}

// Open finds the commit of a model's revision, which is main unless id names another. A revision that
// is cached keeps its commit, and needs no network. Downloads stop when ctx is done.
func Open(ctx context.Context, id string, o Options) (*Repo, error) {
	if !IsID(id) {
		return nil, fmt.Errorf("%q is not the id of a model on the hub; write ORG/NAME or ORG/NAME@REVISION", id)
	}
	s, err := readSettings()
	if err != nil {
		return nil, err
	}
	if o.Offline {
		s.offline = ErrNotCached
	}
	if o.Progress == nil || s.isQuiet {
		o.Progress = func(string, int64, int64) {}
	}
	if o.Note == nil {
		o.Note = func(string) {}
	}
	name, revision, _ := strings.Cut(id, "@")
	r := &Repo{ID: name, ctx: ctx, options: o, cache: newCache(s, name), client: &client{s, name, o.Note}}
	if r.Commit, err = r.resolve(cmp.Or(revision, "main")); err != nil {
		return nil, fmt.Errorf("%s: %w", id, err)
	}
	r.listing = sync.OnceValue(func() map[string]struct{} { return r.cache.listing(r.Commit) })
	return r, nil
}

func (r *Repo) resolve(revision string) (commit string, err error) {
	if commit, ok := r.cache.commit(revision); ok {
		return commit, nil
	}
	err = r.client.retry(r.ctx, func() (err error) {
		commit, err = r.client.commit(r.ctx, revision)
		return err
	})
	if err == nil {
		r.cache.saveRef(revision, commit)
	}
	return commit, err
}

// Open returns a file as an *os.File in the cache, after downloading it if need be. The error
// is fs.ErrNotExist only if the model lacks the file or, when the hub cannot be asked, is whole without it.
func (r *Repo) Open(name string) (fs.File, error) {
	if !isInside(name) {
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrInvalid}
	}
	path := r.cache.snapshot(r.Commit, name)
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		if err := r.fetch(name); errors.Is(err, fs.ErrNotExist) {
			return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
		} else if err != nil {
			return nil, fmt.Errorf("%s of %s: %w", name, r.ID, err)
		}
		file, err = os.Open(path)
	}
	if err != nil {
		return nil, fmt.Errorf("%s of %s: the cache cannot be read: %s; check its permissions, or set HF_HUB_CACHE to another folder", name, r.ID, err.Error())
	}
	return file, nil
}

func (r *Repo) fetch(name string) error {
	if r.isKnownMissing(name) {
		return fs.ErrNotExist
	}
	isSpare := r.isSpare(name)
	if isSpare && r.isSilent.Load() {
		return fs.ErrNotExist
	}
	var b blob
	lookUp := func() (err error) {
		b, err = r.client.blob(r.ctx, r.Commit, name)
		return err
	}
	var err error
	if isSpare {
		err = lookUp()
	} else {
		err = r.client.retry(r.ctx, lookUp)
	}
	switch {
	case err == nil:
		return r.download(name, b)
	case errors.Is(err, fs.ErrNotExist):
		r.cache.saveMissing(r.Commit, name)
	case isSpare && r.ctx.Err() == nil:
		r.isSilent.Store(true)
		return fs.ErrNotExist
	}
	return err
}
