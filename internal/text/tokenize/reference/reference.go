// Package reference compares a tokenizer with the results of bench/reference/tokens.py.
package reference

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/tameez/tameez/internal/text/tokenize"
)

// Load is tokenize.Load, followed by With if the folder holds with.json.
func Load(folder fs.FS) (*tokenize.Tokenizer, error) {
	t, err := tokenize.Load(folder)
	if err != nil {
		return nil, err
	}
	list, err := fs.ReadFile(folder, "with.json")
	if errors.Is(err, fs.ErrNotExist) {
		return t, nil
	} else if err != nil {
		return nil, err
	}
	var added []string
	err = json.Unmarshal(list, &added)
	return t.With(added), err
}

// Tally counts the texts that came out otherwise.
type Tally struct {
	Tokens, WrongIDs, WrongOffsets int
	// First describes the first difference, also one in the frame or the settings. It is empty if there is none.
	First string
}

type about struct {
	Size         int
	MaxLength    int `json:"max_length"`
	Specials     []int32
	Single, Pair [2][]int32 // ids and types
}

func describe(t *tokenize.Tokenizer, first, second []tokenize.Token) about {
	a := about{Size: t.Size(), MaxLength: t.MaxLength()}
	for role := range tokenize.Mask + 1 {
		id, ok := t.Special(role)
		if !ok {
			id = -1
		}
		a.Specials = append(a.Specials, id)
	}
	a.Single[0], a.Single[1] = t.Frame(nil, nil, first, nil, false)
	a.Pair[0], a.Pair[1] = t.Frame(nil, nil, first, second, true)
	return a
}

// Compare reads one folder's results for texts, of which there are at least two.
func Compare(t *tokenize.Tokenizer, texts []string, results *json.Decoder) (Tally, error) {
	var tally Tally
	note := func(format string, args ...any) {
		if tally.First == "" {
			tally.First = fmt.Sprintf(format, args...)
		}
	}
	var wantAbout about
	if err := results.Decode(&wantAbout); err != nil {
		return tally, err
	}
	for i, text := range texts {
		var want struct{ IDs, Offsets []int32 }
		if err := results.Decode(&want); err != nil {
			return tally, err
		}
		ids, offsets := inCodePoints(t.Append(nil, text), text)
		tally.Tokens += len(want.IDs)
		if !slices.Equal(ids, want.IDs) {
			tally.WrongIDs++
			note("text %d has ids %v, want %v", i, ids, want.IDs)
		} else if !slices.Equal(offsets, want.Offsets) {
			tally.WrongOffsets++
			note("text %d has offsets %v, want %v", i, offsets, want.Offsets)
		}
	}
	if got := describe(t, t.Append(nil, texts[0]), t.Append(nil, texts[1])); !reflect.DeepEqual(got, wantAbout) {
		note("the tokenizer is %+v, want %+v", got, wantAbout)
	}
	return tally, nil
}

// inCodePoints gives offsets as Python counts them, and -1 for one inside a character.
func inCodePoints(tokens []tokenize.Token, text string) (ids, offsets []int32) {
	points, count := slices.Repeat([]int32{-1}, len(text)+1), int32(0)
	for at := range text + " " {
		points[at] = count
		count++
	}
	for _, token := range tokens {
		ids, offsets = append(ids, token.ID), append(offsets, points[token.Start], points[token.End])
	}
	return ids, offsets
}

// WriteTexts saves texts as the scripts read them.
func WriteTexts(path string, texts []string) error {
	list, err := json.Marshal(texts)
	if err != nil {
		return err
	}
	return os.WriteFile(path, list, 0o600)
}

// Python prepares a script to run on one thread.
func Python(python string, args ...string) *exec.Cmd {
	command := exec.Command(python, args...)
	command.Env = append(os.Environ(), "TOKENIZERS_PARALLELISM=false", "RAYON_NUM_THREADS=1", "OMP_NUM_THREADS=1", "TRANSFORMERS_VERBOSITY=error")
	command.Stderr = os.Stderr
	return command
}

// RealFolders has tokens_real.py, in the repository at root, lay out its folders beside the saved texts.
func RealFolders(python, root, textsPath string, flags ...string) ([]string, error) {
	script, out := filepath.Join(root, "bench/reference/tokens_real.py"), filepath.Join(filepath.Dir(textsPath), "real")
	names, err := Python(python, append([]string{script, textsPath, out}, flags...)...).Output()
	var folders []string
	for name := range strings.FieldsSeq(string(names)) {
		folders = append(folders, filepath.Join(out, name))
	}
	return folders, err
}

// CompareLive runs tokens.py on the texts, which are saved in textsPath, and gives a tally for each folder.
func CompareLive(python, root, textsPath string, texts, folders []string) ([]Tally, error) {
	script := filepath.Join(root, "bench/reference/tokens.py")
	command := Python(python, append([]string{script, textsPath}, folders...)...)
	output, err := command.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := command.Start(); err != nil {
		return nil, err
	}
	tallies, err := compareFolders(texts, folders, json.NewDecoder(output))
	if err != nil {
		output.Close() // ends the script
	}
	return tallies, errors.Join(err, command.Wait())
}

func compareFolders(texts, folders []string, results *json.Decoder) ([]Tally, error) {
	tallies := make([]Tally, len(folders))
	for i, folder := range folders {
		t, err := Load(os.DirFS(folder))
		if err == nil {
			tallies[i], err = Compare(t, texts, results)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", folder, err)
		}
	}
	return tallies, nil
}
