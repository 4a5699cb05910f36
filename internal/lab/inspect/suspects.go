package inspect

import (
	"cmp"
	"context"
	"slices"

	"github.com/tameez/tameez/internal/catalog"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/model/dataset"
	"github.com/tameez/tameez/internal/text/lexicon"
)

const (
	suspectsListed = 50
	// fewestTexts is the smallest set that is cross-validated, and fewestOfLabel the fewest
	// training rows of a label for which a model's doubt means anything.
	fewestTexts, fewestOfLabel = 50, 10
	// leastGap is how far a score must be from its target.
	leastGap = 0.7
)

// Suspect is a row whose label is doubted by a model that never saw its text.
type Suspect struct {
	File       string `json:"file"`
	Row        int    `json:"row"`
	Label      string `json:"label"`
	ModelLabel string `json:"model_label"`
	// Score is the model's probability of ModelLabel.
	Score float64 `json:"score"`
	Text  string  `json:"text"`

	gap   float64 // between the score and its target
	order int
}

// suspects cross-validates: models learn from a bounded sample of the other folds, and score every row of their own.
func (s *subject) suspects(ctx context.Context) ([]Suspect, error) {
	prints := dataset.Fingerprints(s.Set.Comments, s.Threads)
	texts, judged := s.distinct(prints)
	top := []Suspect{}
	if len(texts) < fewestTexts {
		return top, nil
	}
	folds, sampleSize := plan(len(texts), s.Set.Targets.Columns)
	for fold := range folds {
		s.job.Report("checking labels", fold, folds)
		inFold := func(i int) bool { return int(prints[i]%uint64(folds)) == fold }
		sample := slices.DeleteFunc(slices.Clone(texts), inFold)
		own := slices.DeleteFunc(slices.Clone(judged), func(i int) bool { return !inFold(i) })
		m, learnt, err := s.fit(ctx, sample[:min(len(sample), sampleSize)])
		if err != nil {
			return nil, err
		}
		scores, err := m.Score(ctx, model.Pick(s.Set.Comments, own), s.Threads)
		if err != nil {
			return nil, err
		}
		for at, example := range own {
			if suspect := s.judge(example, scores.Row(at), learnt); suspect.gap >= leastGap {
				top = keepTop(top, suspect, suspectsListed, func(a, b Suspect) int { return cmp.Or(cmp.Compare(b.gap, a.gap), a.order-b.order) })
			}
		}
	}
	return top, nil
}

// distinct lists, in the random order of their fingerprints, one example of each text,
// and one of each text and way of labelling it. Empty texts are left out.
func (s *subject) distinct(prints []uint64) (texts, labelled []int) {
	empty := dataset.Fingerprints([]model.Comment{{}}, 1)[0]
	for i, fingerprint := range prints {
		if fingerprint != empty {
			labelled = append(labelled, i)
		}
	}
	compare := func(a, b int) int {
		if prints[a] != prints[b] {
			return cmp.Compare(prints[a], prints[b])
		}
		return slices.Compare(s.Set.Targets.Row(a), s.Set.Targets.Row(b))
	}
	// A text's first row is the one to learn from, so that no label is favoured.
	slices.SortFunc(labelled, func(a, b int) int { return cmp.Or(cmp.Compare(prints[a], prints[b]), a-b) })
	texts = slices.CompactFunc(slices.Clone(labelled), func(a, b int) bool { return prints[a] == prints[b] })
	slices.SortStableFunc(labelled, compare)
	return texts, slices.CompactFunc(labelled, func(a, b int) bool { return compare(a, b) == 0 })
}

// plan shares a fixed effort among the folds. Small sets can afford more folds, and need them.
func plan(texts, outputs int) (folds, sampleSize int) {
	const mostRows, mostTargets, leastRows = 24000, 90000, 6000
	effort := max(min(mostRows, mostTargets/outputs), leastRows)
	folds = min(max(effort/texts+1, 2), 5)
	return folds, effort / folds
}

// fit also counts the training rows of each label.
func (s *subject) fit(ctx context.Context, sample []int) (*catalog.Model, []int, error) {
	const calibratingOneIn = 6
	held := len(sample) / calibratingOneIn
	train := s.Set.Select(sample[held:])
	m, err := catalog.Train(ctx, catalog.Training{Job: model.Job{Task: s.Task, Threads: s.Threads}, Recipe: s.recipe,
		Train: train.Examples, Val: s.Set.Examples.Select(sample[:held]), Lexicon: lexicon.Builtin()})
	return m, train.Counts(s.Task), err
}

// judge finds the label on which the scores are furthest from an example's targets.
func (s *subject) judge(example int, scores []float64, learnt []int) Suspect {
	task, row, targets := s.Task, s.Set.Rows[example], s.Set.Targets.Row(example)
	worst := Suspect{File: row.File, Row: row.Number, Text: row.Text, order: example}
	consider := func(label, modelLabel string, score, target float64) {
		if score-target > worst.gap {
			worst.Label, worst.ModelLabel, worst.Score, worst.gap = label, modelLabel, score, score-target
		}
	}
	class := task.Class(targets)
	for i, label := range task.Labels {
		score, target := task.Score(scores, i), task.Score(targets, i)
		switch several := task.Kind == model.SeveralLabels; {
		case several && learnt[i] >= fewestOfLabel:
			consider("not_"+label, label, score, target)
			consider(label, "not_"+label, 1-score, 1-target)
		case !several && learnt[class] >= fewestOfLabel:
			consider(task.Labels[class], label, score, target)
		}
	}
	return worst
}
