package langid

import (
	"slices"

	"github.com/tameez/tameez/internal/text/langid/wordmodel"
)

// languages pairs the tags of each language that the word model scores.
var languages = [wordmodel.Languages]struct{ native, latin Tag }{
	wordmodel.Hindi:     {Hindi, HindiLatin},
	wordmodel.Tamil:     {Tamil, TamilLatin},
	wordmodel.Malayalam: {Malayalam, MalayalamLatin},
}

// Costs, on the scale of the word model's scores.
const (
	switchCost = 1.5 // of changing language from one word to the next
	entryCost  = 2.0 // of a comment's being anything but English
	certain    = 8.0 // the most that one word can count
)

// tagLatinWords finds which of the words tagged English are not. A comment is
// taken to mix English with one other language: the one whose best path
// through the words scores highest.
func tagLatinWords(words []string, tags []Tag) {
	if !slices.Contains(tags, English) {
		return
	}
	scores := make([]wordmodel.Scores, 0, 32)
	for i, tag := range tags {
		if tag != Unknown {
			scores = append(scores, scoreWord(words[i], tag))
		}
	}

	leads := slices.Grow(make([]float64, 0, 32), len(scores))[:len(scores)]
	best, bestScore := -1, entryCost
	for language := range languages {
		if score := walk(scores, language, leads); score > bestScore {
			best, bestScore = language, score
		}
	}
	if best < 0 {
		return
	}

	// Follow the best path back: a word leaves the language of the next one only
	// if its lead pays for the switch.
	walk(scores, best, leads)
	pull := 0.0
	for i, n := len(tags)-1, len(leads); i >= 0; i-- {
		if tags[i] == Unknown {
			continue
		}
		n--
		if leads[n]+pull <= 0 {
			pull = -switchCost
			continue
		}
		pull = switchCost
		if tags[i] == English {
			tags[i] = languages[best].latin
		}
	}
}

// scoreWord scores a word in any script, so that native words speak for their Latin neighbours.
func scoreWord(word string, tag Tag) wordmodel.Scores {
	var scores wordmodel.Scores
	if tag == English {
		scores = wordmodel.Score(word)
	}
	for language, tags := range languages {
		if tag == tags.native {
			scores[language] = certain
		}
		scores[language] = min(scores[language], certain)
	}
	return scores
}

// walk is the Viterbi algorithm over two states, English and the language. It
// returns the score of the best path, where all English scores 0, and sets
// leads[i] to how far the language is ahead at word i.
func walk(scores []wordmodel.Scores, language int, leads []float64) float64 {
	var inEnglish, inLanguage float64
	for i := range scores {
		inEnglish, inLanguage = max(inEnglish, inLanguage-switchCost), max(inLanguage, inEnglish-switchCost)+scores[i][language]
		leads[i] = inLanguage - inEnglish
	}
	return max(inEnglish, inLanguage)
}
