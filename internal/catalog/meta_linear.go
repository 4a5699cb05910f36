package catalog

import (
	"cmp"
	"slices"

	"github.com/tameez/tameez/internal/classifier/linear"
	"github.com/tameez/tameez/internal/encoder/meta"
	"github.com/tameez/tameez/internal/model"
)

// flagsOf gives the feature columns of some comments, to stand beside their n-grams.
func (t Training) flagsOf(comments []model.Comment) (f linear.Flags, err error) {
	if t.Meta == nil {
		return f, nil
	}
	f.Columns, f.Weight = t.Meta.Width(false), cmp.Or(t.Recipe.Meta.Weight, meta.UsualWeight)
	var ones []uint32
	for i := range comments {
		if ones, err = t.Meta.AppendOnes(ones[:0], &comments[i]); err != nil {
			return f, err
		}
		for _, one := range ones {
			f.Ones.Add(one)
		}
		f.Ones.EndRow()
	}
	return f, nil
}

// prior lays out a model's weights for a vocabulary that has since grown to so many features.
func (n *ngramLinear) prior(ngrams []float32, features int) linear.Weights {
	if n.meta != nil {
		ngrams = slices.Concat(ngrams, make([]float32, features*len(n.rest.Intercepts)-len(ngrams)), n.rest.ByFeature)
	}
	return linear.Weights{ByFeature: ngrams, Intercepts: n.rest.Intercepts}
}

// addMeta adds what the feature columns say to some rows of out.
func (n *ngramLinear) addMeta(comments []model.Comment, out model.Matrix, from, to int) (err error) {
	var ones []uint32
	for r := from; r < to; r++ {
		if ones, err = n.meta.AppendOnes(ones[:0], &comments[r]); err != nil {
			return err
		}
		logits := out.Row(r)
		for _, one := range ones {
			for output, weight := range n.rest.ByFeature[int(one)*len(logits):][:len(logits)] {
				logits[output] += float64(weight)
			}
		}
	}
	return nil
}
