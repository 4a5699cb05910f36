package arch

import (
	"fmt"
	"maps"
	"slices"

	"github.com/tameez/tameez/internal/engine/nn"
	"github.com/tameez/tameez/internal/engine/tensor"
)

const maskedSuffix = "ForMaskedLM"

// maskedHead guesses tokens: a dense layer and a norm, then the table of words with a bias of its own.
type maskedHead struct {
	// The names of the modules.
	dense, norm, output string
	activation          tensor.Activation
}

// robertaMaskedHead is MPNet's too.
var robertaMaskedHead = maskedHead{"lm_head.dense", "lm_head.layer_norm", "lm_head", tensor.GELU}

// masker is a network of BERT's family.
type masker interface{ masking() *bert }

func (m *bert) masking() *bert { return m }

func (c *Config) masker() (*bert, error) {
	if m, can := c.network.(masker); can {
		return m.masking(), nil
	}
	return nil, fmt.Errorf("a model of the type %s has no masked-language head; use BERT, DistilBERT, RoBERTa, XLM-R, MPNet or DeBERTa", c.ModelType)
}

func (m *bert) maskedBias() *tensor.Param {
	return &tensor.Param{Name: m.masked.output + ".bias", Shape: []int{m.Vocab}}
}

// MaskedLanguage gives a logit for each token id, at the tokens that a batch has Answers for.
// Its head's weights bear their names in the architecture's ForMaskedLM class.
func (c *Config) MaskedLanguage() (*tensor.Tensor, error) {
	m, err := c.masker()
	if err != nil {
		return nil, err
	}
	words := m.words()
	x := nn.Root.Linear(m.masked.dense, c.Encoder().Ask(), words.Shape[1]).Activate(m.masked.activation)
	return m.block.Norm.Apply(nn.Root, m.masked.norm, x).Linear(words, m.maskedBias()), nil
}

// Cut is a masked language model that knows only some tokens, so that its logits cost less.
// Its Config builds the graph to train.
type Cut struct {
	*Config
	// IDs holds the whole model's id for each of the cut one's, in rising order.
	IDs []int32
}

// Cut keeps the tokens that are listed, in any order. RoBERTa and MPNet know padding by its id when
// they count positions, so the ids up to that one are kept as well, and stay the same.
func (c *Config) Cut(ids []int32) (*Cut, error) {
	m, err := c.masker()
	if err != nil {
		return nil, err
	}
	ids = slices.Clone(ids)
	for id := range int32(min(m.position.Base, c.Vocab)) {
		ids = append(ids, id)
	}
	slices.Sort(ids)
	if ids = slices.Compact(ids); len(ids) == 0 || ids[0] < 0 || int(ids[len(ids)-1]) >= c.Vocab {
		return nil, fmt.Errorf("the texts have no tokens, or some beyond the model's %d; use the model's own tokenizer", c.Vocab)
	}
	s := c.settings()
	set(s, "vocab_size", len(ids))
	config, err := newConfig(s)
	if err != nil {
		return nil, err
	}
	return &Cut{config, ids}, nil
}

// ID is the cut model's id for one of the whole model's, if that was kept.
func (c *Cut) ID(whole int32) (id int32, kept bool) {
	i, kept := slices.BinarySearch(c.IDs, whole)
	return int32(i), kept
}

// Select is a view of the whole model's weights as the cut one's.
func (c *Cut) Select(whole tensor.Weights) tensor.Weights {
	cut := maps.Clone(whole)
	for _, p := range c.byToken() {
		if all := whole[p.Name]; all != nil {
			cut[p.Name] = rowView{all, rowWidth(p), func(row int) (tensor.Values, int) { return all, int(c.IDs[row]) }}
		}
	}
	return cut
}

// Restore is a view of the cut model's weights as the whole one's. Other tokens keep their old rows.
func (c *Cut) Restore(whole, cut tensor.Weights) tensor.Weights {
	restored := maps.Clone(whole)
	maps.Copy(restored, cut)
	for _, p := range c.byToken() {
		if all, some := whole[p.Name], cut[p.Name]; some != nil {
			restored[p.Name] = rowView{all, rowWidth(p), func(row int) (tensor.Values, int) {
				if id, kept := c.ID(int32(row)); kept {
					return some, int(id)
				}
				return all, row
			}}
		}
	}
	return restored
}
