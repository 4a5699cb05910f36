package arch

import (
	"math"
	"slices"
	"strings"

	"github.com/tameez/tameez/internal/engine/nn"
	"github.com/tameez/tameez/internal/engine/tensor"
)

// deberta is DeBERTa-v2 and v3: BERT whose queries and keys also meet embeddings of their distance.
type deberta struct {
	*bert
	// span is half the number of embeddings of distances.
	span            int
	normedDistances bool
	// projections names, for each term of attention, the linear layer that makes its table.
	projections []string
	// convolution is the number of tokens that v2 convolves beside its first layer, or 0.
	convolution           int
	convolutionActivation tensor.Activation
}

func readDeBERTa(s *settings, base nn.Scope) network {
	m := &deberta{bert: readBERTBody(s, base, bertDefaults{vocab: 128100, width: 1536, layers: 24, heads: 24, epsilon: 1e-7})}
	m.embedding = s.size("embedding_size", m.width, maxWidth)
	if !get(s, "position_biased_input", true) {
		m.positions = 0
	}
	m.readAttention(s)
	if m.convolution = between(s, "conv_kernel_size", 0, -1, 63); m.convolution > 0 {
		s.check(m.convolution%2 == 1, "conv_kernel_size is %d, which is not odd", m.convolution)
		only(s, "conv_groups", 1)
		m.convolutionActivation = s.activation("conv_act", "tanh")
	}
	m.head = nn.Head{
		InputDropout: s.rate("pooler_dropout", 0), Hidden: "pooler.dense", Activation: s.activation("pooler_hidden_act", "gelu"),
		HiddenDropout: s.rate("cls_dropout", m.dropout), Output: "classifier",
	}
	return m
}

func (m *deberta) readAttention(s *settings) {
	const self = "attention.self."
	a := &m.block.Attention
	a.Query, a.Key, a.Value = self+"query_proj", self+"key_proj", self+"value_proj"
	only(s, "attention_head_size", m.width/a.Heads)
	forQueries, forKeys := self+"pos_key_proj", self+"pos_query_proj"
	if get(s, "share_att_key", false) {
		forQueries, forKeys = a.Key, a.Query
	}
	kinds := readNames(s, "pos_att_type")
	if slices.Contains(kinds, "c2p") {
		a.Terms, m.projections = append(a.Terms, tensor.QueryProduct), append(m.projections, forQueries)
	}
	if slices.Contains(kinds, "p2c") {
		a.Terms, m.projections = append(a.Terms, tensor.KeyProduct), append(m.projections, forKeys)
	}
	if slices.Contains(kinds, "p2p") {
		s.fail("the pos_att_type p2p is not supported; use another model")
	}
	// The scale counts the terms even where relative attention is off.
	a.Scale = nn.InverseRoot(m.width / a.Heads * (1 + len(a.Terms)))
	if !get(s, "relative_attention", false) {
		a.Terms, m.projections = nil, nil
		return
	}
	m.normedDistances = slices.Contains(readNames(s, "norm_rel_ebd"), "layer_norm")
	m.readBuckets(s)
}

func (m *deberta) readBuckets(s *settings) {
	reach := between(s, "max_relative_positions", -1, -1, maxWidth)
	if reach < 1 {
		reach = m.MaxTokens
	}
	m.span = reach
	buckets := between(s, "position_buckets", -1, -1, maxWidth)
	if buckets > 0 {
		m.span = buckets
		s.check(buckets > 1 && buckets/2 < reach-1, "position_buckets is %d, which does not suit distances up to %d", buckets, reach)
	}
	m.block.Attention.Buckets = tensor.NewBuckets(m.MaxTokens-1, func(keyMinusQuery int) int {
		distance := max(keyMinusQuery, -keyMinusQuery)
		if buckets > 0 {
			distance = logBucket(distance, buckets/2, reach)
		}
		if keyMinusQuery > 0 {
			return max(m.span-distance, 0)
		}
		return min(m.span+distance, 2*m.span-1)
	})
}

// logBucket keeps near distances and spreads the rest, up to reach, over as many buckets again.
// It rounds to float32 wherever PyTorch does, since that moves the edges of buckets.
func logBucket(distance, near, reach int) int {
	if distance <= near {
		return distance
	}
	logOverNear := func(n int) float32 { return float32(math.Log(float64(float32(n) / float32(near)))) }
	return near + int(math.Ceil(float64(logOverNear(distance)/logOverNear(reach-1)*float32(near-1))))
}

// readNames reads a list of names, which may be written as "a|b".
func readNames(s *settings, key string) []string {
	joined := strings.Join(get[list[string]](s, key, nil), "|")
	return strings.Fields(strings.ReplaceAll(strings.ToLower(joined), "|", " "))
}

func (m *deberta) encode() *tensor.Tensor {
	s := m.base.In("encoder")
	distances := tensor.Whole(s.Weight("rel_embeddings", 2*m.span, m.width))
	if m.normedDistances {
		distances = m.block.Norm.Apply(s, "LayerNorm", distances)
	}
	embedded := m.embed()
	x := embedded
	for i := range m.layers {
		layer, dropped := m.base.In(m.stack).At(i), distances.Dropout(m.dropout)
		var tables []*tensor.Tensor
		for _, projection := range m.projections {
			tables = append(tables, layer.Linear(projection, dropped, m.width))
		}
		x = m.block.Apply(layer, x, tables...)
		if i == 0 && m.convolution > 0 {
			local := s.Convolve("conv.conv", embedded, m.convolution).Dropout(m.dropout).Activate(m.convolutionActivation)
			x = m.block.Norm.Apply(s, "conv.LayerNorm", local.Add(x))
		}
	}
	return x
}
