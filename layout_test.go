package tameez_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/tameez/tameez"

// layers lists the folders from the top down. A package may import those of its own layer and below.
var layers = []string{
	"bench", "tools", "cmd",
	"internal/cli", "internal/serve", "internal/lab", "internal/table",
	".",
	"internal/workflow", "internal/doctor", "internal/explain", "internal/catalog",
	"internal/classifier", "internal/encoder", "internal/train", "internal/hub", "internal/engine",
	"internal/text", "internal/model", "recipes", "studies",
	"internal/screen", "internal/safefile", "internal/parallel", "internal/memory",
}

func layerOf(importPath string) int {
	folder := strings.TrimPrefix(importPath, module+"/")
	if importPath == module {
		folder = "."
	}
	return slices.IndexFunc(layers, func(layer string) bool { return folder == layer || strings.HasPrefix(folder, layer+"/") })
}

func goList(t *testing.T, args ...string) string {
	out, err := exec.Command("go", append([]string{"list"}, args...)...).Output()
	must(t, err)
	return string(out)
}

func TestImportsPointDown(t *testing.T) {
	for line := range strings.Lines(goList(t, "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...")) {
		paths := strings.Fields(line)
		own := layerOf(paths[0])
		if own < 0 {
			t.Errorf("%s is in no layer", paths[0])
		}
		for _, path := range paths[1:] {
			if strings.HasPrefix(path, module) && layerOf(path) < own {
				t.Errorf("%s imports %s, which is above it", paths[0], path)
			}
		}
	}
}

func TestTheLibraryLinksNoFileFormatsOrTerminal(t *testing.T) {
	for path := range strings.FieldsSeq(goList(t, "-deps", ".")) {
		for _, heavy := range []string{"excelize", "parquet", "franz-go", "spf13", "vbauerster", "x/term", "internal/screen"} {
			if strings.Contains(path, heavy) {
				t.Errorf("package tameez links %s", path)
			}
		}
	}
}
