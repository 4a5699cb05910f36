package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/tameez/tameez/internal/model/dataset"
	"github.com/tameez/tameez/internal/table"
	"github.com/tameez/tameez/internal/workflow"
)

// learningFlags belong to the commands that split labelled rows and learn from them.
type learningFlags struct {
	train            workflow.TrainRequest
	val, test, split string
	unlabelled       []string
	words            wordFlags
	precision        choice
	tableFlags
}

func (f *learningFlags) declareLearning(flags *pflag.FlagSet) {
	f.precision.options = precisions()
	flags.Var(&f.precision, "precision", "the numbers that a network scores in and, but for int8, trains in (default int8 if it does no harm)")
	flags.StringVar(&f.val, "val", "", "a `FILE` to choose settings and thresholds on")
	flags.StringVar(&f.test, "test", "", "a `FILE` to report on")
	flags.StringArrayVar(&f.unlabelled, "unlabelled", nil, "a `FILE` of more comments, for word vectors to learn from; may be repeated")
	flags.StringVar(&f.split, "split", "", "the `SHARES` of train/val/test (default 80/10/10)")
	flags.Uint64Var(&f.train.Plan.Seed, "seed", 0, "the `NUMBER` that the split and any shuffling follow from")
	flags.StringSliceVar(&f.Want.Group, "group-column", nil, "keep rows that share this `COLUMN`, such as an author, in one part")
	flags.StringSliceVar(&f.Want.Time, "time-column", nil, "train on the oldest rows by this `COLUMN`, and test on the newest")
	flags.StringVar(&f.train.Choices.Positive, "positive", "", "of two classes, the `CLASS` to flag (default by its name, or the rarer)")
	flags.StringVar(&f.train.Choices.Harmless, "harmless", "", "of more classes, the `CLASS` that is no cause for alarm (default by its name)")
	f.words.declare(flags)
}

// settleLearning fills the request with all that the flags say, before any rows are read.
func (a *app) settleLearning(f *learningFlags) (err error) {
	r := &f.train
	r.Plan.Threads, r.Voice, r.Began = a.threads, a.voice(), a.began
	if r.Choices.Map, err = f.labelMap(); err != nil {
		return err
	}
	if r.Plan.ByTime = f.Want.Time != nil; f.val != "" && (f.split != "" || r.Plan.ByTime || f.Want.Group != nil) {
		return usage(errors.New("with --val the rows are not split, so --split, --group-column and --time-column do not apply"))
	}
	if f.split != "" {
		if r.Plan.Shares, err = dataset.ParseShares(f.split); err != nil {
			return usage(err)
		}
	}
	r.Terms, r.Allow, err = f.words.read(f.Encoding)
	return err
}

// loadParts reads every file into the request. With whole, it also describes the first ones, as inspect needs them.
func (a *app) loadParts(ctx context.Context, f *learningFlags, files, features []string, whole bool) (described []table.File, err error) {
	r, o := &f.train, f.Options
	if o.Want.NeedLabels, o.Want.Features = true, features; whole {
		r.Data, described, err = table.LoadWhole(ctx, files, a.withStdin(files, o), a.note)
	} else {
		r.Data, err = a.load(ctx, files, o)
	}
	if err != nil {
		return nil, err
	}
	if column := r.Data.UnusedContext; column != "" {
		a.note(fmt.Sprintf("column %q is not used; --context-column would give it to the model", column))
	}
	o.Want.Group, o.Want.Time, o.Want.LabelHints = nil, nil, r.Data.LabelColumns
	heldOut := func(path string) (*dataset.Table, error) {
		if path == "" {
			return nil, nil
		}
		t, err := a.load(ctx, []string{path}, o)
		return &t, err
	}
	if r.Val, err = heldOut(f.val); err != nil {
		return nil, err
	}
	if r.Test, err = heldOut(f.test); err != nil || f.unlabelled == nil {
		return described, err
	}
	// Such a file is seldom laid out like the labelled ones, so a column's number would mislead.
	named := slices.DeleteFunc(slices.Clone(o.Want.Text), func(column string) bool { return strings.Trim(column, "0123456789") == "" })
	more, err := a.load(ctx, f.unlabelled, table.Options{Encoding: o.Encoding, Want: table.Want{Text: named}})
	r.Unlabelled = more.Comments()
	return described, err
}
