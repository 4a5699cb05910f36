package tameez

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/tameez/tameez/internal/catalog"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/model/dataset"
	"github.com/tameez/tameez/internal/train/loop"
	"github.com/tameez/tameez/internal/workflow"
)

// Example is a labelled comment. Set Label or Shares, the same one in every example.
type Example struct {
	Comment
	// Label is the comment's class.
	Label string
	// Shares gives each of several labels a 0, a 1 or its share of the votes.
	// A label that is left out is unknown. One name alone, such as toxic, gives the
	// classes toxic and not_toxic.
	Shares map[string]float64
}

// Report is an account of how a model does on labelled comments. It has the fields of
// "tameez eval --format json", such as Accuracy, MacroF1, AUC, Intervals and Warnings.
// A figure that the rows leave undefined is NaN.
type Report = workflow.Report

// TrainOptions steer training. The zero value is what "tameez train" does by default.
type TrainOptions struct {
	// Recipe is a recipe's name or a YAML file. Set changes it, each item as "key=value".
	Recipe string
	Set    []string
	// From is a model to go on from, in place of Recipe.
	From *Model
	// Val is for choosing settings, and Test for the report. Without Val, the examples are split.
	Val, Test []Example
	// Unlabelled is more text, for a recipe that learns word vectors.
	Unlabelled []string
	// GroupBy names a field of Meta, such as an author, whose rows stay in one part of the split.
	GroupBy string
	// FeatureColumns names fields of Meta to learn from beside the text: numbers, times or categories.
	// The model reads them from each comment that it scores, and takes one that is left out as missing.
	FeatureColumns []string
	// Positive is the one of two classes to flag, and Harmless the one of more that is no
	// cause for alarm. By default their names decide.
	Positive, Harmless string
	// Terms and Allow are your own word lists, as in [Options]. The model keeps them.
	Terms []Term
	Allow []string
	Seed  uint64
	// Threads caps the cores in use, for training and for the model that it gives.
	Threads int
	// StateDir is a folder in which a network's run keeps its state until it succeeds.
	// With Resume, the run that was broken off there goes on. Without one, it cannot.
	StateDir string
	Resume   bool
	// Progress, if not nil, is told of each step of a network's training.
	Progress func(Progress)
}

// Progress is how a network's training stands: the share that is Done, the Epoch, the
// recent Loss and TokensPerSecond, and a guess at the time Left.
type Progress = model.Pulse

// Train fits a model, and reports on the test examples or, without any, on the validation
// examples. The report's Warnings also name the examples that were set aside, and its
// Notes tell what was chosen.
func Train(ctx context.Context, examples []Example, o TrainOptions) (*Model, Report, error) {
	var said remarks
	r := workflow.TrainRequest{
		Choices: dataset.Choices{Positive: o.Positive, Harmless: o.Harmless},
		Plan:    dataset.Plan{Seed: o.Seed, Threads: o.Threads},
		Terms:   lexiconTerms(o.Terms),
		Allow:   o.Allow,
		Voice:   said.voice(),
		Began:   time.Now(),
	}
	r.Pulse, o.Set = o.Progress, catalog.WithFeatureColumns(o.FeatureColumns, o.Set)
	for _, text := range o.Unlabelled {
		r.Unlabelled = append(r.Unlabelled, model.Comment{Text: text})
	}
	var err error
	switch {
	case o.From == nil:
		r.Recipe, err = catalog.ResolveRecipe(o.Recipe, o.Set)
	case o.Recipe == "":
		r.From = o.From.inner
		r.Recipe, err = r.From.NextRecipe(o.Set)
	default:
		err = errors.New("set Recipe or From, not both")
	}
	if err != nil {
		return nil, Report{}, err
	}
	if r.Data, err = tabulate("the training set", examples, o.GroupBy); err != nil {
		return nil, Report{}, err
	}
	if r.Val, err = tabulateIfAny("the validation set", o.Val); err != nil {
		return nil, Report{}, err
	}
	if r.Test, err = tabulateIfAny("the test set", o.Test); err != nil {
		return nil, Report{}, err
	}
	if o.StateDir != "" || o.Resume {
		if r.Folder, err = loop.OpenFolder(o.StateDir, o.Resume); err != nil {
			return nil, Report{}, err
		}
		defer r.Folder.Close()
	}
	trained, err := workflow.Train(ctx, r)
	if err != nil {
		return nil, Report{}, err
	}
	if r.Folder != nil && r.Recipe.Resumable() {
		r.Folder.Clear()
	}
	return &Model{trained.Model, o.Threads}, said.addTo(trained.Report), nil
}

