//go:build checkpoints

package peft

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"slices"
	"testing"
)

// job is one for bench/reference/adapters_folders.py.
type job struct {
	Base     string          `json:"base"`
	Folder   string          `json:"folder"`
	Added    int             `json:"added"`
	Texts    [][]int32       `json:"texts"`
	Settings json.RawMessage `json:"settings"`
	Pickled  bool            `json:"pickled"`
	logits   func() []float32
}

func TestFoldersGoToAndFromPEFT(t *testing.T) {
	var jobs []job
	from := func(name string, added int, pickled bool, settings string) {
		m, dir := loadTiny(t, name, added), t.TempDir()
		jobs = append(jobs, job{models + name, dir, added, m.texts, []byte(settings), pickled, func() []float32 { return m.logitsWith(t, os.DirFS(dir)) }})
	}
	for _, name := range classifiers {
		m, dir := loadTiny(t, name, 3), t.TempDir()
		folder, logits := m.train(t)
		if err := os.CopyFS(dir, folder); err != nil {
			t.Fatal(err)
		}
		jobs = append(jobs, job{Base: models + name, Folder: dir, Added: 3, Texts: m.texts, logits: func() []float32 { return logits }})
		from(name, 2, false, `{"target_modules": "all-linear", "r": 4, "lora_alpha": 6}`)
	}
	from("bert", 0, true, `{"use_rslora": true, "layers_to_transform": [1], "modules_to_save": ["pooler"]}`)
	from("bert", 0, false, `{"bias": "all", "init_lora_weights": "gaussian"}`)
	from("roberta", 0, false, `{"bias": "lora_only", "target_modules": ".*0.*(key|value)"}`)
	from("llama", 2, false, `{"modules_to_save": ["embed_tokens", "norm"]}`)
	from("bart", 0, false, `{"modules_to_save": ["classification_head"]}`)

	program := os.Getenv("TAMEEZ_PYTHON")
	if program == "" {
		t.Fatal("set TAMEEZ_PYTHON to a Python that has peft")
	}
	var remarks bytes.Buffer
	cmd := exec.CommandContext(t.Context(), program, "../../../bench/reference/adapters_folders.py")
	cmd.Stdin, cmd.Stderr, cmd.Env = bytes.NewReader(must(json.Marshal(jobs))(t)), &remarks, append(os.Environ(), "HF_HUB_OFFLINE=1")
	out, err := cmd.Output()
	lines := slices.Collect(bytes.Lines(out))
	if err != nil || len(lines) != len(jobs) {
		t.Fatalf("PEFT did %d jobs of %d: %v\n%s", len(lines), len(jobs), err, &remarks)
	}
	for i, j := range jobs {
		near(t, j.Base[len(models):]+" "+string(j.Settings), j.logits(), decode[[]float32](t, lines[i]))
	}
}
