package arch

import (
	"cmp"
	"math"
	"slices"

	"github.com/tameez/tameez/internal/engine/nn"
	"github.com/tameez/tameez/internal/engine/tensor"
)

// llama is a decoder with rotary positions, grouped heads and a gated feed-forward part.
type llama struct {
	Input
	base          nn.Scope
	width, layers int
	block         nn.Block
	starts, pads  []int32
}

func readLlama(s *settings, base nn.Scope) network {
	m := &llama{
		Input:  Input{Vocab: s.size("vocab_size", 32000, maxRows), MaxTokens: s.size("max_position_embeddings", 2048, maxRows)},
		base:   base,
		width:  s.size("hidden_size", 4096, maxWidth),
		layers: s.size("num_hidden_layers", 32, maxLayers),
		starts: s.ids("bos_token_id", 1),
		pads:   s.ids("pad_token_id"),
	}
	heads := s.heads("num_attention_heads", 32, m.width)
	headWidth, keyHeads := s.size("head_dim", m.width/heads, maxWidth/heads), s.size("num_key_value_heads", heads, maxWidth)
	s.check(headWidth%2 == 0, "head_dim is %d, which is not even", headWidth)
	s.check(heads%keyHeads == 0, "num_key_value_heads is %d, which does not divide the %d heads", keyHeads, heads)
	m.block = nn.Block{
		Attention: nn.Attention{
			Query: "self_attn.q_proj", Key: "self_attn.k_proj", Value: "self_attn.v_proj", Output: "self_attn.o_proj",
			Attention: tensor.Attention{Heads: heads, Causal: true, Dropout: s.rate("attention_dropout", 0)},
			HeadWidth: headWidth, KeyHeads: keyHeads, Unbiased: !get(s, "attention_bias", false),
			Rotary: readRotary(s, headWidth, m.MaxTokens),
		},
		AttentionNorm: "input_layernorm",
		FeedForward: nn.FeedForward{
			Gate: "mlp.gate_proj", Up: "mlp.up_proj", Down: "mlp.down_proj", Unbiased: !get(s, "mlp_bias", false),
			Width: s.size("intermediate_size", 11008, maxWidth), Activation: s.activation("hidden_act", "silu"),
		},
		FeedForwardNorm: "post_attention_layernorm",
		Norm:            nn.Norm{Epsilon: s.epsilon("rms_norm_eps", 1e-6), RMS: true},
		PreNorm:         true,
	}
	return m
}

// readRotary gives the frequencies. transformers 4 has rope_theta and rope_scaling, 5 has rope_parameters.
func readRotary(s *settings, headWidth, positions int) []float32 {
	theta := 10000.0
	readEitherPlace := func() {
		only(s, "partial_rotary_factor", 1.0)
		theta = between(s, "rope_theta", theta, 1, 1e15)
	}
	readEitherPlace()
	trained := between(s, "original_max_position_embeddings", 0, 0, maxRows)
	s.alias("rope_scaling", "rope_parameters")
	defer s.within("rope_parameters")()
	readEitherPlace()
	slow := readRotaryScaling(s, cmp.Or(trained, s.size("original_max_position_embeddings", positions, maxRows)))
	frequencies := make([]float32, headWidth/2)
	for i := range frequencies {
		frequencies[i] = float32(slow(math.Pow(theta, -2*float64(i)/float64(headWidth))))
	}
	return frequencies
}

// readRotaryScaling tells how waves are slowed for texts longer than the model was first trained on.
func readRotaryScaling(s *settings, trained int) func(frequency float64) float64 {
	if !s.has("rope_type") {
		s.alias("type", "rope_type")
	}
	kind := oneOf(s, "rope_type", "default", "default", "linear", "llama3")
	if kind == "default" {
		return func(frequency float64) float64 { return frequency }
	}
	needed := func(key string) float64 {
		s.check(s.has(key), "the rope_type %s needs a %s", kind, key)
		return between(s, key, 1, 1e-3, 1e6)
	}
	factor := needed("factor")
	if kind == "linear" {
		return func(frequency float64) float64 { return frequency / factor }
	}
	low, high := needed("low_freq_factor"), needed("high_freq_factor")
	s.check(low < high, "low_freq_factor is not below high_freq_factor")
	// A wave that turned many times within that length keeps its speed.
	return func(frequency float64) float64 {
		turns := float64(trained) * frequency / (2 * math.Pi)
		kept := min(max((turns-low)/(high-low), 0), 1)
		return frequency * (kept + (1-kept)/factor)
	}
}

func (m *llama) layout() layout {
	return layout{[]stack{{m.base.In("layers"), m.layers, &m.block}}, []string{"score"}}
}

func (m *llama) encode() *tensor.Tensor {
	x := m.base.Embed("embed_tokens", m.Vocab, m.width, tensor.Index{Kind: tensor.ID})
	for i := range m.layers {
		x = m.block.Apply(m.base.In("layers").At(i), x)
	}
	return m.block.Norm.Apply(m.base, "norm", x)
}

// classify reads the last token that is not padding. The end-of-text token often doubles as
// padding, and is then passed over.
func (m *llama) classify(hidden *tensor.Tensor, labels int, frame []int32) (*tensor.Tensor, error) {
	if len(frame) > 0 && slices.Contains(m.starts, frame[0]) {
		frame = frame[1:]
	}
	last := -1
	for -last <= len(frame) && slices.Contains(m.pads, frame[len(frame)+last]) {
		last--
	}
	return nn.Root.Project("score", hidden.Pick(last), labels, false), nil
}
