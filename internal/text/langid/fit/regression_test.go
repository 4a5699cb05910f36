package main

import (
	"testing"

	"github.com/tameez/tameez/internal/text/langid/wordmodel"
)

func TestFitLearnsTheShareOfEachLanguage(t *testing.T) {
	weights := fit(vocabulary{
		"nahi":  {wordmodel.Hindi: 0.01},
		"romba": {wordmodel.Tamil: 0.01},
		"to":    {wordmodel.Hindi: 0.01, english: 0.01},
		"the":   {english: 0.01},
	})
	for word, want := range map[string]wordmodel.Scores{"nahi": {1, 0, 0}, "romba": {0, 1, 0}, "to": {0.5, 0, 0}, "the": {}} {
		got := predict(weights, wordmodel.AppendFeatures(nil, word))
		for language := range got {
			if miss := got[language] - want[language]; miss < -0.1 || miss > 0.1 {
				t.Errorf("%s: got %.2f, want %v", word, got, want)
			}
		}
	}
}
