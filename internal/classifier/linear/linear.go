// Package linear fits linear classifiers, one output against the rest, to sparse or dense features.
package linear

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/tameez/tameez/internal/engine/kernel"
	"github.com/tameez/tameez/internal/engine/sparse"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/train"
)

// The solvers.
const (
	ConjugateGradients = "cg"
	SGD                = "sgd"
)

// The losses. Conjugate gradients square the hinge.
const (
	Hinge    = "hinge"
	Logistic = "logistic"
)

// Settings chooses a solver and the values that it tries on the validation rows.
type Settings struct {
	Solver string `yaml:"solver" json:"solver"`
	// Loss is Hinge if it is empty.
	Loss string `yaml:"loss,omitempty" json:"loss,omitempty"`
	// C is the cost of a mistake against the size of the weights. Smaller is more regular.
	C []float64 `yaml:"c,flow" json:"c"`
	// Emphasis scales each feature by this power of its naive-Bayes log ratio (cg only).
	Emphasis []float64 `yaml:"emphasis,flow" json:"emphasis"`
	// Inherit is how much of another model's weights to start from, when there is one.
	Inherit []float64 `yaml:"inherit,flow" json:"inherit,omitempty"`
	// MaxSteps bounds the passes over the data.
	MaxSteps int `yaml:"max_steps" json:"max_steps"`
	// Tolerance stops the solver once a pass has this little left to gain.
	Tolerance float64 `yaml:"tolerance" json:"tolerance"`
}

// Validate names a setting that cannot work.
func (s Settings) Validate() error {
	within := func(values []float64, low, high float64) bool {
		return len(values) > 0 && slices.Min(values) >= low && slices.Max(values) <= high
	}
	switch {
	case s.Solver != ConjugateGradients && s.Solver != SGD:
		return fmt.Errorf("linear.solver is %q, and must be %s or %s", s.Solver, ConjugateGradients, SGD)
	case s.Loss != "" && s.Loss != Hinge && s.Loss != Logistic:
		return fmt.Errorf("linear.loss is %q, and must be %s or %s", s.Loss, Hinge, Logistic)
	case s.Solver == SGD && s.Loss == Logistic:
		return errors.New("linear.loss must be hinge with the sgd solver")
	case !within(s.C, 1e-6, 1e4):
		return errors.New("linear.c needs one or more values from 0.000001 to 10000")
	case !within(s.Emphasis, 0, 2):
		return errors.New("linear.emphasis needs one or more values from 0 to 2")
	case s.Inherit != nil && !within(s.Inherit, 0, 1):
		return errors.New("linear.inherit needs one or more values from 0 to 1")
	case s.Solver == SGD && !within(s.Emphasis, 0, 0):
		return errors.New("linear.emphasis must be 0 with the sgd solver")
	case s.MaxSteps < 1 || !(s.Tolerance >= 0 && s.Tolerance < 1):
		return errors.New("linear.max_steps must be at least 1, and linear.tolerance from 0 to below 1")
	}
	return nil
}

// Data is encoded comments with their targets.
type Data struct {
	X sparse.Matrix
	// Flags may have no columns.
	Flags Flags
	model.Examples
}

// problem is what a solver is given.
type problem struct {
	model.Job
	Settings
	fit     model.Examples
	x, valX matrix
	// prior is where the weights start. Conjugate gradients also regularise toward it.
	prior Weights
}

// candidate is one setting, and what it gave.
type candidate struct {
	c, emphasis, inherit float64
	name                 string
	steps                int
	Weights
	valLogits model.Matrix
}

func (s Settings) candidates(hasPrior bool) (all []candidate) {
	inherits := []float64{1}
	if hasPrior && s.Inherit != nil {
		inherits = s.Inherit
	}
	for _, inherit := range inherits {
		for _, emphasis := range s.Emphasis {
			for _, c := range s.C {
				name := fmt.Sprintf("c=%g emphasis=%g", c, emphasis)
				if hasPrior {
					name += fmt.Sprintf(" inherit=%g", inherit)
				}
				all = append(all, candidate{c: c, emphasis: emphasis, inherit: inherit, name: name})
			}
		}
	}
	return all
}

// Fit tries every setting on fit, and keeps the one with the lowest calibrated loss on val.
// The prior may be empty, or cover only the first features.
func Fit(ctx context.Context, job model.Job, s Settings, prior Weights, fit, val Data) (Weights, []model.Trial, error) {
	p := problem{Job: job, Settings: s, fit: fit.Examples,
		x: sparseMatrix(fit.X).withFlags(fit.Flags, job.Threads), valX: sparseMatrix(val.X).withFlags(val.Flags, job.Threads)}
	candidates := p.start(prior)
	return p.choose(val.Examples, func(judge func(candidate)) error {
		if s.Solver == SGD {
			return p.descend(ctx, &fit, &val, candidates, judge)
		}
		return p.solveTogether(ctx, candidates, judge)
	})
}

// start takes a copy of the prior, and lists the settings to try.
func (p *problem) start(prior Weights) []candidate {
	p.prior = p.zeroWeights()
	copy(p.prior.ByFeature, prior.ByFeature)
	copy(p.prior.Intercepts, prior.Intercepts)
	return p.candidates(prior.Intercepts != nil)
}

// choose keeps the best of the candidates that solve finishes.
func (p problem) choose(val model.Examples, solve func(judge func(candidate)) error) (best Weights, trials []model.Trial, err error) {
	if p.Loss == Logistic || p.x.standardised {
		if _, err := kernel.Default(); err != nil {
			return Weights{}, nil, err
		}
	}
	chosen := 0
	err = solve(func(c candidate) {
		loss := train.HeldOutLoss(p.Task.Kind, c.valLogits, val)
		trials = append(trials, model.Trial{Name: c.name, Steps: c.steps, ValLoss: loss})
		if len(trials) == 1 || loss < trials[chosen].ValLoss {
			best, chosen = c.Weights, len(trials)-1
		}
	})
	if err != nil {
		return Weights{}, nil, err
	}
	trials[chosen].Chosen = true
	return best, trials, nil
}

func (p problem) zeroWeights() Weights {
	return Weights{make([]float32, p.x.Columns()*p.fit.Targets.Columns), make([]float32, p.fit.Targets.Columns)}
}

// begin gives a candidate room for its results.
func (p problem) begin(c candidate) candidate {
	c.Weights, c.valLogits = p.zeroWeights(), model.NewMatrix(p.valX.Rows(), p.fit.Targets.Columns)
	return c
}
