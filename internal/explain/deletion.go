package explain

import (
	"context"

	"github.com/tameez/tameez/internal/model"
)

// variants gathers copies of a comment that lack some of its words, and scores each distinct one once.
type variants struct {
	explainer
	comment model.Comment
	words   []Word

	// known numbers the variants by which words they keep, a bit for each.
	known   map[string]int
	waiting []model.Comment
	scored  []float64
	// order lists the number of each variant added.
	order     []int
	key, text []byte
}

func (x explainer) variantsOf(c model.Comment, words []Word, expected int) *variants {
	return &variants{explainer: x, comment: c, words: words, known: make(map[string]int, expected), key: make([]byte, (len(words)+7)/8)}
}

// add asks for the score with only some words kept.
func (v *variants) add(ctx context.Context, kept []bool) error {
	const batch = 512
	clear(v.key)
	for i, keep := range kept {
		if keep {
			v.key[i/8] |= 1 << (i % 8)
		}
	}
	number, met := v.known[string(v.key)]
	if !met {
		number, v.text = len(v.known), appendKept(v.text[:0], v.comment.Text, v.words, kept)
		v.known[string(v.key)] = number
		v.waiting = append(v.waiting, v.comment)
		v.waiting[len(v.waiting)-1].Text = string(v.text)
	}
	if v.order = append(v.order, number); len(v.waiting) < batch {
		return nil
	}
	return v.flush(ctx)
}

func (v *variants) flush(ctx context.Context) error {
	scores, err := v.score(ctx, v.waiting)
	v.scored, v.waiting = append(v.scored, scores...), v.waiting[:0]
	return err
}

// scores gives the score of each variant, in the order that they were added.
func (v *variants) scores(ctx context.Context) ([]float64, error) {
	if err := v.flush(ctx); err != nil {
		return nil, err
	}
	return model.Pick(v.scored, v.order), nil
}

// score gives each comment's score for the label.
func (x explainer) score(ctx context.Context, comments []model.Comment) ([]float64, error) {
	if len(comments) == 0 {
		return nil, nil
	}
	all, err := x.model.Unsilenced(ctx, comments, x.Threads)
	if err != nil {
		return nil, err
	}
	scores := make([]float64, len(comments))
	for i := range scores {
		scores[i] = x.model.Task.Score(all.Row(i), x.label)
	}
	return scores, nil
}

// appendKept writes a text without some of its words. One space stands where words were.
func appendKept(dst []byte, text string, words []Word, kept []bool) []byte {
	begun := len(dst)
	for first := 0; first < len(words); first++ {
		if !kept[first] {
			continue
		}
		last := first
		for last+1 < len(words) && kept[last+1] {
			last++
		}
		start, end := words[first].Start, words[last].End
		if first == 0 {
			start = 0
		}
		if last == len(words)-1 {
			end = len(text)
		}
		if len(dst) > begun {
			dst = append(dst, ' ')
		}
		dst, first = append(dst, text[start:end]...), last
	}
	return dst
}

// Without gives a text without the words, of its explanation, that are not kept.
func (e Explanation) Without(text string, kept []bool) string {
	return string(appendKept(nil, text, e.Words, kept))
}
