// Package ensemble joins the scores of several models: by vote, weighted average or stacking.
package ensemble

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/tameez/tameez/internal/hub/safetensors"
	"github.com/tameez/tameez/internal/model"
)

// Method is a way to join scores.
type Method string

// The methods.
const (
	Vote    Method = "vote"
	Average Method = "average"
	Stack   Method = "stack"
)

// Methods lists them, the simplest first.
var Methods = []Method{Vote, Average, Stack}

// MostMembers is the size of the largest ensemble.
const MostMembers = 30

// Settings is the ensemble section of a recipe.
type Settings struct {
	// Members names trained models, or recipes to train first.
	Members []string `yaml:"members,flow" json:"members"`
	Method  Method   `yaml:"method" json:"method"`
	// Weights has one for each member, in a vote or an average. Without it, votes are equal and an average learns its own.
	Weights []float64 `yaml:"weights,flow" json:"weights,omitempty"`
	// Reversed records which members have two classes the other way round, and Columns the feature columns that they read.
	Reversed []bool   `yaml:"reversed,flow" json:"reversed,omitempty"`
	Columns  []string `yaml:"columns,flow" json:"columns,omitempty"`
}

// Validate names a setting that cannot work.
func (s Settings) Validate() error {
	switch {
	case len(s.Members) < 2 || len(s.Members) > MostMembers:
		return fmt.Errorf("ensemble.members needs from 2 to %d model folders or recipes", MostMembers)
	case !slices.Contains(Methods, s.Method):
		return fmt.Errorf("ensemble.method is %q, and must be one of %s", s.Method, Methods)
	case len(s.Weights) == 0:
		return nil
	case s.Method == Stack:
		return errors.New("stacking learns its own weights: leave ensemble.weights out, or set ensemble.method to vote or average")
	case len(s.Weights) != len(s.Members) || slices.ContainsFunc(s.Weights, func(w float64) bool { return !(w > 0 && w < 1e9) }):
		return fmt.Errorf("ensemble.weights needs a number above 0 for each of the %d members", len(s.Members))
	}
	return nil
}

// Opinion is one member's scores for some rows, with the thresholds that make labels of them.
type Opinion struct {
	Scores model.Matrix
	model.Decision
}

// Combiner turns opinions into logits.
type Combiner struct {
	Task   model.Task
	Method Method
	// Weights has a row for each output and a column for each member. Only a stack's rows differ, and only it uses Intercepts.
	Weights    model.Vectors
	Intercepts []float32
}

// Logits fills out with a row for each row of the opinions.
func (c Combiner) Logits(opinions []Opinion, out model.Matrix) {
	for r := range out.Rows() {
		for output := range out.Columns {
			p := inside(c.probability(opinions, r, output))
			if out.Row(r)[output] = model.Logit(p); c.Task.Kind == model.ManyClasses {
				out.Row(r)[output] = math.Log(p)
			}
		}
	}
}

func (c Combiner) probability(opinions []Opinion, r, output int) float64 {
	sum := 0.0
	for i, o := range opinions {
		switch weight, score := float64(c.Weights.Row(output)[i]), o.Scores.At(r, output); c.Method {
		case Vote:
			// The scores together weigh less than one vote, so they only settle a tie.
			tieBreak := 1 / float64(len(opinions)+1)
			if sum += weight * tieBreak * score; o.Says(c.Task, r, output) {
				sum += weight * (1 - tieBreak)
			}
		case Average:
			sum += weight * score
		case Stack:
			sum += weight * model.Logit(inside(score))
		}
	}
	if c.Method == Stack {
		return model.Sigmoid(sum + float64(c.Intercepts[output]))
	}
	return sum
}

// Says reports whether the answer for a row is a yes to one output.
func (o Opinion) Says(task model.Task, r, output int) bool {
	if task.Kind == model.ManyClasses {
		return o.Label(task, o.Scores.Row(r)) == output
	}
	return o.Passes(o.Scores.Row(r), output)
}

// inside keeps a probability off 0 and 1, whose logits are infinite.
func inside(p float64) float64 {
	const edge = 1e-7
	return min(max(p, edge), 1-edge)
}

const weightsTensor, interceptsTensor = "ensemble.weights", "ensemble.intercepts"

// Save puts the combiner's tensors in f.
func (c Combiner) Save(f *safetensors.File) {
	safetensors.Put(f, weightsTensor, c.Weights.Data, c.Weights.Rows(), c.Weights.Width)
	safetensors.Put(f, interceptsTensor, c.Intercepts, len(c.Intercepts))
}

// Load takes a combiner's tensors from f.
func Load(f *safetensors.File, task model.Task, s Settings) (c Combiner, err error) {
	c = Combiner{Task: task, Method: s.Method, Weights: model.Vectors{Width: len(s.Members)}}
	outputs := len(task.Outputs())
	if c.Weights.Data, err = safetensors.Take[float32](f, weightsTensor, outputs, len(s.Members)); err == nil {
		c.Intercepts, err = safetensors.Take[float32](f, interceptsTensor, outputs)
	}
	return c, err
}
