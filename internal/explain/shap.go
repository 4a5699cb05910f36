package explain

import (
	"context"
	"math/bits"
	"math/rand/v2"
	"slices"

	"github.com/tameez/tameez/internal/model"
)

// shap finds the Shapley values of the game in which some words are worth the score of the text with only them.
func (x explainer) shap(ctx context.Context, c model.Comment, e *Explanation) error {
	samples := x.samples(2048, 256, 32)
	if len(e.Words) < bits.Len(uint(samples)) || len(e.Words) <= 2 {
		return x.enumerate(ctx, c, e)
	}
	return x.permute(ctx, c, e, max(samples/(2*(len(e.Words)-1)), 1))
}

// enumerate scores every subset of the words.
func (x explainer) enumerate(ctx context.Context, c model.Comment, e *Explanation) error {
	n := len(e.Words)
	v, kept := x.variantsOf(c, e.Words, 1<<n), make([]bool, n)
	for subset := range 1 << n {
		for i := range kept {
			kept[i] = subset>>i&1 == 1
		}
		if err := v.add(ctx, kept); err != nil {
			return err
		}
	}
	worth, err := v.scores(ctx)
	if err != nil {
		return err
	}
	// chance[k] is that of a word coming straight after some given k others.
	chance := slices.Repeat([]float64{1 / float64(n)}, n)
	for k := 1; k < n; k++ {
		chance[k] = chance[k-1] * float64(k) / float64(n-k)
	}
	for subset, without := range worth {
		for i := range e.Words {
			if subset>>i&1 == 0 {
				e.Words[i].Weight += chance[bits.OnesCount(uint(subset))] * (worth[subset|1<<i] - without)
			}
		}
	}
	e.Base, e.Exact = worth[0], true
	return nil
}

// permute puts the words in one by one in a random order, then takes them out in that order, so many
// times. Each pass sums to the score less the base, and a round is exact for effects of up to two words.
func (x explainer) permute(ctx context.Context, c model.Comment, e *Explanation, rounds int) error {
	n, random := len(e.Words), rand.New(rand.NewPCG(x.Seed, 0))
	v, kept := x.variantsOf(c, e.Words, 2*n*rounds), make([]bool, n)
	if err := v.add(ctx, kept); err != nil {
		return err
	}
	var flipped []int
	for range rounds {
		order := random.Perm(n)
		flipped = append(append(flipped, order...), order...)
	}
	for _, word := range flipped {
		kept[word] = !kept[word]
		if err := v.add(ctx, kept); err != nil {
			return err
		}
	}
	worth, err := v.scores(ctx)
	if err != nil {
		return err
	}
	for step, word := range flipped {
		gain := worth[step+1] - worth[step]
		if step/n%2 == 1 {
			gain = -gain
		}
		e.Words[word].Weight += gain / float64(2*rounds)
	}
	e.Base = worth[0]
	return nil
}
