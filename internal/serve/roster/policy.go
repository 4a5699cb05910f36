package roster

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tameez/tameez/internal/catalog"
	"github.com/tameez/tameez/internal/workflow"
)

// Action is what to do with a comment.
type Action uint8

// The actions, mildest first. Undecided is that of a model that flags nothing and was given no policy.
const (
	Undecided Action = iota
	Allow
	Review
	Block
)

func (a Action) String() string { return [...]string{"none", "allow", "review", "block"}[a] }

// Levels are the scores from which a comment is sent for review, or blocked.
// Without the first the model's own decision counts, and without the second nothing is blocked.
type Levels struct {
	Review *float64 `yaml:"review"`
	Block  *float64 `yaml:"block"`
}

// Rule acts on one signal. A level of zero is one that is not set.
type Rule struct {
	Signal        workflow.Signal
	Review, Block float64
}

// Policy gives a comment the sternest action of its rules.
type Policy []Rule

// usualBlock is a calibrated score, so about nine in ten of the comments that just reach it deserve it.
const usualBlock = 0.9

func newPolicy(signals workflow.Signals, asked map[string]Levels) (p Policy, err error) {
	named := func(name string) bool {
		return slices.ContainsFunc(slices.Collect(maps.Keys(asked)), func(key string) bool { return strings.EqualFold(key, name) })
	}
	for _, harm := range signals.Harms { // a rule for one label must not let the others through
		if !named(harm.Name) && !named(workflow.Risk) {
			p = append(p, Rule{harm, harm.Threshold, max(usualBlock, (1+harm.Threshold)/2)})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(asked)) {
		signal, levels := signals.Find(name), asked[name]
		if signal == nil {
			return nil, fmt.Errorf("its policy names %q, and its scores are %s", name, signals.Names())
		}
		rule := Rule{Signal: *signal, Review: signal.Threshold}
		if levels.Review != nil {
			rule.Review = *levels.Review
		}
		if levels.Block != nil {
			rule.Block = *levels.Block
		}
		p = append(p, rule)
	}
	return p, nil
}

func (l Levels) validate() error {
	for _, level := range []*float64{l.Review, l.Block} {
		if level != nil && !(*level > 0 && *level <= 1) {
			return fmt.Errorf("%v is not above 0 and at most 1", *level)
		}
	}
	if l.Review != nil && l.Block != nil && *l.Block < *l.Review {
		return fmt.Errorf("block, %v, is below review, %v", *l.Block, *l.Review)
	}
	return nil
}

// Decide never allows a comment that the model cannot read.
func (p Policy) Decide(scores []float64, warning catalog.Warning) (action Action) {
	if warning == catalog.UnknownScript {
		action = Review
	}
	for i := range p {
		action = max(action, p[i].decide(scores))
	}
	return action
}

func (r *Rule) decide(scores []float64) Action {
	switch score := r.Signal.Of(scores); {
	case r.Block > 0 && score >= r.Block:
		return Block
	case r.Review > 0 && score >= r.Review, r.Review == 0 && r.Signal.Raised(scores):
		return Review
	}
	return Allow
}

// Flags reports whether a signal is past its level: the policy's if it has a rule, or else the model's own.
func (p Policy) Flags(signal *workflow.Signal, scores []float64) bool {
	if at := slices.IndexFunc(p, func(r Rule) bool { return r.Signal.Name == signal.Name }); at >= 0 {
		return p[at].decide(scores) > Allow
	}
	return signal.Raised(scores)
}
