package arch

import (
	"cmp"

	"github.com/tameez/tameez/internal/engine/nn"
	"github.com/tameez/tameez/internal/engine/tensor"
)

// bert is BERT, and what its descendants start from.
type bert struct {
	Input
	base  nn.Scope
	width int
	// embedding is the width of the tables, if it differs from the layers'.
	embedding int
	// positions is the number of rows of the table of positions, or 0 if there is none.
	positions int
	position  tensor.Index
	dropout   float32
	// stack is the name of the list of layers.
	stack  string
	layers int
	block  nn.Block
	head   nn.Head
	masked maskedHead
}

// bertDefaults are those that differ within the family.
type bertDefaults struct {
	vocab, width, layers, heads, types int
	epsilon                            float64
}

func readBERT(s *settings, base nn.Scope) network {
	m := readBERTBody(s, base, bertDefaults{vocab: 30522, width: 768, layers: 12, heads: 12, types: 2, epsilon: 1e-12})
	m.head = nn.Head{
		Hidden: string(base) + "pooler.dense", Activation: tensor.Tanh,
		HiddenDropout: s.rate("classifier_dropout", m.dropout), Output: "classifier",
	}
	return m
}

func readBERTBody(s *settings, base nn.Scope, usual bertDefaults) *bert {
	only(s, "position_embedding_type", "absolute")
	only(s, "add_cross_attention", false)
	m := &bert{
		base:      base,
		width:     s.size("hidden_size", usual.width, maxWidth),
		positions: s.size("max_position_embeddings", 512, maxWidth),
		position:  tensor.Index{Kind: tensor.Position},
		dropout:   s.rate("hidden_dropout_prob", 0.1),
		stack:     "encoder.layer",
		layers:    s.size("num_hidden_layers", usual.layers, maxLayers),
	}
	m.Input = Input{
		Vocab:     s.size("vocab_size", usual.vocab, maxRows),
		MaxTokens: m.positions,
		Types:     between(s, "type_vocab_size", usual.types, min(usual.types, 1), maxWidth),
	}
	m.block = nn.Block{
		Attention: nn.Attention{
			Query: "attention.self.query", Key: "attention.self.key", Value: "attention.self.value",
			Attention: tensor.Attention{
				Heads:   s.heads("num_attention_heads", usual.heads, m.width),
				Dropout: s.rate("attention_probs_dropout_prob", 0.1),
			},
			Output: "attention.output.dense", OutputDropout: m.dropout,
		},
		AttentionNorm: "attention.output.LayerNorm",
		FeedForward: nn.FeedForward{
			Up: "intermediate.dense", Width: s.size("intermediate_size", 4*usual.width, maxWidth),
			Activation: s.activation("hidden_act", "gelu"),
			Down:       "output.dense", OutputDropout: m.dropout,
		},
		FeedForwardNorm: "output.LayerNorm",
		Norm:            nn.Norm{Epsilon: s.epsilon("layer_norm_eps", usual.epsilon)},
	}
	m.masked = maskedHead{"cls.predictions.transform.dense", "cls.predictions.transform.LayerNorm", "cls.predictions", m.block.FeedForward.Activation}
	return m
}

func (m *bert) layout() layout {
	return layout{
		stacks: []stack{{m.base.In(m.stack), m.layers, &m.block}},
		heads:  []string{m.head.Hidden, m.head.Output, m.masked.dense, m.masked.norm, m.masked.output},
	}
}

func (m *bert) words() *tensor.Param {
	return m.base.Weight("embeddings.word_embeddings", m.Vocab, cmp.Or(m.embedding, m.width))
}

func (m *bert) embed() *tensor.Tensor {
	x := tensor.Lookup(m.words(), tensor.Index{Kind: tensor.ID})
	s, width := m.base.In("embeddings"), x.Width
	if m.Types > 0 {
		x = x.Add(s.Embed("token_type_embeddings", m.Types, width, tensor.Index{Kind: tensor.Type}))
	}
	if m.positions > 0 {
		x = x.Add(s.Embed("position_embeddings", m.positions, width, m.position))
	}
	if width != m.width {
		x = s.Project("embed_proj", x, m.width, false)
	}
	return m.block.Norm.Apply(s, "LayerNorm", x).Dropout(m.dropout)
}

func (m *bert) encode() *tensor.Tensor { return m.encodeWith() }

// encodeWith gives every layer's attention the same tables.
func (m *bert) encodeWith(tables ...*tensor.Tensor) *tensor.Tensor {
	x := m.embed()
	for i := range m.layers {
		x = m.block.Apply(m.base.In(m.stack).At(i), x, tables...)
	}
	return x
}

func (m *bert) classify(hidden *tensor.Tensor, labels int, _ []int32) (*tensor.Tensor, error) {
	return m.head.Apply(hidden.Pick(0), labels), nil
}
