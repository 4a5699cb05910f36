// Package neural puts a head on any neural encoder, and trains the two to label comments.
package neural

import (
	"errors"
	"fmt"
	"math"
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
	// LSTM and BiLSTM read the pooled states of such a network.
	LSTM   Head = "lstm"
	BiLSTM Head = "bilstm"
	// Dual has one BiLSTM for the comment and one for its context.
	Dual Head = "dual"
	// Transformer is a small one, which learns from nothing.
	Transformer Head = "transformer"
)

// The losses of two classes.
const softmax, binary = "softmax", "binary"

// Settings is the neural section of a recipe.
type Settings struct {
	Head Head `yaml:"head" json:"head"`
	// Hidden is the width of the hidden layer, of each direction of an LSTM, or of a transformer's feed-forward layers.
	Hidden  int     `yaml:"hidden" json:"hidden"`
	Dropout float32 `yaml:"dropout" json:"dropout"`
	// Pooling is mean, which is the default, or max.
	Pooling string `yaml:"pooling" json:"pooling,omitempty"`
	// InputDropout is the share of the encoder's values that training drops.
	InputDropout float32 `yaml:"input_dropout" json:"input_dropout,omitempty"`
	// Layers and Heads are those of a transformer.
	Layers int `yaml:"layers" json:"layers,omitempty"`
	Heads  int `yaml:"heads" json:"heads,omitempty"`
	// Loss says whether two classes get a logit each, or one between them.
	Loss string `yaml:"loss" json:"loss"`
}

// Validate names a setting that cannot work.
func (s Settings) Validate() error {
	const widest, most = 8192, 64
	switch heads := []Head{Own, First, Mean, LSTM, BiLSTM, Dual, Transformer}; {
	case !slices.Contains(heads, s.Head):
		return fmt.Errorf("neural.head is %q, and must be one of %s", s.Head, heads)
	case s.Hidden < 1 || s.Hidden > widest:
		return fmt.Errorf("neural.hidden must be from 1 to %d", widest)
	case !(min(s.Dropout, s.InputDropout) >= 0 && max(s.Dropout, s.InputDropout) < 1):
		return errors.New("neural.dropout and neural.input_dropout must be from 0 to below 1")
	case !slices.Contains([]string{"", "mean", "max"}, s.Pooling):
		return fmt.Errorf("neural.pooling is %q, and must be mean or max", s.Pooling)
	case s.Head == Transformer && (min(s.Layers, s.Heads) < 1 || max(s.Layers, s.Heads) > most):
		return fmt.Errorf("neural.layers and neural.heads must be from 1 to %d", most)
	case s.Loss != softmax && s.Loss != binary:
		return fmt.Errorf("neural.loss is %q, and must be %s or %s", s.Loss, softmax, binary)
	}
	return nil
}

// Shape is the settings that the head's weights are made for.
func (s Settings) Shape() Settings {
	s.Dropout, s.InputDropout = 0, 0
	return s
}

// Apply gives so many logits for each text, by any head but Own.
func (s Settings) Apply(tokens *tensor.Tensor, outputs int) *tensor.Tensor {
	head, x := nn.Root.In("head").In(string(s.Head)), tokens.Dropout(s.InputDropout)
	pooling := tensor.Mean
	if s.Pooling == "max" {
		pooling = tensor.Max
	}
	bothWays := func(name string, x *tensor.Tensor) *tensor.Tensor { // pooled apart, which spares joining every token's states
		return head.LSTM(name, x, s.Hidden).Pool(pooling).Concat(head.ReverseLSTM(name, x, s.Hidden).Pool(pooling))
	}
	switch s.Head {
	case First:
		x = head.Linear("hidden", x.Pick(0), s.Hidden).Activate(tensor.ReLU)
	case LSTM:
		x = head.LSTM("lstm", x, s.Hidden).Pool(pooling)
	case BiLSTM:
		x = bothWays("lstm", x)
	case Dual:
		x = bothWays("comment", x.Part(0)).Concat(bothWays("context", x.Part(1)))
	case Transformer:
		x = s.transform(head, x).Pool(pooling)
	default:
		x = x.Pool(pooling)
	}
	return head.Linear("output", x.Dropout(s.Dropout), outputs)
}

// transform has rotary positions, which need no table and so no limit on the length.
func (s Settings) transform(in nn.Scope, x *tensor.Tensor) *tensor.Tensor {
	const slowest = 1e-3
	turns := make([]float32, max(x.Width/s.Heads/2, 1))
	for i := range turns {
		turns[i] = float32(math.Pow(slowest, float64(i)/float64(len(turns))))
	}
	block := nn.Block{
		Attention: nn.Attention{Attention: tensor.Attention{Heads: s.Heads}, HeadWidth: 2 * len(turns), Rotary: turns, OutputDropout: s.Dropout,
			Query: "query", Key: "key", Value: "value", Output: "mix"},
		FeedForward:   nn.FeedForward{Up: "up", Down: "down", Width: s.Hidden, OutputDropout: s.Dropout},
		AttentionNorm: "attention_norm", FeedForwardNorm: "feed_forward_norm", Norm: nn.Norm{Epsilon: 1e-5}, PreNorm: true,
	}
	x = block.Norm.Apply(in, "first_norm", x).Add(in.Embed("types", 2, x.Width, tensor.Index{Kind: tensor.Type}).Scale(0.25))
	for layer := range s.Layers {
		x = block.Apply(in.In("layers").At(layer), x)
	}
	return block.Norm.Apply(in, "last_norm", x)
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
