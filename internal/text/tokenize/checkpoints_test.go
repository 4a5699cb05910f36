//go:build checkpoints

package tokenize_test

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tameez/tameez/internal/text/tokenize/reference"
)

const root = "../../.."

// mixedTexts are the awkward texts, and then scraps of them among random characters.
func mixedTexts(t *testing.T, count int) []string {
	texts := awkwardTexts(t)
	sources, random := len(texts), rand.New(rand.NewPCG(1, 2))
	for range count {
		var text strings.Builder
		for range random.IntN(8) {
			source := []rune(texts[random.IntN(sources)])
			source = source[random.IntN(len(source)+1):]
			text.WriteString(string(source[:min(len(source), random.IntN(14))]))
			if limit := []int32{0x80, 0x400, 0x3400, 0x20000, 0, 0}[random.IntN(6)]; limit > 0 {
				text.WriteRune(random.Int32N(limit))
			}
		}
		texts = append(texts, text.String())
	}
	return texts
}

func TestRealAndTinyTokenizersMatchTransformersLive(t *testing.T) {
	python := os.Getenv("TAMEEZ_PYTHON")
	if python == "" {
		t.Fatal("set TAMEEZ_PYTHON to a Python with transformers, sentencepiece and protobuf")
	}
	work, texts := t.TempDir(), mixedTexts(t, 4000)
	textsPath := filepath.Join(work, "texts.json")
	must(t, reference.WriteTexts(textsPath, texts))
	folders, err := reference.RealFolders(python, root, textsPath)
	must(t, err)
	for _, c := range tinyCheckpoints(t) {
		folder := filepath.Join(work, "tiny-"+c.name)
		must(t, os.CopyFS(folder, c.files))
		folders = append(folders, folder)
	}
	tallies, err := reference.CompareLive(python, root, textsPath, texts, folders)
	must(t, err)
	for i, tally := range tallies {
		if tally.First != "" || tally.Tokens == 0 {
			t.Errorf("%s: %+v", filepath.Base(folders[i]), tally)
		}
	}
}
