// Package study trains many models on one split, and says which to ship. A study is a YAML file:
// which recipes to run, with what changes, on which languages, and how to join them.
package study

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/tameez/tameez/internal/catalog"
	"github.com/tameez/tameez/internal/classifier/ensemble"
	"github.com/tameez/tameez/internal/model/metric"
	"github.com/tameez/tameez/internal/model/recipe"
	"github.com/tameez/tameez/internal/train"
	"github.com/tameez/tameez/internal/train/loop"
	"github.com/tameez/tameez/studies"
)

// Default is the study that runs when none is named.
const Default = "models"

// Study is an experiment. Each recipe is run in each variant, and each of those through each course of stages.
type Study struct {
	Name        string   `yaml:"name"`
	Description string   `yaml:"description"`
	Recipes     []string `yaml:"recipes"`
	// Set changes each recipe that has such a setting.
	Set      []string  `yaml:"set"`
	Variants []Variant `yaml:"variants"`
	// Stages lists courses of training. A stage is a language, a capital letter that stands for any, or "all".
	Stages [][]string `yaml:"stages"`
	// Languages is the most that a letter stands for.
	Languages int    `yaml:"languages"`
	Search    Search `yaml:"search"`
	Ensembles Joins  `yaml:"ensembles"`

	// Metric is the figure on val by which the best is chosen.
	Metric  string        `yaml:"metric"`
	MaxTime loop.Duration `yaml:"max_time"`
	// Keep says which models stay in the folder: all, or best.
	Keep string `yaml:"keep"`
}

// Variant is a change to a recipe.
type Variant struct {
	Name string   `yaml:"name"`
	For  Kinds    `yaml:"for"`
	Set  []string `yaml:"set"`
}

// Search adds variants that are drawn at random.
type Search struct {
	Trials int     `yaml:"trials"`
	Spaces []Space `yaml:"spaces"`
}

// Space lists the values to draw from for each setting.
type Space struct {
	For    Kinds               `yaml:"for"`
	Values map[string][]string `yaml:"values"`
}

// Kinds names an encoder, a classifier or both. With neither, any recipe will do.
type Kinds []string

func (k Kinds) match(r catalog.Recipe) bool {
	return !slices.ContainsFunc(k, func(kind string) bool { return kind != r.Encoder && kind != r.Classifier })
}

// Joins says which ensembles to make of a study's models.
type Joins struct {
	Methods []ensemble.Method `yaml:"methods"`
	// ChooseAmong is how many of the best models are tried in every combination.
	ChooseAmong int `yaml:"choose_among"`
}

// Metrics lists the figures that the best can be chosen by: those of which more is better.
var Metrics = slices.DeleteFunc(slices.Clone(metric.Names), func(name string) bool { return name == "ece" })

// Read gives a built-in study, or that of a YAML file.
func Read(nameOrFile string) (Study, error) {
	data, err := recipe.Read(studies.Book, "study", cmp.Or(nameOrFile, Default))
	if err != nil {
		return Study{}, err
	}
	s, err := parse(data)
	if err != nil {
		return s, fmt.Errorf("%s: %s; \"tameez studies %s\" prints a sound one", nameOrFile, strings.Join(strings.Fields(err.Error()), " "), Default)
	}
	return s, nil
}

func parse(data []byte) (Study, error) {
	s := Study{Name: "study", Languages: 3, Metric: "macro_f1", Keep: "all"}
	if err := yaml.Load(data, &s, yaml.WithKnownFields()); err != nil {
		return s, err
	}
	return s, s.validate()
}

func (s Study) validate() error {
	const mostTrials, mostToChooseAmong, mostStages = 1000, 8, 8
	switch {
	case !slices.Contains(Metrics, s.Metric):
		return fmt.Errorf("metric must be one of %s", Metrics)
	case s.Keep != "all" && s.Keep != "best":
		return errors.New("keep must be all or best")
	case s.MaxTime < 0 || s.Languages < 1:
		return errors.New("max_time must be 0 or more, and languages 1 or more")
	case s.Search.Trials < 0 || s.Search.Trials > mostTrials || (s.Search.Trials == 0) != (len(s.Search.Spaces) == 0):
		return fmt.Errorf("a search needs spaces, and from 1 to %d trials", mostTrials)
	case s.Search.Trials > 0 && len(s.Variants)+len(s.Stages) > 0:
		return errors.New("a search makes its own variants, and takes no stages")
	case s.Ensembles.ChooseAmong < 0 || s.Ensembles.ChooseAmong > mostToChooseAmong:
		return fmt.Errorf("ensembles.choose_among must be from 0 to %d", mostToChooseAmong)
	case slices.ContainsFunc(s.Ensembles.Methods, func(m ensemble.Method) bool { return !slices.Contains(ensemble.Methods, m) }):
		return fmt.Errorf("ensembles.methods must be among %s", ensemble.Methods)
	case slices.ContainsFunc(s.Variants, func(v Variant) bool { return v.Name == "" }):
		return errors.New("each variant needs a name")
	case slices.ContainsFunc(s.Stages, func(course []string) bool { return len(course) == 0 || len(course) > mostStages }):
		return fmt.Errorf("each course needs from 1 to %d stages", mostStages)
	}
	for _, space := range s.Search.Spaces {
		for _, key := range slices.Sorted(maps.Keys(space.Values)) {
			if len(space.Values[key]) == 0 {
				return fmt.Errorf("the search has no values for %s", key)
			}
		}
	}
	return nil
}

// goal is what thresholds are chosen for: the study's metric, if they can be chosen for that.
func (s Study) goal() train.Goal {
	if slices.Contains(train.Goals, train.Goal(s.Metric)) {
		return train.Goal(s.Metric)
	}
	return train.MacroF1
}

// WithRecipes replaces the study's own. Its time budget was meant for those, unless it is a search, which only that ends.
func (s Study) WithRecipes(recipes []string) Study {
	if s.Recipes = recipes; s.Search.Trials == 0 {
		s.MaxTime = 0
	}
	return s
}
