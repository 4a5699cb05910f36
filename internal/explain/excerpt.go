package explain

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/tameez/tameez/internal/model"
)

// A text past either limit is explained through an excerpt within them, made of whole passages. A context is cut.
const (
	mostWords, mostBytes       = 256, 8 << 10
	passageWords, passageBytes = 32, 1 << 10
)

// passage is some neighbouring words of a long text, with the score that they get alone.
type passage struct {
	words []Word
	score float64
}

func (p passage) bounds() (start, end int) { return p.words[0].Start, p.words[len(p.words)-1].End }

// weighExcerpt weighs the words of the passages that score highest alone.
// The other words share equally what they together add to that excerpt's score.
func (x explainer) weighExcerpt(ctx context.Context, c model.Comment, e *Explanation) error {
	passages, err := x.passagesOf(ctx, c, e.Words)
	if err != nil {
		return err
	}
	chosen, others := highest(passages)
	var text strings.Builder
	var excerpt Explanation
	for i, p := range chosen {
		if i > 0 {
			text.WriteByte(' ')
		}
		start, end := p.bounds()
		for _, word := range p.words {
			word.Start, word.End = word.Start-start+text.Len(), word.End-start+text.Len()
			excerpt.Words = append(excerpt.Words, word)
		}
		text.WriteString(c.Text[start:end])
	}
	c.Text, c.Context = text.String(), c.Context[:min(len(c.Context), mostBytes)]
	scores, err := x.score(ctx, []model.Comment{c})
	if err == nil {
		err = x.weigh(ctx, c, &excerpt)
	}
	if err != nil {
		return err
	}
	weighed := excerpt.Words
	for _, p := range chosen {
		for i := range p.words {
			p.words[i].Weight, weighed = weighed[0].Weight, weighed[1:]
		}
	}
	rest, sharers := e.Score-scores[0], len(e.Words)-len(excerpt.Words)
	if e.Base, e.Partial = excerpt.Base, sharers > 0; !e.Partial { // only spaces or context were left out
		e.Base += rest
	}
	for _, p := range others {
		for i := range p.words {
			p.words[i].Weight += rest / float64(sharers)
		}
	}
	return nil
}

// passagesOf scores each passage without the context, which would be read again for every one.
func (x explainer) passagesOf(ctx context.Context, c model.Comment, words []Word) ([]passage, error) {
	var passages []passage
	var alone []model.Comment
	for len(words) > 0 {
		count := 1
		for count < min(len(words), passageWords) && words[count].End-words[0].Start <= passageBytes {
			count++
		}
		passages = append(passages, passage{words: words[:count]})
		alone = append(alone, model.Comment{Text: c.Text[words[0].Start:words[count-1].End], Language: c.Language, Meta: c.Meta})
		words = words[count:]
	}
	if x.model.ReadsOnlyStart() { // they tie, so the first are chosen
		return passages, nil
	}
	scores, err := x.score(ctx, alone)
	for i, score := range scores {
		passages[i].score = score
	}
	return passages, err
}

// highest chooses the best passages that fit the limits, in the order of the text.
func highest(passages []passage) (chosen, others []passage) {
	slices.SortStableFunc(passages, func(a, b passage) int { return cmp.Compare(b.score, a.score) })
	count, words, bytes := 0, 0, 0
	for _, p := range passages {
		start, end := p.bounds()
		if words, bytes = words+len(p.words), bytes+end-start; count > 0 && (words > mostWords || bytes > mostBytes) {
			break
		}
		count++
	}
	slices.SortFunc(passages[:count], func(a, b passage) int { return a.words[0].Start - b.words[0].Start })
	return passages[:count], passages[count:]
}
