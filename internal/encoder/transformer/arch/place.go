package arch

import (
	"slices"
	"strings"

	"github.com/tameez/tameez/internal/engine/nn"
)

// Part is a part of a model.
type Part int

// The parts.
const (
	// Embeddings is the tables of words, positions and types, with their norm.
	Embeddings Part = iota
	Layer
	// Body is the rest below the head: final norms, DeBERTa's convolution, and tables of distances.
	// Every layer reads those tables, so training them takes a backward pass through all.
	Body
	// Head includes BERT's pooler, and any weight that is not named as one of the body's.
	Head
)

// Role is what a linear layer does in a Layer.
type Role string

// The roles. Those of attention hold for a decoder's attention to its encoder too.
const (
	Query           Role = "query"
	Key             Role = "key"
	Value           Role = "value"
	AttentionOutput Role = "attention-output"
	FeedForward     Role = "feed-forward"
)

// Place is where in a model a weight is.
type Place struct {
	Part Part
	// Layer counts from zero, through BART's encoder and then its decoder.
	Layer int
	// Role is empty but for the matrices of a Layer's attention and feed-forward parts.
	Role Role
}

// layout names the modules of a network.
type layout struct {
	stacks []stack
	// heads lists the modules of transformers' own heads.
	heads []string
}

// stack is a list of layers.
type stack struct {
	scope  nn.Scope
	layers int
	block  *nn.Block
}

// Layers is the number of layers.
func (c *Config) Layers() (layers int) {
	for _, s := range c.network.layout().stacks {
		layers += s.layers
	}
	return layers
}

// Place finds a weight by its name.
func (c *Config) Place(name string) Place {
	if c.inOwnHead(name) || !strings.HasPrefix(name, string(c.family.base)) {
		return Place{Part: Head}
	}
	below := 0
	for _, s := range c.network.layout().stacks {
		if _, index, found := layerOf(name); found && strings.HasPrefix(name, string(s.scope)) {
			return Place{Layer, below + index, roleOf(s.block, strings.TrimPrefix(name, string(s.scope.At(index))))}
		}
		below += s.layers
	}
	for module := range strings.SplitSeq(name, ".") {
		if slices.Contains([]string{"embeddings", "shared", "embed_tokens", "embed_positions", "layernorm_embedding"}, module) {
			return Place{Part: Embeddings}
		}
	}
	return Place{Part: Body}
}

func (c *Config) inOwnHead(name string) bool {
	return slices.ContainsFunc(c.network.layout().heads, func(module string) bool { return strings.HasPrefix(name, module+".") })
}

// roleOf takes a weight's name within its layer.
func roleOf(b *nn.Block, name string) Role {
	switch strings.TrimSuffix(name, ".weight") {
	case b.Attention.Query, b.Cross.Query:
		return Query
	case b.Attention.Key, b.Cross.Key:
		return Key
	case b.Attention.Value, b.Cross.Value:
		return Value
	case b.Attention.Output, b.Cross.Output:
		return AttentionOutput
	case b.FeedForward.Gate, b.FeedForward.Up, b.FeedForward.Down:
		return FeedForward
	}
	return ""
}
