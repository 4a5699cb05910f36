package explain

import (
	"sort"
	"strings"

	"github.com/tameez/tameez/internal/text/lexicon"
	"github.com/tameez/tameez/internal/text/normalize"
)

// newReader drops nothing, and sees through disguises.
func newReader(words *lexicon.Lexicon) *normalize.Normalizer {
	steps := normalize.DefaultSteps()
	steps.Hashtags, steps.MaxRepeat = normalize.Keep, 1 // a run of one emoji is one word
	return normalize.New(steps, words)
}

// split finds the words of a text.
func split(reader *normalize.Normalizer, text string) []Word {
	words := make([]Word, 0, min(len(text)/5+1, mostWords))
	tokens := make([]normalize.Token, 0, 8)
	for start, end := reader.NextChunk(text, 0); start < end; start, end = reader.NextChunk(text, end) {
		chunk := text[start:end]
		tokens = reader.AppendTokens(tokens[:0], chunk)
		for i, token := range tokens {
			from, to := start+token.Start, start+token.End
			if last := len(words) - 1; i > 0 && (from < words[last].End || masks(chunk, tokens, i) || masks(chunk, tokens, i-1)) {
				from, to, words = words[last].Start, max(to, words[last].End), words[:last]
			}
			words = append(words, Word{Text: text[from:to], Start: from, End: to})
		}
	}
	return words
}

// masks reports whether a token stands for letters inside a word that no list has, as in "ab**cd".
func masks(chunk string, tokens []normalize.Token, i int) bool {
	if i == 0 || i+1 == len(tokens) {
		return false
	}
	before, mask, after := tokens[i-1], tokens[i], tokens[i+1]
	return before.Kind == normalize.Word && after.Kind == normalize.Word && before.End == mask.Start && mask.End == after.Start &&
		strings.Trim(chunk[mask.Start:mask.End], "*@#$%") == ""
}

// share divides a weight equally among the words that some bytes touch. If they touch none,
// it goes to the next word, or else the last.
func share(words []Word, start, end int, weight float64) {
	first := sort.Search(len(words)-1, func(i int) bool { return words[i].End > start })
	past := first + 1
	for past < len(words) && words[past].Start < end {
		past++
	}
	for i := first; i < past; i++ {
		words[i].Weight += weight / float64(past-first)
	}
}
