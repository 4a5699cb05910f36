package arch

import (
	"github.com/tameez/tameez/internal/engine/nn"
	"github.com/tameez/tameez/internal/engine/tensor"
)

// transformers fixes these, whatever the config says.
const (
	mpnetPad     = 1
	mpnetBuckets = 32
	mpnetReach   = 128
)

// mpnet is RoBERTa with no types, and with a bias for each head by distance, shared by all layers.
type mpnet struct {
	*bert
	biases int
}

func readMPNet(s *settings, base nn.Scope) network {
	m := readBERTBody(s, base, bertDefaults{vocab: 30527, width: 768, layers: 12, heads: 12, epsilon: 1e-12})
	m.Types = 0
	m.countPositionsAfter(s, mpnetPad)
	m.head, m.masked = tanhHead("classifier", m.dropout), robertaMaskedHead
	a := &m.block.Attention
	a.Query, a.Key, a.Value, a.Output = "attention.attn.q", "attention.attn.k", "attention.attn.v", "attention.attn.o"
	a.Terms, a.Buckets = []tensor.Term{tensor.HeadBias}, tensor.NewBuckets(mpnetReach, mpnetBucket)
	m.block.AttentionNorm = "attention.LayerNorm"
	return mpnet{m, between(s, "relative_attention_num_buckets", mpnetBuckets, mpnetBuckets, maxWidth)}
}

// mpnetBucket gives half of the rows to each direction. Near keys have a row each, and from
// there on each doubling of the distance takes two.
func mpnetBucket(keyMinusQuery int) int {
	const half, near = mpnetBuckets / 2, mpnetBuckets / 4
	distance := max(keyMinusQuery, -keyMinusQuery)
	row := min(distance, near)
	for square := 2 * near * near; square <= distance*distance && row < half-1; square *= 2 {
		row++
	}
	if keyMinusQuery > 0 {
		return half + row
	}
	return row
}

func (m mpnet) encode() *tensor.Tensor {
	return m.encodeWith(tensor.Whole(m.base.Weight("encoder.relative_attention_bias", m.biases, m.block.Attention.Heads)))
}
