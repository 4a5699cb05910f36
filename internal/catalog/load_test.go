package catalog

import (
	"bytes"
	"maps"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/tameez/tameez/internal/hub/safetensors"
	"github.com/tameez/tameez/internal/model"
)

func loadFiles(all model.Files) (*Model, error) {
	folder := fstest.MapFS{}
	for name, data := range all {
		folder[name] = &fstest.MapFile{Data: data}
	}
	return LoadFS(folder)
}

// reseal replaces a file together with its checksum, so that the checks behind that one are reached.
func reseal(all model.Files, name string, data []byte) {
	all[manifestFile] = bytes.Replace(all[manifestFile], []byte(checksum(all[name])), []byte(checksum(data)), 1)
	all[name] = data
}

func TestLoadNamesTheDamage(t *testing.T) {
	sound := files(t, tasks["two classes"].train(t, 100, 0))
	edit := func(old, changed string) func(model.Files) {
		return func(f model.Files) { f[manifestFile] = bytes.Replace(f[manifestFile], []byte(old), []byte(changed), 1) }
	}
	editTensors := func(change func(*safetensors.File)) func(model.Files) {
		return func(f model.Files) {
			tensors, err := safetensors.Parse(bytes.Clone(f[weightsFile]))
			must(t, err)
			change(tensors)
			reseal(f, weightsFile, tensors.Bytes())
		}
	}
	type damage struct {
		want string
		do   func(model.Files)
	}
	damages := []damage{
		{"not a model folder", func(f model.Files) { delete(f, manifestFile) }},
		{"model.json: EOF", func(f model.Files) { f[manifestFile] = nil }},
		{"model.json: unexpected EOF", func(f model.Files) { f[manifestFile] = f[manifestFile][:200] }},
		{"text after its end", func(f model.Files) { f[manifestFile] = bytes.Repeat(f[manifestFile], 2) }},
		{"gives no format", func(f model.Files) { f[manifestFile] = []byte("{}") }},
		{"upgrade tameez", edit(`"format": `, `"novelty": true, "format": 9`)},
		{`unknown field "sed"`, edit(`"seed"`, `"sed"`)},
		{"unknown kind", edit("two_classes", "regression")},
		{"cannot have 3 labels", edit(`"clean"`, `"clean", "other"`)},
		{"listed twice", edit(`"clean"`, `"abusive"`)},
		{"2 thresholds for 1 outputs", edit(`"thresholds": [`, `"thresholds": [0.5,`)},
		{"base rate", edit(`"base_rate": 0`, `"base_rate": 7`)},
		{`the encoder "bert"`, edit(`"encoder": "ngram"`, `"encoder": "bert"`)},
		{"../model.json is missing", edit(`"history.json"`, `"../model.json"`)},
		{`"extra" is not part`, editTensors(func(f *safetensors.File) { safetensors.Put(f, "extra", []float32{1}, 1) })},
		{`"linear.intercepts" has shape [2]`, editTensors(func(f *safetensors.File) { safetensors.Put(f, "linear.intercepts", []float32{1, 2}, 2) })},
		{`"linear.intercepts" is missing`, editTensors(func(f *safetensors.File) { _, _ = safetensors.Take[float32](f, "linear.intercepts", 1) })},
	}
	for _, name := range []string{weightsFile, lexiconFile, historyFile, seenFile} {
		damages = append(damages,
			damage{name + " is missing", func(f model.Files) { delete(f, name) }},
			damage{name + " does not match", func(f model.Files) { f[name] = f[name][:len(f[name])-1] }},
			damage{name + ": ", func(f model.Files) { reseal(f, name, []byte("junk")) }})
	}
	for _, d := range damages {
		damaged := maps.Clone(sound)
		d.do(damaged)
		if _, err := loadFiles(damaged); err == nil || !strings.Contains(err.Error(), d.want) {
			t.Errorf("got %v, want %q", err, d.want)
		}
	}
}

func TestLoadAcceptsWindowsLineEndsAndNoCard(t *testing.T) {
	all := files(t, tasks["two classes"].train(t, 100, 0))
	delete(all, cardFile)
	for _, name := range []string{manifestFile, lexiconFile, historyFile} {
		all[name] = bytes.ReplaceAll(all[name], []byte("\n"), []byte("\r\n"))
	}
	_, err := loadFiles(all)
	must(t, err)
}

// Whatever loads can be used and saved again.
func FuzzManifest(f *testing.F) {
	sound := []model.Files{files(f, tasks["two classes"].train(f, 60, 0)), files(f, tasks["many classes"].train(f, 60, 0))}
	for i, all := range sound {
		f.Add(uint(i), all[manifestFile])
	}
	f.Fuzz(func(t *testing.T, which uint, manifest []byte) {
		all := maps.Clone(sound[which%2])
		all[manifestFile] = manifest
		m, err := loadFiles(all)
		if err != nil {
			return
		}
		scores := score(t, m, []model.Comment{{Text: "tu gadha hai"}, {}}, 1)
		for r := range scores.Rows() {
			if p := scores.At(r, 0); !(p >= 0 && p <= 1) || m.Label(m.Task, scores.Row(r)) >= len(m.Labels) {
				t.Errorf("row %d scores %v", r, scores.Row(r))
			}
		}
		_, err = loadFiles(files(t, m))
		must(t, err)
	})
}
