package arch

import (
	"github.com/tameez/tameez/internal/engine/nn"
	"github.com/tameez/tameez/internal/engine/tensor"
)

// readDistilBERT reads BERT under other names, with no types and no dropout after attention.
func readDistilBERT(s *settings, base nn.Scope) network {
	s.alias("hidden_size", "dim")
	s.alias("num_attention_heads", "n_heads")
	s.alias("num_hidden_layers", "n_layers")
	m := &bert{
		base:      base,
		width:     s.size("dim", 768, maxWidth),
		positions: s.size("max_position_embeddings", 512, maxWidth),
		position:  tensor.Index{Kind: tensor.Position},
		dropout:   s.rate("dropout", 0.1),
		stack:     "transformer.layer",
		layers:    s.size("n_layers", 6, maxLayers),
		head: nn.Head{
			Hidden: "pre_classifier", Activation: tensor.ReLU,
			HiddenDropout: s.rate("seq_classif_dropout", 0.2), Output: "classifier",
		},
	}
	m.Input = Input{Vocab: s.size("vocab_size", 30522, maxRows), MaxTokens: m.positions}
	m.block = nn.Block{
		Attention: nn.Attention{
			Query: "attention.q_lin", Key: "attention.k_lin", Value: "attention.v_lin", Output: "attention.out_lin",
			Attention: tensor.Attention{Heads: s.heads("n_heads", 12, m.width), Dropout: s.rate("attention_dropout", 0.1)},
		},
		AttentionNorm: "sa_layer_norm",
		FeedForward: nn.FeedForward{
			Up: "ffn.lin1", Width: s.size("hidden_dim", 3072, maxWidth), Activation: s.activation("activation", "gelu"),
			Down: "ffn.lin2", OutputDropout: m.dropout,
		},
		FeedForwardNorm: "output_layer_norm",
		Norm:            nn.Norm{Epsilon: 1e-12},
	}
	m.masked = maskedHead{"vocab_transform", "vocab_layer_norm", "vocab_projector", m.block.FeedForward.Activation}
	return m
}