// EvaluateOptions steer an evaluation.
type EvaluateOptions struct {
	// Map renames the examples' labels to the model's. An empty new name drops the examples.
	Map map[string]string
	// By names a field of Meta to give figures for each value of.
	By string
	// Prevalence restates scores and figures for traffic with this share of positives.
	Prevalence float64
}

// Evaluate measures the model on labelled examples.
func (m *Model) Evaluate(ctx context.Context, examples []Example, o EvaluateOptions) (Report, error) {
	data, err := tabulate("the evaluation set", examples, o.By)
	if err != nil {
		return Report{}, err
	}
	var said remarks
	e, err := workflow.Evaluate(ctx, m.inner, workflow.EvalRequest{
		Data: data, Map: o.Map, By: o.By != "", Prevalence: o.Prevalence, Threads: m.threads,
		Voice: said.voice(),
	})
	return said.addTo(e.Report), err
}

// remarks gathers what the command would print as it runs.
type remarks struct{ notes, warnings []string }

func (r *remarks) voice() workflow.Voice {
	return workflow.Voice{
		Note: func(line string) { r.notes = append(r.notes, line) },
		Warn: func(line string) { r.warnings = append(r.warnings, line) },
	}
}

func (r *remarks) addTo(report Report) Report {
	report.Notes, report.Warnings = r.notes, append(r.warnings, report.Warnings...)
	return report
}

// tabulate lays examples out as a file's rows, so that their labels are read by the same rules.
func tabulate(name string, examples []Example, field string) (dataset.Table, error) {
	if field != "" && len(examples) > 0 && !slices.ContainsFunc(examples, func(e Example) bool { return e.Meta[field] != "" }) {
		return dataset.Table{}, fmt.Errorf("no row of %s has the field %q in its Meta", name, field)
	}
	labels := map[string]bool{}
	for _, e := range examples {
		for label := range e.Shares {
			labels[label] = true
		}
	}
	t := dataset.Table{Name: name, LabelColumns: slices.Sorted(maps.Keys(labels)), Shares: len(labels) > 0, Rows: make([]dataset.Row, len(examples))}
	for i, e := range examples {
		row := dataset.Row{Comment: model.Comment(e.Comment), Group: e.Meta[field], By: e.Meta[field], File: name, Number: i + 1}
		if len(labels) == 0 {
			row.Labels = []string{e.Label}
		} else if e.Label != "" {
			return t, fmt.Errorf("%s, row %d: it has a Label, but some rows have Shares: use one or the other", name, i+1)
		}
		for _, label := range t.LabelColumns {
			cell := ""
			if share, known := e.Shares[label]; known {
				cell = strconv.FormatFloat(share, 'f', -1, 64)
			}
			row.Labels = append(row.Labels, cell)
		}
		if t.Rows[i] = row; e.Context != "" {
			t.ContextColumn = "context"
		}
	}
	if len(labels) == 0 {
		t.LabelColumns = []string{"label"}
	}
	return t, nil
}

func tabulateIfAny(name string, examples []Example) (*dataset.Table, error) {
	if len(examples) == 0 {
		return nil, nil
	}
	t, err := tabulate(name, examples, "")
	return &t, err
}
