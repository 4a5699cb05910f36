package nn

import (
	"cmp"
	"math"

	"github.com/tameez/tameez/internal/engine/tensor"
)

// InverseRoot is the usual scale of attention, for heads of the given width.
func InverseRoot(width int) float32 { return float32(1 / math.Sqrt(float64(width))) }

// Attention is attention with its four linear layers.
type Attention struct {
	// Attention's Scale is by default the InverseRoot of HeadWidth.
	tensor.Attention
	// The names of the linear layers.
	Query, Key, Value, Output string
	// HeadWidth is by default the input's width over Heads, and KeyHeads is by default Heads.
	HeadWidth, KeyHeads int
	Unbiased            bool
	// Rotary holds the frequencies of rotary positions, if there are any.
	Rotary        []float32
	OutputDropout float32
}

// Apply lets x attend to memory, which is x itself in self-attention. It takes a table for each of Terms.
func (a Attention) Apply(s Scope, x, memory *tensor.Tensor, tables ...*tensor.Tensor) *tensor.Tensor {
	headWidth, keyHeads := cmp.Or(a.HeadWidth, x.Width/a.Heads), cmp.Or(a.KeyHeads, a.Heads)
	a.Scale = cmp.Or(a.Scale, InverseRoot(headWidth))
	queries := s.Project(a.Query, x, a.Heads*headWidth, !a.Unbiased)
	keys := s.Project(a.Key, memory, keyHeads*headWidth, !a.Unbiased)
	values := s.Project(a.Value, memory, keyHeads*headWidth, !a.Unbiased)
	if a.Rotary != nil {
		queries, keys = queries.Rotate(a.Rotary), keys.Rotate(a.Rotary)
	}
	mixed := tensor.Attend(a.Attention, queries, keys, values, tables...)
	return s.Project(a.Output, mixed, x.Width, !a.Unbiased).Dropout(a.OutputDropout)
}

// FeedForward widens each row, activates it and narrows it again.
type FeedForward struct {
	// The names of the linear layers. If there is a Gate, it is activated and multiplies Up.
	Gate, Up, Down              string
	Width                       int
	Activation                  tensor.Activation
	Unbiased                    bool
	InnerDropout, OutputDropout float32
}

// Apply works on each row alone.
func (f FeedForward) Apply(s Scope, x *tensor.Tensor) *tensor.Tensor {
	wide := s.Project(cmp.Or(f.Gate, f.Up), x, f.Width, !f.Unbiased).Activate(f.Activation)
	if f.Gate != "" {
		wide = wide.Mul(s.Project(f.Up, x, f.Width, !f.Unbiased))
	}
	return s.Project(f.Down, wide.Dropout(f.InnerDropout), x.Width, !f.Unbiased).Dropout(f.OutputDropout)
}

// Block is one layer of a transformer.
type Block struct {
	Attention Attention
	// Cross is a decoder's attention to its encoder.
	Cross       Attention
	FeedForward FeedForward
	// The names of the norms.
	AttentionNorm, CrossNorm, FeedForwardNorm string
	Norm                                      Norm
	// PreNorm normalises the input of each part, rather than its sum with that input.
	PreNorm bool
}

// Apply runs self-attention, with a table for each of its Terms, and the feed-forward part.
func (b *Block) Apply(s Scope, x *tensor.Tensor, tables ...*tensor.Tensor) *tensor.Tensor {
	return b.feed(s, b.attend(s, x, tables...))
}

// Decode is Apply with attention to an encoder's output between the two parts.
func (b *Block) Decode(s Scope, x, encoded *tensor.Tensor) *tensor.Tensor {
	cross := func(x *tensor.Tensor) *tensor.Tensor { return b.Cross.Apply(s, x, encoded) }
	return b.feed(s, b.residual(s, b.CrossNorm, b.attend(s, x), cross))
}

func (b *Block) attend(s Scope, x *tensor.Tensor, tables ...*tensor.Tensor) *tensor.Tensor {
	return b.residual(s, b.AttentionNorm, x, func(x *tensor.Tensor) *tensor.Tensor { return b.Attention.Apply(s, x, x, tables...) })
}

func (b *Block) feed(s Scope, x *tensor.Tensor) *tensor.Tensor {
	return b.residual(s, b.FeedForwardNorm, x, func(x *tensor.Tensor) *tensor.Tensor { return b.FeedForward.Apply(s, x) })
}

func (b *Block) residual(s Scope, norm string, x *tensor.Tensor, part func(*tensor.Tensor) *tensor.Tensor) *tensor.Tensor {
	if b.PreNorm {
		return part(b.Norm.Apply(s, norm, x)).Add(x)
	}
	return b.Norm.Apply(s, norm, part(x).Add(x))
}

// Head turns a text's row into logits through one hidden layer of the same width.
type Head struct {
	// The names of the linear layers.
	Hidden, Output              string
	Activation                  tensor.Activation
	InputDropout, HiddenDropout float32
}

// Apply gives a logit for each label.
func (h Head) Apply(x *tensor.Tensor, labels int) *tensor.Tensor {
	x = Root.Linear(h.Hidden, x.Dropout(h.InputDropout), x.Width).Activate(h.Activation)
	return Root.Linear(h.Output, x.Dropout(h.HiddenDropout), labels)
}
