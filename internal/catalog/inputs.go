package catalog

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Inputs names what a recipe reads besides its rows, by content: a checkpoint, vectors, members.
// It changes whenever one of them does.
func (r Recipe) Inputs(ctx context.Context, o Options) (string, error) {
	switch {
	case r.Vectors != nil && r.Vectors.From != "":
		return checksumOfTree(r.Vectors.From)
	case r.Transformer != nil && r.Transformer.Commit != "" && onHub(r.Transformer.Checkpoint):
		return r.Transformer.Commit, nil
	case r.Transformer != nil:
		return contentOf(ctx, r.Transformer.Checkpoint, o)
	case r.Ensemble == nil:
		return "", nil
	}
	var all []string
	for _, name := range r.Ensemble.Members {
		one, err := inputsOfMember(ctx, name, o)
		if err != nil {
			return "", err
		}
		all = append(all, one)
	}
	return strings.Join(all, " "), nil
}

func inputsOfMember(ctx context.Context, name string, o Options) (string, error) {
	if !IsRecipe(name) {
		return contentOf(ctx, name, o)
	}
	r, err := ResolveRecipe(name, nil)
	if err != nil {
		return "", err
	}
	inputs, err := r.Inputs(ctx, o)
	return r.fact().Value + inputs, err
}

// contentOf names whatever Open takes, without loading it.
func contentOf(ctx context.Context, name string, o Options) (string, error) {
	from, err := find(ctx, name, o)
	switch {
	case err != nil || from.commit != "":
		return from.commit, err
	case from.local:
		return checksumOfTree(name)
	}
	return checksumOfFile(from.FS, manifestFile)
}

// checksumOfTree covers a file, or the files of a folder. Hidden folders, such as that of git, are no part of a model.
func checksumOfTree(path string) (string, error) {
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return "", err
	}
	var sums []byte
	root, parent := filepath.Base(path), os.DirFS(filepath.Dir(path))
	if root == ".." {
		root, parent = ".", os.DirFS(path)
	}
	err = fs.WalkDir(parent, root, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && name != root && entry.Name()[0] == '.' {
			return fs.SkipDir
		} else if info, statErr := fs.Stat(parent, name); err != nil || statErr != nil || !info.Mode().IsRegular() {
			return err
		}
		sum, err := checksumOfFile(parent, name)
		sums = fmt.Appendln(sums, name, sum)
		return err
	})
	return checksum(sums), err
}
