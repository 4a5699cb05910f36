package checkpoint

import (
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"pgregory.net/rapid"
)

// The folders in testdata, and values.json, come from bench/reference/checkpoints.py.
var folders = []string{"safetensors", "safetensors-shards", "zip", "zip-protocol-4", "zip-shards", "legacy"}

const (
	safetensorsFile = "model.safetensors"
	torchFile       = "pytorch_model.bin"
	indexFile       = safetensorsFile + indexSuffix
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func fixture(path string) []byte { return must(os.ReadFile("testdata/" + path)) }

func only(name string, data []byte) fstest.MapFS { return fstest.MapFS{name: {Data: data}} }

type reference struct {
	Shape  []int
	Values []float32
}

func references(t *testing.T) (byName map[string]reference) {
	if err := json.Unmarshal(fixture("values.json"), &byName); err != nil {
		t.Fatal(err)
	}
	return byName
}

func values(t *Tensor) []float32 {
	all := make([]float32, elements(t.Shape()))
	t.Read(all, 0)
	return all
}

func TestReadsWhatPyTorchWrote(t *testing.T) {
	want := references(t)
	for _, folder := range folders {
		c := must(Open(os.DirFS("testdata/" + folder)))
		if !slices.Equal(c.Names(), slices.Sorted(maps.Keys(want))) {
			t.Fatalf("%s: got %v", folder, c.Names())
		}
		for name, want := range want {
			tensor, _ := c.Tensor(name)
			tensor.Evict()
			if !slices.Equal(tensor.Shape(), want.Shape) || (tensor.Err() != nil) != (want.Values == nil) {
				t.Errorf("%s, %s: got %v, %v", folder, name, tensor.Shape(), tensor.Err())
			} else if want.Values != nil && !slices.Equal(values(tensor), want.Values) {
				t.Errorf("%s, %s: got %v, want %v", folder, name, values(tensor), want.Values)
			}
		}
	}
}

func TestReadsAnyRangeWithoutAllocating(t *testing.T) {
	want := references(t)
	maps.DeleteFunc(want, func(_ string, r reference) bool { return r.Values == nil })
	c := must(Open(only(torchFile, fixture("legacy/"+torchFile)))) // its storages lie at any alignment
	rapid.Check(t, func(t *rapid.T) {
		name := rapid.SampledFrom(slices.Sorted(maps.Keys(want))).Draw(t, "name")
		all := want[name].Values
		from := rapid.IntRange(0, len(all)).Draw(t, "from")
		got := make([]float32, rapid.IntRange(0, len(all)-from).Draw(t, "length"))
		tensor, _ := c.Tensor(name)
		if allocations := testing.AllocsPerRun(3, func() { tensor.Read(got, from) }); allocations > 0 || !slices.Equal(got, all[from:][:len(got)]) {
			t.Errorf("got %v with %v allocations", got, allocations)
		}
	})
}

func TestReadNeverGivesAnotherTensorsValues(t *testing.T) {
	c := must(Open(os.DirFS("testdata/zip")))
	for name, from := range map[string]int{"bias": 1, "offset": -1, "position_ids": 0} {
		func() {
			defer func() {
				if recover() == nil {
					t.Errorf("%s was read from %d", name, from)
				}
			}()
			tensor, _ := c.Tensor(name)
			tensor.Read(make([]float32, 2), from)
		}()
	}
}

// failingFS cannot open one file.
type failingFS struct {
	fs.FS
	name string
}

var errNetwork = errors.New("the network is down")

func (f failingFS) Open(name string) (fs.File, error) {
	if name == f.name {
		return nil, errNetwork
	}
	return f.FS.Open(name)
}

func TestTellsMissingFilesFromOtherErrors(t *testing.T) {
	shards := os.DirFS("testdata/safetensors-shards")
	withoutShards := only(indexFile, fixture("safetensors-shards/"+indexFile))
	withoutShards[torchFile] = &fstest.MapFile{Data: fixture("zip/" + torchFile)}
	for name, c := range map[string]struct {
		folder fs.FS
		want   error
	}{
		"no weights":       {fstest.MapFS{}, fs.ErrNotExist},
		"no shard":         {withoutShards, fs.ErrNotExist},
		"an unknown file":  {failingFS{os.DirFS("testdata/zip"), safetensorsFile}, errNetwork},
		"an unknown shard": {failingFS{shards, "model-00002-of-00003.safetensors"}, errNetwork},
	} {
		if _, err := Open(c.folder); !errors.Is(err, c.want) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func wantRefusal(t *testing.T, folder fs.FS, file, want string) {
	t.Helper()
	_, err := Open(folder)
	if err == nil || errors.Is(err, fs.ErrNotExist) {
		t.Errorf("%s: got %v, want %q", file, err, want)
	} else if line := err.Error(); !strings.HasPrefix(line, file) || !strings.Contains(line, want) || !strings.Contains(line, "; ") || strings.Contains(line, "\n") {
		t.Errorf("got %q, want one line with %s, %q and a remedy", line, file, want)
	}
}

func TestRefusesEveryTruncation(t *testing.T) {
	for folder, file := range map[string]string{"safetensors": safetensorsFile, "zip": torchFile, "legacy": torchFile} {
		data := fixture(folder + "/" + file)
		for length := range data {
			wantRefusal(t, only(file, data[:length]), file, "damaged")
		}
	}
}

func TestNamesWhatCameInPlaceOfWeights(t *testing.T) {
	for _, file := range []string{safetensorsFile, torchFile, indexFile} {
		wantRefusal(t, only(file, []byte("version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n")), file, "git lfs pull")
		wantRefusal(t, only(file, []byte("\n<!DOCTYPE html>\n<html>")), file, "web page")
	}
}

func safetensorsOf(header string, size int) []byte {
	return slices.Concat(le.AppendUint64(nil, uint64(len(header))), []byte(header), make([]byte, size))
}

var lyingHeaders = map[string]string{
	"no tensors":       `{}`,
	"overlaps":         `{"a":{"dtype":"F32","shape":[2],"data_offsets":[0,8]},"b":{"dtype":"F32","shape":[1],"data_offsets":[4,8]}}`,
	"follows a gap":    `{"a":{"dtype":"F32","shape":[1],"data_offsets":[4,8]}}`,
	"4 bytes belong":   `{"a":{"dtype":"F32","shape":[1],"data_offsets":[0,4]}}`,
	"cut short":        `{"a":{"dtype":"F32","shape":[2],"data_offsets":[-8,0]}}`,
	"do not fit":       `{"a":{"dtype":"F16","shape":[2],"data_offsets":[0,8]}}`,
	"is impossible":    `{"a":{"dtype":"F32","shape":[4611686018427387906],"data_offsets":[0,8]}}`,
	"shape is":         `{"a":{"dtype":"F32","shape":[-1,-2],"data_offsets":[0,8]}}`,
	"unknown type":     `{"a":{"dtype":"F\n","shape":[2],"data_offsets":[0,8]}}`,
	`at tensor "a\nb"`: `{"a\nb":{"shape":"2"}}`,
}

func TestRefusesLyingSafetensors(t *testing.T) {
	for want, header := range lyingHeaders {
		size := 8
		if header == "{}" {
			size = 0
		}
		wantRefusal(t, only(safetensorsFile, safetensorsOf(header, size)), safetensorsFile, want)
	}
}

func TestRefusesLyingIndexes(t *testing.T) {
	for index, want := range map[string]string{
		`{"metadata":{}}`:                     "weight_map",
		`{"weight_map":{"lost":"shard"}}`:     `"lost" in shard`,
		`{"weight_map":{"bias":"../shard"}}`:  "inside the model's folder",
		`{"weight_map":{"bias":"/shard"}}`:    "inside the model's folder",
		`{"weight_map":{"bias":"..\\shard"}}`: "inside the model's folder",
		`{"weight_map":{"bias":"C:shard"}}`:   "inside the model's folder",
	} {
		folder := only(indexFile, []byte(index))
		folder["shard"] = &fstest.MapFile{Data: fixture("safetensors/" + safetensorsFile)}
		wantRefusal(t, folder, indexFile, want)
	}
}

// fuzz holds that whatever Open accepts can be read, and is no larger than its file suggests.
func fuzz(f *testing.F, file string, wrap func([]byte) []byte) {
	f.Fuzz(func(t *testing.T, data []byte) {
		data = wrap(data)
		c, err := Open(only(file, data))
		if err != nil {
			if strings.Contains(err.Error(), "\n") {
				t.Errorf("%q is not one line", err)
			}
			return
		}
		for name, tensor := range c.tensors {
			if tensor.Err() == nil && len(values(tensor)) > len(data) {
				t.Errorf("%q has shape %v in %d bytes", name, tensor.Shape(), len(data))
			}
		}
	})
}

func FuzzSafetensors(f *testing.F) {
	f.Add(fixture("safetensors/" + safetensorsFile))
	for _, header := range lyingHeaders {
		f.Add(safetensorsOf(header, 8))
	}
	fuzz(f, safetensorsFile, slices.Clone)
}
