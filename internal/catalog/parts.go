package catalog

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"

	"github.com/tameez/tameez/internal/encoder/transformer"
	"github.com/tameez/tameez/internal/text/normalize"
)

// Parts is a saved transformer, taken apart for export.
type Parts struct {
	Manifest
	*transformer.Parts
	// HoldsBase says that the weights under its adapter are not those of a commit on the hub.
	HoldsBase bool
}

// TakeApart reads a model folder, and fetches an adapter's base if need be.
func TakeApart(ctx context.Context, dir string, o Options) (Parts, error) {
	if !isSaved(dir) {
		return Parts{}, fmt.Errorf("%s is not a folder that tameez saved: give one that \"tameez train\" or \"tameez calibrate\" wrote", dir)
	}
	return open(ctx, dir, o, origin.parts)
}

func (from origin) parts(o Options) (p Parts, err error) {
	if p.Manifest, err = from.manifest(o); err != nil {
		return p, err
	}
	if p.Recipe.Transformer == nil || p.Recipe.Classifier != "neural" {
		return p, errors.New("it is no fine-tuned transformer, so only tameez can run it: for one that can be exported, train a transformer, as with --recipe minilm")
	}
	stored, err := p.source(from.FS)
	if err != nil {
		return p, damaged(err)
	}
	stored.hub, p.HoldsBase = from.hub, stored.base != nil
	files, err := stored.transformer(p.Recipe)
	if err == nil {
		p.Parts, err = transformer.TakeApart(files, *p.Recipe.Transformer)
	}
	return p, err
}

// Steps lists the text steps that do anything, as "name: value".
func (r Recipe) Steps() (steps []string) {
	settings := func(s normalize.Steps) (all map[string]json.RawMessage) {
		data, _ := json.Marshal(s) // its fields are plain
		_ = json.Unmarshal(data, &all)
		return all
	}
	own, none := settings(r.Text), settings(noSteps)
	for _, name := range slices.Sorted(maps.Keys(own)) {
		if !slices.Equal(own[name], none[name]) {
			steps = append(steps, fmt.Sprintf("%s: %s", name, own[name]))
		}
	}
	return steps
}

// CheckExportTarget is CheckTarget for an export, whose files list names.
func CheckExportTarget(dir string, list func(fs.FS) ([]string, error)) error {
	return checkTarget(dir, "an earlier export", func(folder fs.FS) (Manifest, error) {
		names, err := list(folder)
		m := Manifest{Checksums: map[string]string{}}
		for _, name := range names {
			m.Checksums[name] = name
		}
		return m, err
	})
}
