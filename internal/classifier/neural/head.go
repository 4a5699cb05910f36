// Package neural puts a head on any neural encoder, and trains the two to label comments.
package neural

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tameez/tameez/internal/engine/nn"
	"github.com/tameez/tameez/internal/engine/tensor"
	"github.com/tameez/tameez/internal/model"
)

// Head names a way from an encoder's tokens to logits.
type Head string

// The heads.
const (
	// Own is the head that the encoder's architecture comes with.
	Own Head = "own"
	// First reads the first token, through a hidden layer.
	First Head = "first"
	// Mean reads the mean of the tokens.
	Mean Head = "mean"
	// BiLSTM reads the mean of a BiLSTM's states.
	BiLSTM Head = "bilstm"
)

// The losses of two classes.
const softmax, binary = "softmax", "binary"

// Settings is the neural section of a recipe.
type Settings struct {
	Head Head `yaml:"head" json:"head"`
	// Hidden is the width of the hidden layer, or of each direction of the BiLSTM.
	Hidden  int     `yaml:"hidden" json:"hidden"`
	Dropout float32 `yaml:"dropout" json:"dropout"`
	// Loss says whether two classes get a logit each, or one between them.
	Loss string `yaml:"loss" json:"loss"`
}

// Validate names a setting that cannot work.
func (s Settings) Validate() error {
	const widest = 8192
	switch heads := []Head{Own, First, Mean, BiLSTM}; {
	case !slices.Contains(heads, s.Head):
		return fmt.Errorf("neural.head is %q, and must be one of %s", s.Head, heads)
	case s.Hidden < 1 || s.Hidden > widest:
		return fmt.Errorf("neural.hidden must be from 1 to %d", widest)
	case !(s.Dropout >= 0 && s.Dropout < 1):
		return errors.New("neural.dropout must be from 0 to below 1")
	case s.Loss != softmax && s.Loss != binary:
		return fmt.Errorf("neural.loss is %q, and must be %s or %s", s.Loss, softmax, binary)
	}
	return nil
}

// Apply gives so many logits for each text, by any head but Own.
func (s Settings) Apply(tokens *tensor.Tensor, outputs int) *tensor.Tensor {
	head, x := nn.Root.In("head").In(string(s.Head)), tokens
	switch s.Head {
	case First:
		x = head.Linear("hidden", x.Pick(0), s.Hidden).Activate(tensor.ReLU)
	case BiLSTM:
		x = head.BiLSTM("lstm", x, s.Hidden).Pool(tensor.Mean)
	default:
		x = x.Pool(tensor.Mean)
	}
	return head.Linear("output", x.Dropout(s.Dropout), outputs)
}

// Outputs names the logits that a task needs, and says whether each has a sigmoid of its own.
// Of two rivals the positive one is second, as is usual.
func (s Settings) Outputs(task model.Task) (names []string, sigmoid bool) {
	switch {
	case task.Kind == model.ManyClasses:
		return task.Labels, false
	case task.Kind == model.TwoClasses && s.Loss == softmax && len(task.Attributes) == 0:
		return []string{task.Labels[1], task.Labels[0]}, false
	}
	return task.Outputs(), true
}
