package meta

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Settings names the columns to learn from. A zero stands for the default.
type Settings struct {
	Columns []string `yaml:"columns,flow" json:"columns,omitempty"`
	// Numbers, Times and Categories overrule the kind that a column's values suggest.
	Numbers    []string `yaml:"numbers,flow" json:"numbers,omitempty"`
	Times      []string `yaml:"times,flow" json:"times,omitempty"`
	Categories []string `yaml:"categories,flow" json:"categories,omitempty"`
	// Bins is about how many ranges a linear model cuts a number or a time into.
	Bins int `yaml:"bins" json:"bins,omitempty"`
	// A category is rare unless it has MinCount rows, and is among the MaxCategories commonest.
	MinCount      int `yaml:"min_count" json:"min_count,omitempty"`
	MaxCategories int `yaml:"max_categories" json:"max_categories,omitempty"`
	// Weight is that of each column beside a comment's n-grams, which together weigh 1.
	Weight float64 `yaml:"weight" json:"weight,omitempty"`
}

const (
	usualBins, mostBins             = 16, 256
	usualCategories, mostCategories = 200, 10_000
	usualMinCount                   = 5
	mostColumns                     = 256

	// UsualWeight is the default of Settings.Weight.
	UsualWeight = 0.15
)

// Names lists the columns. Nil settings have none.
func (s *Settings) Names() []string {
	if s == nil {
		return nil
	}
	return s.Columns
}

// Validate names a setting that cannot work.
func (s Settings) Validate() error {
	switch {
	case len(s.Columns) > mostColumns:
		return fmt.Errorf("meta.columns lists %d columns, and the limit is %d", len(s.Columns), mostColumns)
	case s.Bins < 0 || s.Bins == 1 || s.Bins > mostBins:
		return fmt.Errorf("meta.bins must be from 2 to %d", mostBins)
	case s.MinCount < 0 || s.MaxCategories < 0 || s.MaxCategories > mostCategories:
		return fmt.Errorf("meta.min_count must be at least 1, and meta.max_categories from 1 to %d", mostCategories)
	case !(s.Weight >= 0 && s.Weight <= 10):
		return errors.New("meta.weight must be above 0 and at most 10")
	}
	for i, name := range s.Columns {
		switch _, err := strconv.Atoi(strings.TrimSpace(name)); {
		case strings.TrimSpace(name) == "":
			return errors.New("a feature column needs a name")
		case err == nil:
			return fmt.Errorf("the feature column %s needs a name, by which the model finds it in other files; in a file without a header that is \"column %[1]s\"", name)
		case slices.ContainsFunc(s.Columns[:i], func(earlier string) bool { return strings.EqualFold(earlier, name) }):
			return fmt.Errorf("the feature column %q is listed twice", name)
		}
	}
	overruled := slices.Concat(s.Numbers, s.Times, s.Categories)
	for i, name := range overruled {
		if !slices.Contains(s.Columns, name) {
			return fmt.Errorf("%q is given a kind, but is not a feature column: add it with --feature-column, or to meta.columns", name)
		} else if slices.Contains(overruled[:i], name) {
			return fmt.Errorf("%q stands twice in meta.numbers, meta.times and meta.categories: keep it in one", name)
		}
	}
	return nil
}

// kindOf gives the kind that a column is said to have, or "".
func (s Settings) kindOf(name string) Kind {
	switch {
	case slices.Contains(s.Numbers, name):
		return Number
	case slices.Contains(s.Times, name):
		return Time
	case slices.Contains(s.Categories, name):
		return Category
	}
	return ""
}
