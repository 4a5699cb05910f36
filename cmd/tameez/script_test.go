package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/tameez/tameez/internal/encoder/transformer/arch"
	"github.com/tameez/tameez/internal/engine/nn"
	"github.com/tameez/tameez/internal/engine/tensor"
	"github.com/tameez/tameez/internal/hub/safetensors"
	"github.com/tameez/tameez/internal/model/modeltest"
)

// TestMain lets the test binary stand in for the command, so that tests run a real process.
func TestMain(m *testing.M) {
	os.Setenv("GORACE", "atexit_sleep_ms=0") // or each command would wait a second under -race
	testscript.Main(m, map[string]func(){"tameez": main})
}

func TestScripts(t *testing.T) {
	hub := modeltest.Hub(t, hubModels())
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script",
		Setup: func(env *testscript.Env) error {
			env.Setenv("HF_ENDPOINT", hub)
			env.Setenv("HF_HOME", filepath.Join(env.WorkDir, "hf"))
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"status": status, "sample": sample, "field": field, "tidy": tidy, "checkpoint": checkpoint, "wide": wide,
		},
	})
}

func hubModels() map[string]modeltest.Checkpoint {
	gpt := modeltest.TwoClasses().With("config.json", "model_type", `"gpt2"`)
	bare := modeltest.TwoClasses().With("config.json", "architectures", `["BertModel"]`)
	delete(gpt, "model.safetensors")
	delete(bare, "model.safetensors")
	truncated := modeltest.TwoClasses()
	truncated["model.safetensors"].Data = truncated["model.safetensors"].Data[:10_000]
	return map[string]modeltest.Checkpoint{
		"tiny/two": modeltest.TwoClasses(), "tiny/many": modeltest.ManyClasses(), "tiny/spoilt": modeltest.TwoClasses().WithNaN(),
		"tiny/gpt": gpt, "tiny/bare": bare, "tiny/truncated": truncated,
	}
}

// checkpoint NAME DIR [KEY JSON] writes the hub's tiny/NAME as a folder, with one key of its config changed.
func checkpoint(ts *testscript.TestScript, _ bool, args []string) {
	c := hubModels()["tiny/"+args[0]]
	if len(args) == 4 {
		c.With("config.json", args[2], args[3])
	}
	ts.Check(os.CopyFS(ts.MkAbs(args[1]), c))
}

// wide DIR writes a checkpoint of 13 million weights.
func wide(ts *testscript.TestScript, _ bool, args []string) {
	c := modeltest.TwoClasses().With("config.json", "hidden_size", "512").With("config.json", "intermediate_size", "512").
		With("config.json", "num_hidden_layers", "8")
	config, err := arch.ReadConfig(c)
	ts.Check(err)
	var tensors []safetensors.Source
	out := config.Encoder()
	for _, p := range tensor.Params(out) {
		tensors = append(tensors, safetensors.Source{Name: p.Name, Shape: p.Shape, Read: nn.Init{}.Fresh(out, p).Read})
	}
	var weights bytes.Buffer
	ts.Check(safetensors.Write(&weights, tensors))
	c["model.safetensors"].Data = weights.Bytes()
	ts.Check(os.CopyFS(ts.MkAbs(args[0]), c))
}

// status N COMMAND... runs a command, which must exit with status N.
func status(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		ts.Fatalf("usage: status N COMMAND...")
	}
	got := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		got = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(got) != args[0] {
		ts.Fatalf("exit status %d, want %s", got, args[0])
	}
}

// sample FILE ROWS SEED COLUMN... writes a CSV file with the columns of a modeltest.Row.
func sample(ts *testscript.TestScript, _ bool, args []string) {
	rows := modeltest.Rows(int(number(ts, args[1])), uint64(number(ts, args[2])))
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), modeltest.CSV(rows, args[3:]...), 0o666))
}

// field PATH =|<|> VALUE checks a field, such as labels/abusive/f1, of the first JSON value on standard output.
func field(ts *testscript.TestScript, _ bool, args []string) {
	var value any
	ts.Check(json.NewDecoder(strings.NewReader(ts.ReadFile("stdout"))).Decode(&value))
	for key := range strings.SplitSeq(args[0], "/") {
		if list, ok := value.([]any); ok {
			value = list[int(number(ts, key))]
		} else if value, ok = value.(map[string]any)[key]; !ok {
			ts.Fatalf("there is no field %q", key)
		}
	}
	got, want := fmt.Sprint(value), args[2]
	holds := args[1] == "=" && got == want ||
		args[1] == "<" && number(ts, got) < number(ts, want) ||
		args[1] == ">" && number(ts, got) > number(ts, want)
	if !holds {
		ts.Fatalf("%s is %s", args[0], got)
	}
}

// tidy checks that nothing half-written is left in the script's folder.
func tidy(ts *testscript.TestScript, _ bool, _ []string) {
	if left := partials(ts.MkAbs(".")); left != nil {
		ts.Fatalf("left behind: %s", left)
	}
}

func partials(dir string) []string {
	left, _ := filepath.Glob(filepath.Join(dir, ".tameez-*")) // the pattern is well formed
	return left
}

func number(ts *testscript.TestScript, text string) float64 {
	n, err := strconv.ParseFloat(text, 64)
	ts.Check(err)
	return n
}
