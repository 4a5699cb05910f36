// Package checkpoint reads the weights of a Hugging Face model, from safetensors or PyTorch
// files, whole or in shards. Files are data: nothing in them is executed.
package checkpoint

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"runtime"
	"slices"
	"strings"

	"github.com/tameez/tameez/internal/hub/mapped"
	"github.com/tameez/tameez/internal/hub/safetensors"
)

const (
	indexSuffix = ".index.json"
	maxIndex    = 64 << 20
)

// Checkpoint is a set of named tensors.
type Checkpoint struct{ tensors tensors }

type tensors map[string]*Tensor

// format is a kind of weights file. Its parser checks that each tensor lies inside the bytes.
type format struct {
	file  string
	parse func(data []byte) (tensors, error)
}

// noWeights is the fs.ErrNotExist of a folder that has none of the files.
type noWeights struct{ safe, torch string }

func (n noWeights) Error() string {
	return fmt.Sprintf("there is no %s or %s, whole or in shards; use a model with PyTorch weights", n.safe, n.torch)
}
func (noWeights) Unwrap() error { return fs.ErrNotExist }

// Open reads and checks the headers of a folder's weights. If there are none, the error is fs.ErrNotExist.
func Open(folder fs.FS) (*Checkpoint, error) {
	return OpenNamed(folder, "model.safetensors", "pytorch_model.bin")
}

// OpenNamed is Open for other names of the safetensors file and the PyTorch one.
func OpenNamed(folder fs.FS, safe, torch string) (*Checkpoint, error) {
	for _, f := range []format{{safe, parseSafetensors}, {torch, parseTorch}} {
		for _, name := range []string{f.file, f.file + indexSuffix} {
			file, err := mapped.Open(folder, name)
			if errors.Is(err, fs.ErrNotExist) {
				continue
			}
			if err != nil {
				return nil, err
			}
			var c Checkpoint
			if name == f.file {
				c.tensors, err = f.read(name, file)
			} else {
				c.tensors, err = f.readShards(folder, name, file)
			}
			if err != nil {
				return nil, err
			}
			return &c, nil
		}
	}
	return nil, noWeights{safe, torch}
}

// Names lists the tensors, sorted.
func (c *Checkpoint) Names() []string { return slices.Sorted(maps.Keys(c.tensors)) }

// Tensor finds a tensor by name.
func (c *Checkpoint) Tensor(name string) (*Tensor, bool) {
	t, ok := c.tensors[name]
	return t, ok
}

func (f format) read(name string, file *mapped.File) (tensors, error) {
	defer file.Evict(0, len(file.Bytes())) // a PyTorch file has headers all over
	found, err := f.parse(file.Bytes())
	if err == nil && len(found) == 0 {
		err = errors.New("it holds no tensors")
	}
	if err != nil {
		return nil, explain(name, file.Bytes(), err)
	}
	for tensorName, t := range found {
		t.name, t.file = tensorName, file
	}
	return found, nil
}

func (f format) readShards(folder fs.FS, indexName string, index *mapped.File) (tensors, error) {
	defer runtime.KeepAlive(index)
	shardOf, err := parseIndex(index.Bytes())
	if err != nil {
		return nil, explain(indexName, index.Bytes(), err)
	}
	all, shards := tensors{}, map[string]tensors{}
	for _, name := range slices.Sorted(maps.Keys(shardOf)) {
		shard := shardOf[name]
		if shards[shard] == nil {
			file, err := mapped.Open(folder, shard)
			if errors.Is(err, fs.ErrNotExist) {
				return nil, fmt.Errorf("%s names the shard %s: %w; download the model again", indexName, shard, fs.ErrNotExist)
			}
			if err != nil {
				return nil, err
			}
			if shards[shard], err = f.read(shard, file); err != nil {
				return nil, err
			}
		}
		if all[name] = shards[shard][name]; all[name] == nil {
			return nil, fmt.Errorf("%s puts tensor %.200q in %s, which lacks it; download the model again", indexName, name, shard)
		}
	}
	return all, nil
}

// parseIndex returns each tensor's shard.
func parseIndex(data []byte) (map[string]string, error) {
	var index struct {
		Shards map[string]string `json:"weight_map"`
	}
	if len(data) > maxIndex || json.Unmarshal(data, &index) != nil || len(index.Shards) == 0 {
		return nil, errors.New("it is not an index with a weight_map")
	}
	for _, shard := range index.Shards {
		odd := func(r rune) bool { return r < ' ' || r == '\\' || r == ':' }
		if !fs.ValidPath(shard) || shard == "." || strings.ContainsFunc(shard, odd) {
			return nil, fmt.Errorf("the shard %.200q is not a file inside the model's folder", shard)
		}
	}
	return index.Shards, nil
}

// explain adds the file and a remedy to a parser's error, or names what came in place of weights.
func explain(name string, data []byte, err error) error {
	start := bytes.ToLower(bytes.TrimLeft(data[:min(len(data), 256)], "\ufeff \t\r\n"))
	switch {
	case bytes.HasPrefix(start, []byte("version https://git-lfs")):
		return fmt.Errorf("%s is a Git LFS pointer, not the file itself; run `git lfs pull` in its folder", name)
	case bytes.HasPrefix(start, []byte("<!doctype")), bytes.HasPrefix(start, []byte("<html")):
		return fmt.Errorf("%s is a web page, not weights; download the file itself rather than the page about it", name)
	case errors.As(err, new(unsupported)):
		return fmt.Errorf("%s: %w; save the model's weights as safetensors", name, err)
	}
	return fmt.Errorf("%s is damaged: %w; download or copy it again", name, err)
}

// unsupported is an error in a file that may be sound, so that fetching it again would not help.
type unsupported string

func (u unsupported) Error() string { return string(u) }

func parseSafetensors(data []byte) (tensors, error) {
	file, err := safetensors.Parse(data)
	if err != nil {
		return nil, err
	}
	list, err := file.List()
	if err != nil {
		return nil, err
	}
	found := make(tensors, len(list))
	for _, t := range list {
		found[t.Name] = &Tensor{kind: t.Type, shape: t.Shape, from: t.From, to: t.To}
	}
	return found, nil
}
