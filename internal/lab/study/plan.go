package study

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"unicode"

	"github.com/tameez/tameez/internal/catalog"
	"github.com/tameez/tameez/internal/classifier/ensemble"
	"github.com/tameez/tameez/internal/engine/cpu"
	"github.com/tameez/tameez/internal/train"
	"github.com/tameez/tameez/internal/workflow"
)

// joinOthers, among a study's recipes, stacks the study's other models.
const joinOthers = "ensemble"

// mostRuns is far past any study that someone would wait for.
const mostRuns = 5000

// Plan is a study with its recipes resolved, which needs no rows.
type Plan struct {
	Study
	runs []*run
	// sets are the user's, and notes tells which recipes one did not apply to.
	sets, notes []string
}

// run is the making of one model.
type run struct {
	// name is also that of its folder and its files.
	name   string
	recipe catalog.Recipe
	// changes are the settings that tell it from the other variants of its recipe.
	changes []string
	// optional marks a trial of a search, which is no loss if time runs out.
	optional bool

	// language picks its rows, and is empty for all. after is the stage that it goes on from, or nil.
	language string
	after    *run
}

// Plan resolves the recipes. Each of sets changes those that have such a setting, and overrules the study.
func (s Study) Plan(sets []string, seed uint64) (*Plan, error) {
	p := &Plan{Study: s, sets: sets}
	recipes := slices.DeleteFunc(slices.Clone(s.Recipes), func(name string) bool { return name == joinOthers })
	if len(recipes) < len(s.Recipes) && !slices.Contains(s.Ensembles.Methods, ensemble.Stack) {
		p.Ensembles.Methods = append(slices.Clone(s.Ensembles.Methods), ensemble.Stack)
	}
	if s.goal() != train.MacroF1 { // which recipes have already, unless their author chose otherwise
		p.sets = append([]string{"train.threshold_goal=" + string(s.goal())}, sets...)
	}
	fitting, err := p.shareOut(recipes, slices.Concat(s.Set, p.sets))
	if err != nil {
		return nil, err
	}
	var byRecipe [][]*run
	for _, name := range recipes {
		runs, err := s.variantsOf(name, fitting[name], seed)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		byRecipe = append(byRecipe, runs)
	}
	if p.runs = slices.Concat(byRecipe...); s.Search.Trials > 0 {
		p.runs = inTurns(byRecipe) // so that the time is shared
	}
	return p, nil
}

// shareOut gives each recipe the settings that it has. One that no recipe has is an error.
func (p *Plan) shareOut(recipes, sets []string) (map[string][]string, error) {
	fitting, lacking, cause := map[string][]string{}, map[string][]string{}, map[string]error{}
	for _, name := range recipes {
		if _, twice := fitting[name]; twice {
			return nil, fmt.Errorf("the recipe %s is listed twice", name)
		}
		if _, err := catalog.ResolveRecipe(name, nil); err != nil {
			return nil, err
		}
		fitting[name] = slices.Clone(sets)
		if _, err := catalog.ResolveRecipe(name, sets); err == nil { // some settings are sound only together
			continue
		}
		fitting[name] = nil
		for _, set := range sets {
			if _, err := catalog.ResolveRecipe(name, append(slices.Clone(fitting[name]), set)); err == nil {
				fitting[name] = append(fitting[name], set)
			} else if lacking[set] = append(lacking[set], name); cause[set] == nil || !isMisfit(err) {
				cause[set] = err
			}
		}
	}
	for _, set := range sets {
		if len(lacking[set]) == 0 {
			continue
		} else if len(lacking[set]) == len(recipes) || !isMisfit(cause[set]) {
			return nil, cause[set]
		}
		key, _, _ := strings.Cut(set, "=")
		p.notes = append(p.notes, fmt.Sprintf("%s does not apply to %s", key, strings.Join(lacking[set], ", ")))
	}
	return fitting, nil
}

func isMisfit(err error) bool {
	_, is := errors.AsType[catalog.Misfit](err)
	return is
}

