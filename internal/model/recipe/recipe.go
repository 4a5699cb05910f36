// Package recipe resolves a YAML recipe, the recipes that it builds on and --set values
// into a struct. It knows no settings itself: the struct's yaml tags say which keys exist.
package recipe

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"go.yaml.in/yaml/v4"
)

const (
	// Default is the recipe that is used, or built on, when none is named.
	Default = "ngram"
	// baseKey names the recipe whose settings a recipe starts from.
	baseKey     = "base"
	extension   = ".yaml"
	maxFileSize = 64 << 10
)

// Names lists the recipes of a book, a folder with one file for each.
func Names(book fs.FS) []string {
	files, _ := fs.Glob(book, "*"+extension) // the pattern is well formed
	for i, file := range files {
		files[i] = strings.TrimSuffix(file, extension)
	}
	return files
}

// Source returns one of a book's files as it was written. kind says what they are, such as "recipe".
func Source(book fs.FS, kind, name string) ([]byte, error) {
	data, err := fs.ReadFile(book, name+extension)
	if err != nil {
		return nil, fmt.Errorf("there is no %s %q%s", kind, name, suggest(name, Names(book), ""))
	}
	return data, nil
}

// Resolve fills into from a book's recipe or the user's own file, then from each key=value of sets.
func Resolve[T any](into *T, book fs.FS, nameOrFile string, sets []string) error {
	if err := load(into, book, nameOrFile); err != nil {
		return err
	}
	return Set(into, sets)
}

// Set applies each key=value of sets.
func Set[T any](into *T, sets []string) error {
	for _, set := range sets {
		node, err := parseSet(set)
		if err == nil {
			err = apply(into, node)
		}
		if err != nil {
			return fmt.Errorf("--set %s: %w", set, err)
		}
	}
	return nil
}

func load[T any](into *T, book fs.FS, name string) error {
	ownFile := isPath(name)
	data, err := Read(book, "recipe", name)
	if err != nil {
		return err
	}
	var document yaml.Node
	if err := yaml.Unmarshal(data, &document); err != nil {
		return fmt.Errorf("%s: %s", name, strings.Join(strings.Fields(err.Error()), " "))
	}
	if len(document.Content) == 0 || document.Content[0].Kind != yaml.MappingNode {
		return fmt.Errorf("%s: a recipe is a YAML mapping; \"tameez recipes %s\" prints one", name, Default)
	}
	settings := document.Content[0]
	base := takeBase(settings)
	if base == "" && ownFile {
		base = Default
	}
	if base != "" && (ownFile || base != name) { // a book's recipe names itself for the sake of its copies
		if _, err = Source(book, "recipe", base); err == nil {
			err = load(into, book, base)
		}
	}
	if err == nil {
		err = apply(into, settings)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

func isPath(name string) bool { return filepath.Ext(name) != "" || strings.ContainsAny(name, `/\`) }

// Read is Source, but takes a path for the user's own file.
func Read(book fs.FS, kind, path string) ([]byte, error) {
	if !isPath(path) {
		return Source(book, kind, path)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxFileSize+1))
	if len(data) > maxFileSize {
		return nil, fmt.Errorf("%s is larger than the %d KiB that a %s may be", path, maxFileSize>>10, kind)
	}
	return data, err
}

func takeBase(mapping *yaml.Node) string {
	for i := 0; i < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == baseKey {
			base := mapping.Content[i+1].Value
			mapping.Content = slices.Delete(mapping.Content, i, i+2)
			return base
		}
	}
	return ""
}

// parseSet turns a.b=value into the document {a: {b: value}}.
func parseSet(set string) (*yaml.Node, error) {
	path, value, ok := strings.Cut(set, "=")
	if !ok || strings.TrimSpace(value) == "" {
		return nil, errors.New("expected key=value, such as linear.c=0.3")
	}
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(value), &document); err != nil || len(document.Content) == 0 {
		return nil, errors.New("the value is not valid YAML")
	}
	node := document.Content[0]
	for _, key := range slices.Backward(strings.Split(strings.TrimSpace(path), ".")) {
		node = &yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{{Kind: yaml.ScalarNode, Value: key}, node}}
	}
	return node, nil
}

// suggest ends a message about an unknown name with the nearest known one, or with them all.
func suggest(name string, known []string, prefix string) string {
	distances := map[string]int{}
	for _, candidate := range known {
		distances[candidate] = levenshtein.ComputeDistance(strings.ToLower(name), candidate)
	}
	nearest := slices.MinFunc(slices.Sorted(maps.Keys(distances)), func(a, b string) int { return distances[a] - distances[b] })
	if distances[nearest] <= max(2, len(name)/3) || len(name) > 2 && strings.HasPrefix(nearest, name) {
		return fmt.Sprintf("; did you mean %q?", prefix+nearest)
	}
	return "; choose from " + strings.Join(known, ", ")
}
