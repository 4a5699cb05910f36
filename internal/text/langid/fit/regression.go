package main

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/tameez/tameez/internal/text/langid/wordmodel"
)

const (
	epochs       = 12
	learningRate = 0.15
	smoothing    = 0.002 // the share of each target that is spread over all languages
)

// An example is a word with the share of its uses that each language has.
type example struct {
	features []uint32
	target   wordmodel.Scores
	weight   float64
}

func examples(words vocabulary) []example {
	var all []example
	for _, word := range slices.Sorted(maps.Keys(words)) {
		rates, total := words[word], 0.0
		for _, rate := range rates {
			total += rate
		}
		// The root lets common words be learnt exactly, while rare ones still teach the n-grams.
		e := example{features: wordmodel.AppendFeatures(nil, word), weight: math.Sqrt(total * 1e5)}
		for language := range e.target {
			e.target[language] = (1-smoothing)*rates[language]/total + smoothing/float64(len(rates))
		}
		all = append(all, e)
	}
	return all
}

// fit runs AdaGrad on a softmax in which the score of English is held at 0.
func fit(words vocabulary) []wordmodel.Scores {
	weights := make([]wordmodel.Scores, wordmodel.Buckets)
	squares := make([]wordmodel.Scores, wordmodel.Buckets)
	all, rng := examples(words), rand.New(rand.NewPCG(2, 2))
	for range epochs {
		rng.Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
		for _, e := range all {
			for language, p := range predict(weights, e.features) {
				gradient := e.weight * (p - e.target[language])
				for _, bucket := range e.features {
					squares[bucket][language] += gradient * gradient
					weights[bucket][language] -= learningRate * gradient / math.Sqrt(squares[bucket][language]+0.1)
				}
			}
		}
	}
	return weights
}

func predict(weights []wordmodel.Scores, features []uint32) wordmodel.Scores {
	var p wordmodel.Scores
	total := 1.0
	for language := range p {
		score := 0.0
		for _, bucket := range features {
			score += weights[bucket][language]
		}
		p[language] = math.Exp(score)
		total += p[language]
	}
	for language := range p {
		p[language] /= total
	}
	return p
}

func quantize(weights []wordmodel.Scores) []byte {
	var file []byte
	for _, row := range weights {
		for _, weight := range row {
			steps := min(max(math.Round(weight/wordmodel.Step), math.MinInt8), math.MaxInt8)
			file = append(file, byte(int8(steps)))
		}
	}
	return file
}