// variantsOf gives the runs of one recipe.
func (s Study) variantsOf(name string, sets []string, seed uint64) (runs []*run, err error) {
	base, err := catalog.ResolveRecipe(name, sets)
	if err != nil {
		return nil, err
	}
	variants := s.Variants
	if len(variants) == 0 {
		variants = append([]Variant{{}}, s.Search.draw(base, sets, seed)...)
	}
	for _, v := range variants {
		if !v.For.match(base) {
			continue
		}
		r := &run{name: joinName(workflow.ShortName(name), v.Name), changes: v.Set, optional: s.Search.Trials > 0 && v.Name != ""}
		if r.recipe, err = catalog.ResolveRecipe(name, slices.Concat(sets, v.Set)); err != nil {
			return nil, fmt.Errorf("the variant %s: %w", v.Name, err)
		}
		runs = append(runs, r)
	}
	if len(runs) == 0 {
		return nil, fmt.Errorf("the study %s has nothing for this kind of recipe: it is for those such as %s", s.Name, strings.Join(variants[0].For, " with "))
	} else if len(runs) == 1 && s.Search.Trials > 0 {
		return nil, fmt.Errorf("the study %s has no settings to search for this recipe", s.Name)
	}
	return runs, nil
}

// draw gives different variants of a recipe. It leaves alone what the user has set.
func (s Search) draw(r catalog.Recipe, fixed []string, seed uint64) (variants []Variant) {
	values := map[string][]string{}
	for _, space := range s.Spaces {
		if space.For.match(r) {
			maps.Copy(values, space.Values)
		}
	}
	for _, set := range fixed {
		key, _, _ := strings.Cut(set, "=")
		delete(values, strings.TrimSpace(key))
	}
	const triesForEach = 10 // a small space runs out of new draws
	random, drawn := rand.New(rand.NewPCG(seed, 0x5ea4c4)), map[string]bool{"": true}
	for try := 0; try < triesForEach*s.Trials && len(variants) < s.Trials; try++ {
		v := Variant{Name: fmt.Sprintf("trial-%02d", len(variants)+1)}
		for _, key := range slices.Sorted(maps.Keys(values)) {
			v.Set = append(v.Set, key+"="+values[key][random.IntN(len(values[key]))])
		}
		if all := strings.Join(v.Set, " "); !drawn[all] {
			variants, drawn[all] = append(variants, v), true
		}
	}
	return variants
}

func inTurns(lists [][]*run) (all []*run) {
	for turn, more := 0, true; more; turn++ {
		more = false
		for _, list := range lists {
			if turn < len(list) {
				all, more = append(all, list[turn]), true
			}
		}
	}
	return all
}

// SetPrecision is catalog.Recipe.SetPrecision, for each recipe that has one.
func (p *Plan) SetPrecision(precision cpu.Precision) (err error) {
	applied := false
	for _, r := range p.runs {
		err = r.recipe.SetPrecision(precision)
		applied = applied || err == nil
	}
	if applied {
		return nil
	}
	return err
}

// joinName makes a name that is safe for a file on any system from parts that may be the user's text.
func joinName(parts ...string) string {
	const longestPart = 32
	var safe []string
	for _, part := range parts {
		words := strings.FieldsFunc(strings.ToLower(part), func(r rune) bool { return !unicode.In(r, unicode.L, unicode.M, unicode.Nd) && r != '_' })
		if runes := []rune(strings.Join(words, "-")); len(runes) > 0 {
			safe = append(safe, string(runes[:min(len(runes), longestPart)]))
		}
	}
	return strings.Join(safe, ".")
}

// names hands out each name once.
type names map[string]bool

func (n names) take(wanted string) string {
	if wanted == "" {
		wanted = "model"
	}
	name := wanted
	for i := 2; n[name]; i++ {
		name = fmt.Sprintf("%s-%d", wanted, i)
	}
	n[name] = true
	return name
}
