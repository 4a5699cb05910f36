package export

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"

	"github.com/tameez/tameez/internal/catalog"
	"github.com/tameez/tameez/internal/engine/tensor"
	"github.com/tameez/tameez/internal/hub/safetensors"
	"github.com/tameez/tameez/internal/safefile"
)

// listFile marks a folder as an export, which a later one may replace.
const listFile = "tameez_export.json"

type listing struct {
	Format string   `json:"format"`
	Files  []string `json:"files"`
}

func listFiles(folder fs.FS) ([]string, error) {
	var l listing
	data, err := fs.ReadFile(folder, listFile)
	if err == nil {
		err = json.Unmarshal(data, &l)
	}
	return append(l.Files, listFile), err
}

// write makes the folder beside out, and then puts it in place.
func (p *plan) write(ctx context.Context, format, out string) (err error) {
	names := slices.AppendSeq(slices.Collect(maps.Keys(p.files)), maps.Keys(p.large))
	slices.Sort(names)
	if p.files[listFile], err = json.MarshalIndent(listing{format, names}, "", "  "); err != nil {
		return err
	}
	err = safefile.BuildFolder(out, p.files, func(staged string) error {
		for name, s := range p.large {
			if err := s.write(ctx, filepath.Join(staged, filepath.FromSlash(name))); err != nil {
				return err
			}
		}
		return cmp.Or(ctx.Err(), catalog.CheckExportTarget(out, listFiles)) // again, as a download may have taken long
	})
	if err != nil {
		return fmt.Errorf("%s was not written: %w", out, err)
	}
	return nil
}

// stream is the weights of a graph, which are read as they are written.
type stream struct {
	out     *tensor.Tensor
	weights tensor.Weights
}

func (s stream) write(ctx context.Context, path string) error {
	var tensors []safetensors.Source
	for _, p := range tensor.Params(s.out) {
		values := s.weights[p.Name]
		tensors = append(tensors, safetensors.Source{Name: p.Name, Shape: p.Shape, Read: func(dst []float32, from int) {
			if values.Read(dst, from); from+len(dst) == p.Size() {
				values.Evict()
			}
		}})
	}
	file, err := safefile.Create(path)
	if err != nil {
		return err
	}
	defer file.Discard()
	if err := safetensors.Write(interruptible{ctx, file}, tensors); err != nil {
		return err
	}
	return file.Commit()
}

type interruptible struct {
	ctx context.Context
	to  io.Writer
}

func (w interruptible) Write(data []byte) (int, error) {
	if err := w.ctx.Err(); err != nil {
		return 0, err
	}
	return w.to.Write(data)
}
