// Package export writes a saved transformer in the formats of other libraries.
package export

import (
	"context"
	"fmt"
	"slices"

	"github.com/tameez/tameez/internal/catalog"
	"github.com/tameez/tameez/internal/model"
)

// target is a format.
type target struct {
	name string
	plan func(catalog.Parts) (*plan, error)
}

var targets = []target{{"hf", planCheckpoint}, {"peft", planAdapter}}

// Targets names the formats.
func Targets() (names []string) {
	for _, t := range targets {
		names = append(names, t.name)
	}
	return names
}

// plan is an export before it is written.
type plan struct {
	*network
	files model.Files
	// large holds the files of weights that are too large for memory.
	large map[string]stream
	// peft is nil but for an adapter.
	peft *loading
}

// Write exports the model in dir as the folder out, whole or not at all. It names what is left to the caller.
func Write(ctx context.Context, dir, to, out string, o catalog.Options) (left []string, err error) {
	i := slices.Index(Targets(), to)
	if i < 0 {
		return nil, fmt.Errorf("there is no format %q; choose from %q", to, Targets())
	}
	if err := catalog.CheckExportTarget(out, listFiles); err != nil {
		return nil, err
	}
	parts, err := catalog.TakeApart(ctx, dir, o)
	if err != nil {
		return nil, err
	}
	p, err := targets[i].plan(parts)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", dir, err)
	}
	g := newGuide(p)
	if p.files[guideFile], err = g.write(); err != nil {
		return nil, err
	}
	return g.left(), p.write(ctx, to, out)
}
