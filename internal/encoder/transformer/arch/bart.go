package arch

import (
	"errors"
	"slices"

	"github.com/tameez/tameez/internal/engine/nn"
	"github.com/tameez/tameez/internal/engine/tensor"
)

// bartOffset is the row of the first position.
const bartOffset = 2

// bart is BART and mBART. The decoder reads the encoder's text again, one token late.
type bart struct {
	Input
	base             nn.Scope
	width            int
	scaled, tied     bool
	dropout          float32
	encoder, decoder bartSide
	ends             []int32
	head             nn.Head
}

// bartSide is the encoder or the decoder.
type bartSide struct {
	name   string
	tokens tensor.Index
	layers int
	block  nn.Block
}

func readBART(s *settings, base nn.Scope) network {
	m := readBARTBody(s, base)
	m.decoder.tokens = tensor.Index{Kind: tensor.PreviousID, Base: between(s, "decoder_start_token_id", 2, 0, m.Vocab-1)}
	return m
}

func readMBART(s *settings, base nn.Scope) network {
	m := readBARTBody(s, base)
	m.decoder.tokens = tensor.Index{Kind: tensor.WrappedID}
	m.encoder.block.PreNorm, m.decoder.block.PreNorm = true, true
	return m
}

func readBARTBody(s *settings, base nn.Scope) *bart {
	s.alias("hidden_size", "d_model")
	s.alias("num_attention_heads", "encoder_attention_heads")
	s.alias("num_hidden_layers", "encoder_layers")
	m := &bart{
		Input:   Input{Vocab: s.size("vocab_size", 50265, maxRows), MaxTokens: s.size("max_position_embeddings", 1024, maxWidth)},
		base:    base,
		width:   s.size("d_model", 1024, maxWidth),
		scaled:  get(s, "scale_embedding", false),
		tied:    get(s, "tie_word_embeddings", true),
		dropout: s.rate("dropout", 0.1),
		ends:    s.ids("eos_token_id", 2),
		head:    tanhHead("classification_head", s.rate("classifier_dropout", 0)),
	}
	m.encoder, m.decoder = m.readSide(s, "encoder"), m.readSide(s, "decoder")
	m.decoder.block.Attention.Causal = true
	return m
}

func (m *bart) readSide(s *settings, name string) bartSide {
	attention := func(module string) nn.Attention {
		return nn.Attention{
			Query: module + ".q_proj", Key: module + ".k_proj", Value: module + ".v_proj",
			Attention: tensor.Attention{Heads: s.heads(name+"_attention_heads", 16, m.width), Dropout: s.rate("attention_dropout", 0)},
			Output:    module + ".out_proj", OutputDropout: m.dropout,
		}
	}
	return bartSide{name: name, layers: s.size(name+"_layers", 12, maxLayers), block: nn.Block{
		Attention: attention("self_attn"), AttentionNorm: "self_attn_layer_norm",
		Cross: attention("encoder_attn"), CrossNorm: "encoder_attn_layer_norm",
		FeedForward: nn.FeedForward{
			Up: "fc1", Width: s.size(name+"_ffn_dim", 4096, maxWidth),
			Activation: s.activation("activation_function", "gelu"), InnerDropout: s.rate("activation_dropout", 0),
			Down: "fc2", OutputDropout: m.dropout,
		},
		FeedForwardNorm: "final_layer_norm",
		Norm:            nn.Norm{Epsilon: 1e-5},
	}}
}

func (m *bart) layout() layout {
	l := layout{heads: []string{m.head.Hidden, m.head.Output}}
	for _, side := range []*bartSide{&m.encoder, &m.decoder} {
		l.stacks = append(l.stacks, stack{m.base.In(side.name).In("layers"), side.layers, &side.block})
	}
	return l
}

func (m *bart) encode() *tensor.Tensor {
	encoded := m.run(&m.encoder, func(s nn.Scope, x *tensor.Tensor) *tensor.Tensor { return m.encoder.block.Apply(s, x) })
	return m.run(&m.decoder, func(s nn.Scope, x *tensor.Tensor) *tensor.Tensor { return m.decoder.block.Decode(s, x, encoded) })
}

func (m *bart) run(side *bartSide, layer func(nn.Scope, *tensor.Tensor) *tensor.Tensor) *tensor.Tensor {
	s, words := m.base.In(side.name), "shared"
	if !m.tied {
		words = side.name + ".embed_tokens"
	}
	x := m.base.Embed(words, m.Vocab, m.width, side.tokens)
	if m.scaled {
		x = x.Scale(1 / nn.InverseRoot(m.width))
	}
	x = x.Add(s.Embed("embed_positions", m.MaxTokens+bartOffset, m.width, tensor.Index{Kind: tensor.Position, Base: bartOffset}))
	x = side.block.Norm.Apply(s, "layernorm_embedding", x).Dropout(m.dropout)
	for i := range side.layers {
		x = layer(s.In("layers").At(i), x)
	}
	if side.block.PreNorm {
		x = side.block.Norm.Apply(s, "layer_norm", x)
	}
	return x
}

// classify reads the last end-of-text token, after which mBART may have a language code.
func (m *bart) classify(hidden *tensor.Tensor, labels int, frame []int32) (*tensor.Tensor, error) {
	for i, id := range slices.Backward(frame) {
		if slices.Contains(m.ends, id) {
			return m.head.Apply(hidden.Pick(i-len(frame)), labels), nil
		}
	}
	return nil, errors.New("the tokenizer does not end a text with the eos_token_id of config.json, which the head reads; use the model's own tokenizer")
}
