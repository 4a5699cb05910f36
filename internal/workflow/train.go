// Package workflow holds the jobs that the command and the Go package share: training
// from labelled rows, evaluating a model, and setting its threshold.
package workflow

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tameez/tameez/internal/catalog"
	"github.com/tameez/tameez/internal/doctor"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/model/dataset"
	"github.com/tameez/tameez/internal/text/lexicon"
	"github.com/tameez/tameez/internal/train/loop"
)

// DefaultShares is the split that is used when none is given.
var DefaultShares = dataset.Shares{80, 10, 10}

// TrainRequest is a training run as a user asks for it.
type TrainRequest struct {
	// Data is split for whichever of Val and Test is nil; with Val, it is not split at all.
	Data      dataset.Table
	Val, Test *dataset.Table
	// Unlabelled is more text for an embedding to learn from.
	Unlabelled []model.Comment
	Choices    dataset.Choices
	Plan       dataset.Plan

	Recipe catalog.Recipe
	From   *catalog.Model
	// Members, if not nil, take the place of those that an ensemble's recipe names.
	Members []catalog.Member
	Terms   []lexicon.Term
	Allow   []string

	// PartOfTheRows lets some of many labels be absent, as they may be from one language's rows.
	PartOfTheRows bool

	// Folder keeps a neural network's state while it trains, and may be nil.
	Folder *loop.Folder
	// Embeddings, if not nil, shares what is learnt from the text alone among several recipes.
	Embeddings catalog.Memo
	// Began is when a time budget starts to run.
	Began time.Time

	Voice
}

// Trained is a new model, with its report on the test rows or, without any, on the validation rows.
type Trained struct {
	Evaluation
	Part string
}

// Train works out the task, splits the rows, fits a model and measures it.
func Train(ctx context.Context, r TrainRequest) (Trained, error) {
	task, parts, err := r.Divide()
	if err != nil {
		return Trained{}, err
	}
	m, err := r.Fit(ctx, task, parts)
	if err != nil {
		return Trained{}, err
	}
	var t Trained
	for i, part := range parts {
		if i == 0 || part.Len() == 0 {
			continue
		}
		if t.Scored, err = r.Score(ctx, m, part, r.Plan.Threads); err != nil {
			return Trained{}, err
		}
		t.Part = PartNames[i]
		m.Metrics[t.Part] = t.measure(0)
	}
	t.Report, err = t.report(ctx, EvalRequest{Threads: r.Plan.Threads, Voice: r.Voice})
	return t, err
}

// Fit trains a model on the first of the parts, and chooses its settings on the second.
func (r TrainRequest) Fit(ctx context.Context, task model.Task, parts [3]dataset.Set) (*catalog.Model, error) {
	parts[0] = r.thin(parts[0])
	r.note(fmt.Sprintf("%s to train on, %s to choose settings on, %s to test on", dataset.Count(parts[0].Len(), "row"),
		dataset.Thousands(parts[1].Len()), cmp.Or(strings.TrimPrefix(dataset.Thousands(parts[2].Len()), "0"), "none")))
	if err := r.check(task, parts); err != nil {
		return nil, err
	}
	if r.From != nil && r.From.Perspective != nil {
		r.warn("the new model is not fitted to Perspective's scores, as the one that it goes on from is: fit it again with \"tameez calibrate --perspective\"")
	}
	members, err := r.members(ctx, task, parts)
	if err != nil {
		return nil, err
	}
	unlabelled, err := r.unlabelled(parts)
	if err != nil {
		return nil, err
	}
	job := r.job()
	job.Task, job.Seed, job.Threads, job.Began = task, r.Plan.Seed, r.Plan.Threads, r.Began
	m, err := r.train(ctx, parts, catalog.Training{
		Job: job, Folder: r.Folder, Embeddings: r.Embeddings, Download: r.Download, ScoredLater: parts[1].Len() + parts[2].Len(),
		Recipe: r.Recipe, Train: parts[0].Examples, Val: parts[1].Examples, Unlabelled: unlabelled, Lexicon: r.lexicon(), From: r.From, Members: members,
		Shuffled: r.Shuffled(),
	})
	if err != nil {
		return nil, err
	}
	m.LabelMap, m.ContextColumn, m.Metrics = r.Choices.Map, r.Data.ContextColumn, map[string]catalog.Measured{}
	return m, nil
}

// Shuffled reports whether the training and validation rows are random parts of one set.
func (r TrainRequest) Shuffled() bool {
	return r.Val == nil && !r.Plan.ByTime && !slices.ContainsFunc(r.Data.Rows, func(row dataset.Row) bool { return row.Group != "" })
}

