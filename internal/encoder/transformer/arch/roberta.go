package arch

import (
	"github.com/tameez/tameez/internal/engine/nn"
	"github.com/tameez/tameez/internal/engine/tensor"
)

func readRoBERTa(s *settings, base nn.Scope) network { return readRoBERTaOf(s, base, 50265) }

// readXLMR reads XLM-R, which is RoBERTa with another tokenizer.
func readXLMR(s *settings, base nn.Scope) network { return readRoBERTaOf(s, base, 30522) }

func readRoBERTaOf(s *settings, base nn.Scope, vocab int) network {
	m := readBERTBody(s, base, bertDefaults{vocab: vocab, width: 768, layers: 12, heads: 12, types: 2, epsilon: 1e-12})
	m.countPositionsAfter(s, between(s, "pad_token_id", 1, 0, maxRows))
	m.head, m.masked = tanhHead("classifier", s.rate("classifier_dropout", m.dropout)), robertaMaskedHead
	return m
}

// countPositionsAfter leaves the rows of the table of positions up to the padding token's id unused.
func (m *bert) countPositionsAfter(s *settings, pad int) {
	m.position = tensor.Index{Kind: tensor.UnpaddedPosition, Base: pad + 1}
	m.MaxTokens -= pad + 1
	s.check(m.MaxTokens > 0, "max_position_embeddings is %d, but positions start at %d", m.positions, pad+1)
}

// tanhHead is RoBERTa's head, which MPNet and BART share.
func tanhHead(module string, dropout float32) nn.Head {
	return nn.Head{
		InputDropout: dropout, Hidden: module + ".dense", Activation: tensor.Tanh,
		HiddenDropout: dropout, Output: module + ".out_proj",
	}
}
