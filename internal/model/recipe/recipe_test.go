package recipe

import (
	"os"
	"reflect"
	"strings"
	"testing"
	"testing/fstest"
)

type (
	settings struct {
		Name   string  `yaml:"name"`
		Solver *solver `yaml:"solver,omitempty"`
	}
	solver struct {
		Steps int       `yaml:"steps"`
		Rates []float64 `yaml:"rates"`
	}
)

func resolveFile(t *testing.T, source string, sets ...string) (settings, error) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("mine.yaml", []byte(source), 0o666); err != nil {
		t.Fatal(err)
	}
	book := fstest.MapFS{
		Default + ".yaml": {Data: []byte("name: first\nsolver: {steps: 5, rates: [1, 2]}")},
		"second.yaml":     {Data: []byte("base: " + Default + "\nname: second")},
	}
	var s settings
	err := Resolve(&s, book, "mine.yaml", sets)
	return s, err
}

func TestLaterLayersWin(t *testing.T) {
	for _, c := range []struct {
		source string
		sets   []string
		want   settings
	}{
		{"\ufeffsolver:\r\n  steps: 7\r\n", nil, settings{"first", &solver{7, []float64{1, 2}}}},
		{"base: second", []string{"solver.rates=0.5"}, settings{"second", &solver{5, []float64{0.5}}}},
		{"name: mine", []string{"solver.rates=3,4,5", "name=a=b"}, settings{"a=b", &solver{5, []float64{3, 4, 5}}}},
	} {
		if got, err := resolveFile(t, c.source, c.sets...); err != nil || !reflect.DeepEqual(got, c.want) {
			t.Errorf("%q with %q: got %v %v, %v", c.source, c.sets, got.Name, got.Solver, err)
		}
	}
}

func TestMistakesAreNamed(t *testing.T) {
	for source, want := range map[string]string{
		"nmae: x":                  `mine.yaml: line 1: unknown key "nmae"; did you mean "name"?`,
		"steps: 3":                 `did you mean "solver.steps"?`,
		"solver: {momentum: 1}":    "choose from steps, rates",
		"solver: {steps: 1.5}":     "solver.steps takes a whole number",
		"solver: {rates: [fast]}":  "a list, each item a number",
		"solver: 3":                "takes the keys steps, rates",
		"name: a\nname: b":         "line 2: name is given twice",
		"base: secnod":             `did you mean "second"?`,
		"base: mine.yaml":          "there is no recipe",
		"- a list":                 "a recipe is a YAML mapping",
		strings.Repeat("#", 1<<17): "larger than",
	} {
		if _, err := resolveFile(t, source); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
