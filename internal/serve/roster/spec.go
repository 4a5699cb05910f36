package roster

import (
	"fmt"
	"slices"
	"strings"
)

// Spec says which model to serve under a name, and how.
type Spec struct {
	Name string `yaml:"name"`
	Path string `yaml:"path"`
	// These mean what the flags of "tameez score" do.
	Precision string   `yaml:"precision"`
	LongText  string   `yaml:"long_text"`
	Window    int      `yaml:"window"`
	Positive  string   `yaml:"positive"`
	Harmless  string   `yaml:"harmless"`
	Lexicon   []string `yaml:"lexicon"`
	Allow     []string `yaml:"allow"`

	Languages []string          `yaml:"languages"`
	Policy    map[string]Levels `yaml:"policy"`
}

// IsName reports whether a model may be called so.
func IsName(name string) bool {
	return name != "" && strings.Trim(strings.ToLower(name), "abcdefghijklmnopqrstuvwxyz0123456789_.-") == ""
}

// Validate finds what is wrong with specs before any model is loaded.
func Validate(specs []Spec) error {
	for i, s := range specs {
		switch {
		case !IsName(s.Name):
			return fmt.Errorf("model %d is called %q: give it a name of letters, digits and _.-", i+1, s.Name)
		case s.Path == "":
			return fmt.Errorf("the model %s has no path: give a folder, ORG/NAME or builtin", s.Name)
		case slices.ContainsFunc(specs[:i], func(other Spec) bool { return other.Name == s.Name }):
			return fmt.Errorf("two models are called %s: give each a name of its own", s.Name)
		}
		for name, levels := range s.Policy {
			if err := levels.validate(); err != nil {
				return fmt.Errorf("the policy of %s, for %q: %w", s.Name, name, err)
			}
		}
	}
	return nil
}

// Target names one score of one model. Left empty, they are the first model and the usual score.
type Target struct {
	Model string `yaml:"model"`
	Label string `yaml:"label"`
}

// Lineup is the models at one moment, so that a request sees one version of each.
type Lineup []*Live

// Find gives a model by name, the first for "", or nil.
func (l Lineup) Find(name string) *Live {
	for _, live := range l {
		if name == "" || live.Name == name {
			return live
		}
	}
	return nil
}

// Names lists the models, for a message.
func (l Lineup) Names() string {
	var names []string
	for _, live := range l {
		names = append(names, live.Name)
	}
	return strings.Join(names, ", ")
}
