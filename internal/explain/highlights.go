package explain

import (
	"math"
	"strings"

	"github.com/tameez/tameez/internal/model"
)

// Highlights gives the words that a moderator should be shown as the cause, in the order of the text.
// They weigh at least half as much as the heaviest, with all their repeats, and double the odds of
// the label. If the comment has the label the heaviest is always one, and if not they must triple the odds.
func (e Explanation) Highlights() []Word {
	least := math.Log(3) / e.logOddsPerWeight()
	if e.Holds {
		least = math.Log(2) / e.logOddsPerWeight()
	}
	pooled, heaviest := e.pooled(), 0.0
	for _, weight := range pooled {
		heaviest = max(heaviest, weight)
	}
	if e.Holds {
		least = min(least, heaviest)
	}
	var shown []Word
	for i, word := range e.Words {
		if word.Weight > 0 && pooled[i] >= max(least, heaviest/2) {
			shown = append(shown, word)
		}
	}
	return shown
}

// pooled gives each word the weight of all that are spelt like it, which LIME has done already.
func (e Explanation) pooled() []float64 {
	weights, firstOf := make([]float64, len(e.Words)), make([]int, len(e.Words))
	firsts := make(map[string]int, len(e.Words))
	for i, word := range e.Words {
		text := strings.ToLower(word.Text)
		first, met := firsts[text]
		if !met || e.Method == LIME {
			first, firsts[text] = i, i
		}
		weights[first], firstOf[i] = weights[first]+word.Weight, first
	}
	return model.Pick(weights, firstOf)
}

// logOddsPerWeight is the mean over the way from the base to the score.
func (e Explanation) logOddsPerWeight() float64 {
	const edge, shortest = 1e-3, 1e-6
	score, base := min(max(e.Score, edge), 1-edge), min(max(e.Base, edge), 1-edge)
	if math.Abs(score-base) < shortest {
		return 1 / (score * (1 - score))
	}
	return (model.Logit(score) - model.Logit(base)) / (score - base)
}
