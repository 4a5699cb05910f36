// Package explain weighs the words of a comment by what they do to a model's score.
package explain

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/tameez/tameez/internal/catalog"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/parallel"
	"github.com/tameez/tameez/internal/text/normalize"
)

// Method is a way to weigh words.
type Method string

// The methods.
const (
	SHAP Method = "shap"
	LIME Method = "lime"
	IG   Method = "ig" // integrated gradients
)

// MostSamples bounds Options.Samples.
const MostSamples = 100_000

// Options says what to explain, and how. The zero value serves every model.
type Options struct {
	// Method is SHAP if empty.
	Method Method
	// Label is one of the model's score names. If empty it is the positive one of two classes,
	// and otherwise each comment's strongest label that is not the harmless one.
	Label string
	// Samples is how many variants of a comment are scored or, for IG, the steps of the integral.
	// Zero suits the model's cost. SHAP on a linear n-gram model takes none unless it is given some.
	Samples int
	Seed    uint64
	Threads int
}

// Word is a word of a comment, or an emoji, a link or a run of punctuation.
type Word struct {
	Text       string
	Start, End int // bytes of the original text
	// Weight is what the word adds to the score.
	Weight float64
}

// Explanation says how a comment came by one of its scores.
type Explanation struct {
	// Label names the score, and Predicted is the label that the model gives the comment.
	Label, Predicted string
	// Base is the score without the words. The weights of SHAP sum to Score less Base,
	// and those of IG nearly so. For LIME it is the intercept of the fitted line.
	Score, Base float64
	// Words is in the order of the text.
	Words  []Word
	Method Method
	// Holds says that the model gives the comment this label.
	Holds bool
	// Exact marks Shapley values that owe nothing to sampling.
	Exact bool
	// Partial marks a text so long that only its most telling passages were weighed word by word.
	Partial bool
}

// Explain explains each comment. A result depends neither on its neighbours nor on the threads.
func Explain(ctx context.Context, m *catalog.Model, comments []model.Comment, o Options) ([]Explanation, error) {
	x, err := newExplainer(m, o)
	if err != nil {
		return nil, err
	}
	return x.all(ctx, comments)
}

// Check says why Explain would refuse some options.
func Check(m *catalog.Model, o Options) error {
	_, err := newExplainer(m, o)
	return err
}

// Cost is about what Explain takes over a byte of text.
func Cost(m *catalog.Model, o Options) model.Cost {
	const quickest, usualSamples = 20 * model.Cost(time.Nanosecond), 256
	if traces(m, o) {
		return model.Negligible
	}
	return max(m.Cost(), quickest) * model.Cost(cmp.Or(o.Samples, usualSamples))
}

type explainer struct {
	Options
	model *catalog.Model
	// reader finds the words, in the same way whatever the model's own text steps.
	reader *normalize.Normalizer
	// label is the index of Label among the score names, or -1.
	label int
	// hasty takes the fewest samples, for weights that will be averaged over many comments.
	hasty bool
}

func newExplainer(m *catalog.Model, o Options) (explainer, error) {
	o.Method = cmp.Or(o.Method, SHAP)
	x := explainer{Options: o, model: m, reader: newReader(m.Lexicon()), label: slices.Index(m.ScoreNames(), o.Label)}
	switch {
	case o.Method != SHAP && o.Method != LIME && o.Method != IG:
		return x, fmt.Errorf("there is no method %q: use shap, lime or ig", o.Method)
	case o.Method == IG && !m.HasGradients():
		return x, errors.New("integrated gradients need a model that is one neural network, and this is not: use the method shap or lime, which serve every model")
	case o.Method == IG && o.Samples > mostSteps:
		return x, fmt.Errorf("integrated gradients take at most %d steps, not %d", mostSteps, o.Samples)
	case o.Label != "" && x.label < 0:
		return x, fmt.Errorf("the model has no score for %q; it has %q", o.Label, m.ScoreNames())
	case o.Samples < 0 || o.Samples > MostSamples:
		return x, fmt.Errorf("the number of samples is %d, and must be from 1 to %d, or 0 for the default", o.Samples, MostSamples)
	}
	return x, nil
}

func (x explainer) all(ctx context.Context, comments []model.Comment) ([]Explanation, error) {
	scores, err := x.model.Score(ctx, comments, x.Threads)
	if err != nil {
		return nil, err
	}
	sideBySide := 1
	if x.model.Cost() == model.Negligible && len(comments) > 1 {
		sideBySide, x.Threads = x.Threads, 1
	}
	explained := make([]Explanation, len(comments))
	err = parallel.Try(sideBySide, len(comments), 1, func(from, to int) (err error) {
		for i := from; i < to && err == nil; i++ {
			if err = ctx.Err(); err == nil {
				explained[i], err = x.one(ctx, comments[i], scores.Row(i))
			}
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return explained, nil
}

func (x explainer) one(ctx context.Context, c model.Comment, scores []float64) (Explanation, error) {
	if x.label < 0 {
		x.label = likeliestHarm(x.model, scores)
	}
	score := x.model.Task.Score(scores, x.label)
	e := Explanation{
		Label: x.model.ScoreNames()[x.label], Predicted: x.model.LabelOf(scores), Holds: holds(x.model, scores, x.label),
		Score: score, Base: score, Words: split(x.reader, c.Text), Method: x.Method,
	}
	var err error
	switch passages := x.spansOf(c); {
	case len(e.Words) == 0:
		e.Exact = x.Method == SHAP
	case passages != nil:
		err = x.weighPassage(ctx, c, passages, &e)
	case traces(x.model, x.Options):
		err = x.linear(c, &e)
	case len(e.Words) > mostWords || max(len(c.Text), len(c.Context)) > mostBytes:
		err = x.weighExcerpt(ctx, c, &e)
	default:
		err = x.weigh(ctx, c, &e)
	}
	return e, err
}

// traces reports whether the weights come straight from a linear model's own.
func traces(m *catalog.Model, o Options) bool {
	return cmp.Or(o.Method, SHAP) == SHAP && o.Samples == 0 && m.IsLinear()
}

// weigh sets the base, and the weights of the words.
func (x explainer) weigh(ctx context.Context, c model.Comment, e *Explanation) error {
	switch x.Method {
	case LIME:
		return x.lime(ctx, c, e)
	case IG:
		return x.integrate(ctx, c, e)
	}
	return x.shap(ctx, c, e)
}

// samples is the number asked for, or else the default for a fast model, for a slow one, or for haste.
func (x explainer) samples(fast, slow, hasty int) int {
	switch {
	case x.Samples > 0:
		return x.Samples
	case x.hasty:
		return hasty
	case x.model.Cost() == model.Negligible:
		return fast
	}
	return slow
}

// likeliestHarm chooses the label to explain when none is asked for.
func likeliestHarm(m *catalog.Model, scores []float64) int {
	if m.Kind == model.TwoClasses {
		return 0
	}
	best := m.Label(m.Task, scores)
	if best >= 0 && m.Labels[best] != m.Harmless {
		return best
	}
	best = -1
	for i, label := range m.Labels {
		if label != m.Harmless && (best < 0 || scores[i] > scores[best]) {
			best = i
		}
	}
	return best
}

func holds(m *catalog.Model, scores []float64, label int) bool {
	switch {
	case m.Kind == model.SeveralLabels:
		return m.Passes(scores, label)
	case label >= len(m.Labels): // an attribute
		return m.Passes(scores, label-1)
	}
	return m.Label(m.Task, scores) == label
}
