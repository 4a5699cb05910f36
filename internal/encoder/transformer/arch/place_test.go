package arch

import (
	"testing"

	"github.com/tameez/tameez/internal/engine/tensor"
)

func TestWeightsAreFoundByName(t *testing.T) {
	for name, places := range map[string]map[string]Place{
		"bert": {
			"bert.embeddings.LayerNorm.bias":                     {Part: Embeddings},
			"bert.encoder.layer.1.attention.output.dense.weight": {Layer, 1, AttentionOutput},
			"bert.encoder.layer.1.output.dense.weight":           {Layer, 1, FeedForward},
			"bert.encoder.layer.0.attention.self.query.bias":     {Part: Layer},
			"bert.pooler.dense.weight":                           {Part: Head},
			"head.0.weight":                                      {Part: Head},
		},
		"mpnet": {"mpnet.encoder.relative_attention_bias.weight": {Part: Body}},
		"deberta-v2": {
			"deberta.encoder.rel_embeddings.weight":                      {Part: Body},
			"deberta.encoder.layer.1.attention.self.pos_key_proj.weight": {Part: Layer, Layer: 1},
		},
		"mbart": {
			"model.shared.weight":                               {Part: Embeddings},
			"model.decoder.embed_positions.weight":              {Part: Embeddings},
			"model.encoder.layernorm_embedding.bias":            {Part: Embeddings},
			"model.encoder.layer_norm.weight":                   {Part: Body},
			"model.decoder.layers.1.encoder_attn.v_proj.weight": {Layer, 2, Value},
		},
		"llama": {
			"model.embed_tokens.weight":           {Part: Embeddings},
			"model.layers.0.mlp.gate_proj.weight": {Layer, 0, FeedForward},
			"model.norm.weight":                   {Part: Body},
			"score.weight":                        {Part: Head},
		},
	} {
		c := must(ReadConfig(fixture(name)))(t)
		for weight, want := range places {
			if got := c.Place(weight); got != want {
				t.Errorf("%s: got %+v, want %+v", weight, got, want)
			}
		}
	}
}

func TestRolesAndLayersFollowTheGraph(t *testing.T) {
	for _, name := range fixtureNames(t) {
		c, attending := must(ReadConfig(fixture(name)))(t), map[int]bool{}
		for _, x := range tensor.Order(c.Encoder()) {
			if _, attends := x.Op.(tensor.Attention); !attends {
				continue
			}
			for i, role := range []Role{Query, Key, Value} {
				weights := tensor.Params(x.In[i])
				last := weights[len(weights)-1]
				if len(last.Shape) == 1 {
					last = weights[len(weights)-2]
				}
				got := c.Place(last.Name)
				if got.Part != Layer || got.Role != role || got.Layer >= c.Layers() {
					t.Errorf("%s: the %s %s is %+v", name, role, last.Name, got)
				}
				attending[got.Layer] = true
			}
		}
		if len(attending) != c.Layers() {
			t.Errorf("%s: got %d layers, want %d", name, c.Layers(), len(attending))
		}
	}
}
