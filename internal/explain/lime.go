package explain

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/tameez/tameez/internal/model"
)

// lime fits a line to the scores of copies of the text that lack random words. As in the lime
// package, the words that are spelt alike are one feature, and each of them shows its whole weight.
func (x explainer) lime(ctx context.Context, c model.Comment, e *Explanation) error {
	features, featureOf := map[string]int{}, make([]int, len(e.Words))
	for i, word := range e.Words {
		if _, met := features[word.Text]; !met {
			features[word.Text] = len(features)
		}
		featureOf[i] = features[word.Text]
	}
	samples := neighbourhood(len(features), max(x.samples(5000, 500, 64), 2), x.Seed)
	v, kept := x.variantsOf(c, e.Words, min(len(samples), 1<<min(len(features), 20))), make([]bool, len(e.Words))
	for _, sample := range samples {
		for i, feature := range featureOf {
			kept[i] = sample[feature]
		}
		if err := v.add(ctx, kept); err != nil {
			return err
		}
	}
	scores, err := v.scores(ctx)
	if err != nil {
		return err
	}
	var weights []float64
	weights, e.Base = fitLine(samples, scores)
	for i, feature := range featureOf {
		e.Words[i].Weight = weights[feature]
	}
	return nil
}

// neighbourhood says which features each sample keeps. The first keeps all, and each other
// loses from one to all of them, any number being as likely as another.
func neighbourhood(features, count int, seed uint64) [][]bool {
	random := rand.New(rand.NewPCG(seed, 0))
	samples := slices.Collect(slices.Chunk(slices.Repeat([]bool{true}, features*count), features))
	order := random.Perm(features)
	for _, sample := range samples[1:] {
		for i := range 1 + random.IntN(features) {
			j := i + random.IntN(features-i)
			order[i], order[j] = order[j], order[i]
			sample[order[i]] = false
		}
	}
	return samples
}

// closeness weighs a sample by its cosine distance from the whole text.
func closeness(kept, features int) float64 {
	const kernelWidth = 0.25
	distance := (1 - math.Sqrt(float64(kept)/float64(features))) / kernelWidth
	return math.Exp(-distance * distance / 2)
}

// fitLine is ridge regression with a penalty of 1, a free intercept, and samples weighed by closeness.
func fitLine(samples [][]bool, scores []float64) (weights []float64, intercept float64) {
	// The sums are over the features that a sample lacks, as the samples that count most lack fewest.
	// That turns the signs, and makes the last unknown the line's value for the whole text.
	features := len(samples[0])
	normal, right := model.NewMatrix(features+1, features+1), make([]float64, features+1)
	var lacking []int
	for s, sample := range samples {
		lacking = lacking[:0]
		for feature, kept := range sample {
			if !kept {
				lacking = append(lacking, feature)
			}
		}
		weight := closeness(features-len(lacking), features)
		lacking = append(lacking, features)
		for at, i := range lacking {
			right[i] += weight * scores[s]
			row := normal.Row(i)
			for _, j := range lacking[:at+1] {
				row[j] += weight
			}
		}
	}
	for i := range features {
		normal.Row(i)[i]++
	}
	solve(normal, right)
	weights, intercept = right[:features], right[features]
	for i, loss := range weights {
		weights[i], intercept = -loss, intercept+loss
	}
	return weights, intercept
}

// solve replaces b with the solution of a x = b, by Cholesky's method, given the lower half of a.
func solve(a model.Matrix, b []float64) {
	reduced := func(value float64, left, right []float64) float64 {
		for k := range left {
			value -= left[k] * right[k]
		}
		return value
	}
	for i := range b {
		row := a.Row(i)
		for j := range i {
			row[j] = reduced(row[j], row[:j], a.Row(j)) / a.At(j, j)
		}
		row[i] = math.Sqrt(reduced(row[i], row[:i], row))
		b[i] = reduced(b[i], row[:i], b) / row[i]
	}
	for i := len(b) - 1; i >= 0; i-- {
		b[i] /= a.At(i, i)
		for j := range i {
			b[j] -= a.At(i, j) * b[i]
		}
	}
}