func (r TrainRequest) lexicon() *lexicon.Lexicon {
	words := lexicon.Builtin()
	if r.From != nil {
		words = r.From.Lexicon()
	}
	return extended(words, r.Terms, r.Allow)
}

// extended is a lexicon with the user's own lists, if there are any.
func extended(words *lexicon.Lexicon, terms []lexicon.Term, allow []string) *lexicon.Lexicon {
	if len(terms)+len(allow) == 0 {
		return words
	}
	return words.With(terms, allow)
}

// PartNames names the parts that Divide gives.
var PartNames = [3]string{"train", "val", "test"}

// Divide turns the tables into training, validation and test examples.
func (r TrainRequest) Divide() (task model.Task, parts [3]dataset.Set, err error) {
	task, notes, err := dataset.Infer(r.Data, r.Choices)
	if err != nil {
		return task, parts, err
	}
	r.note(notes...)
	for i, table := range []*dataset.Table{&r.Data, r.Val, r.Test} {
		if table == nil {
			continue
		}
		// Only the training rows are expected to hold every label that the map names.
		saved, asked := r.Choices.Map, dataset.Map(nil)
		if i == 0 {
			saved, asked = nil, saved
		}
		var remarks dataset.Remarks
		if parts[i], remarks, err = dataset.Bind(*table, task, saved, asked); err != nil {
			return task, parts, err
		}
		r.tell(remarks)
	}
	if r.Val == nil {
		if parts, err = r.split(task, parts); err != nil {
			return task, parts, err
		}
	}
	if parts[1].Len() == 0 {
		return task, parts, fmt.Errorf("%s has too few different rows (or groups) to hold some out for choosing settings: add rows, or give --val", r.Data.Name)
	}
	return task, parts, nil
}

func (r TrainRequest) split(task model.Task, given [3]dataset.Set) ([3]dataset.Set, error) {
	plan := r.Plan
	if plan.Shares = cmp.Or(plan.Shares, DefaultShares); r.Test != nil {
		plan.Shares[0], plan.Shares[2] = plan.Shares[0]+plan.Shares[2], 0
	}
	parts, err := dataset.Split(given[0], task, plan)
	if r.Test != nil {
		parts[2] = given[2]
	}
	return parts, err
}

// thin drops the training rows that the recipe does not want, judged by what the model will read.
func (r TrainRequest) thin(train dataset.Set) dataset.Set {
	s := r.Recipe.Train
	if !s.DropEmpty && !s.DropDuplicates {
		return train
	}
	read := r.Recipe.Prepare(train.Comments, r.lexicon(), r.Plan.Threads)
	repeats, dropped := catalog.Repeats(read, r.Plan.Threads), map[string]int{}
	train = train.Where(func(i int) bool {
		switch {
		case s.DropEmpty && strings.TrimSpace(read[i].Text+read[i].Context) == "":
			dropped["empty"]++
		case s.DropDuplicates && repeats[i]:
			dropped["duplicate"]++
		default:
			return true
		}
		return false
	})
	for _, what := range []string{"empty", "duplicate"} {
		if dropped[what] > 0 {
			r.note(fmt.Sprintf("%s dropped, as the recipe asks", dataset.Count(dropped[what], what+" training row")))
		}
	}
	return train
}

// check refuses parts that nothing can be learnt from, and warns of thin ones.
func (r TrainRequest) check(task model.Task, parts [3]dataset.Set) error {
	const enoughToChooseOn, enoughToLearnFrom = 100, 200
	for output, name := range task.Outputs() {
		var yes, no bool
		for row := range parts[0].Len() {
			target := parts[0].Targets.At(row, output)
			yes, no = yes || target > 0, no || target < 1
		}
		if (!yes || !no) && (!r.PartOfTheRows || task.Kind == model.TwoClasses) {
			return fmt.Errorf("%s: the training rows need some that are %q and some that are not: add rows, or change the split or the label columns",
				r.Data.Name, name)
		}
	}
	if parts[1].Len() < enoughToChooseOn {
		r.warn(fmt.Sprintf("with only %s to choose settings on, scores and thresholds are rough", dataset.Count(parts[1].Len(), "row")))
	}
	if r.From == nil && r.Recipe.Ensemble == nil && parts[0].Len() < enoughToLearnFrom {
		r.warn(fmt.Sprintf("%s are few to train on; if the labels are about abuse, try --from builtin", dataset.Count(parts[0].Len(), "row")))
	}
	r.warn(doctor.BeforeTraining(task, parts, r.Plan.Threads)...)
	return nil
}
