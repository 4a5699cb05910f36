package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/tameez/tameez/internal/catalog"
	"github.com/tameez/tameez/internal/engine/cpu"
	"github.com/tameez/tameez/internal/lab/inspect"
	"github.com/tameez/tameez/internal/lab/study"
	"github.com/tameez/tameez/internal/screen"
	"github.com/tameez/tameez/internal/train/loop"
	"github.com/tameez/tameez/internal/workflow"
)

type compareFlags struct {
	request         study.Request
	study           string
	recipes, scores []string
	recipe          recipeFlags
	metric          choice
	maxTime         time.Duration
	format          *choice
	learningFlags
}

func (a *app) compareCommand() *cobra.Command {
	var f compareFlags
	command := &cobra.Command{
		Use:   "compare FILE... --out DIR",
		Short: "Train several models on one split, and say which to ship",
		Long: `Train several models on one split, say which is best and which tie with it, and write a report.
With no other flags it takes at most about ten minutes. Repeating the command goes on from
where it stopped, and trains again only what has changed. "tameez studies" lists the studies.`,
		Example: `  tameez compare labelled.csv --out study
  tameez compare labelled.csv --recipes ngram,bilstm,xlmr,ensemble --seeds 3 --out study
  tameez compare labelled.csv --study languages --recipes minilm --out languages
  tameez compare labelled.csv --model builtin --scores theirs=scores.csv --out study`,
		Args: needsFiles,
	}
	r, flags := &f.request, flagsOf(command)
	f.metric.options = study.Metrics
	flags.StringVar(&r.Out, "out", "", "the `DIR` for the report, the models, the splits and the predictions")
	flags.StringVar(&f.study, "study", "", "a study's `NAME`, or your own FILE.yaml (default "+study.Default+")")
	flags.StringSliceVar(&f.recipes, "recipes", nil, "the `NAMES` or FILE.yaml of the recipes, in place of the study's; ensemble joins the others, and none trains nothing")
	flags.StringArrayVar(&f.recipe.sets, "set", nil, "change a setting with `KEY=VALUE`, in each recipe that has it; may be repeated")
	f.recipe.declareFeatures(flags)
	flags.StringArrayVar(&r.Models, "model", nil, "also compare the model in `DIR`, builtin or a checkpoint, as it is; may be repeated")
	flags.StringArrayVar(&f.scores, "scores", nil, "also compare another tool's scores, from `[NAME=]FILE`; may be repeated")
	flags.Var(&f.metric, "metric", "the figure on val to choose by (default the study's, macro_f1)")
	flags.DurationVar(&f.maxTime, "max-time", 0, "the `TIME` for the whole study, such as 30m; 0 is no limit (default the study's)")
	flags.IntVar(&r.Seeds, "seeds", 1, "train each model `N` times, with different seeds")
	flags.IntVar(&r.Folds, "folds", 0, "cross-validate on `K` folds")
	flags.IntVar(&r.TrainRows, "train-rows", 0, "learn from a sample of `N` training rows, for a quick look")
	f.declareLearning(flags)
	f.format = declareReportFormat(flags)
	f.declareLabelled(flags)
	command.MarkFlagsMutuallyExclusive("seeds", "folds")
	command.RunE = a.run(func(ctx context.Context, files []string) error {
		if err := f.plan(flags.Changed("max-time")); err != nil {
			return usage(err)
		}
		return a.compare(ctx, &f, files)
	})
	return command
}

// plan settles all that needs no rows.
func (f *compareFlags) plan(timeGiven bool) error {
	const mostRepeats = 100
	r := &f.request
	switch {
	case r.Seeds < 1 || r.Seeds > mostRepeats || r.Folds != 0 && (r.Folds < 2 || r.Folds > mostRepeats):
		return fmt.Errorf("--seeds must be from 1 to %d, and --folds from 2 to %[1]d", mostRepeats)
	case r.Folds > 0 && (f.val != "" || f.test != "" || f.Want.Time != nil):
		return errors.New("--folds makes its own parts at random, so --val, --test and --time-column do not apply")
	case r.TrainRows < 0 || f.maxTime < 0:
		return errors.New("--train-rows and --max-time cannot be negative")
	}
	s, err := study.Read(f.study)
	if err != nil {
		return err
	}
	if f.recipes != nil {
		s = s.WithRecipes(slices.DeleteFunc(f.recipes, func(name string) bool { return name == "none" }))
	}
	if s.Metric = cmp.Or(f.metric.value, s.Metric); timeGiven {
		s.MaxTime = loop.Duration(f.maxTime)
	}
	for _, pair := range f.scores {
		name, path, named := strings.Cut(pair, "=")
		if !named {
			name, path = workflow.ShortName(pair), pair
		}
		r.Outside = append(r.Outside, study.Outside{Name: name, Path: path, Encoding: f.Encoding})
	}
	if r.Plan, err = s.Plan(catalog.WithFeatureColumns(f.recipe.features, f.recipe.sets), f.train.Plan.Seed); err != nil {
		return err
	}
	return r.SetPrecision(cpu.Precision(f.precision.value))
}

func (a *app) compare(ctx context.Context, f *compareFlags, files []string) error {
	r := &f.request
	inputs := slices.Concat(files, []string{f.val, f.test}, f.unlabelled, r.Models)
	for _, o := range r.Outside {
		inputs = append(inputs, o.Path)
	}
	if err := cmp.Or(a.settleLearning(&f.learningFlags), study.CheckFolder(r.Out, inputs)); err != nil {
		return err
	}
	columns, err := r.FeatureColumns()
	if err != nil {
		return err
	}
	described, err := a.loadParts(ctx, &f.learningFlags, files, columns, true)
	if err != nil {
		return err
	}
	keepHeapTight()
	r.Train, r.Title = f.train, "Models compared on "+baseNames(files...)
	r.Look = func(ctx context.Context) (inspect.Report, error) {
		return inspect.Inspect(ctx, inspect.Request{Table: f.train.Data, Files: described, Map: f.train.Choices.Map, Threads: a.threads, Progress: a.progress})
	}
	results, err := study.Run(ctx, *r)
	if ctx.Err() != nil {
		a.note("what is done is kept: repeat the command to go on")
	}
	if a.stopBar(); err != nil {
		return err
	}
	if err := a.printStudy(f.format.value, results, len(r.Stages) > 0); err != nil {
		return err
	}
	a.note(fmt.Sprintf("wrote %s after %s", filepath.Join(r.Out, study.ReportFile), a.elapsed()))
	// A recipe that nobody asked for by name may well fail, as without a network.
	if failed := slices.DeleteFunc(results.LeftOut, func(f study.Failure) bool { return f.OutOfTime }); len(failed) > 0 && (f.recipes != nil || f.study != "") {
		return fmt.Errorf("the results lack %s: %s", failed[0].Name, failed[0].Cause)
	}
	return nil
}

func (a *app) printStudy(format string, r *study.Results, byLanguage bool) error {
	if format == "json" {
		return printJSON(a.stdout, r)
	}
	var out strings.Builder
	for _, t := range r.Tables {
		if t.Name == study.LeaderboardTable || byLanguage && t.Name == study.LanguagesTable {
			fmt.Fprintf(&out, "%s\n\n%s\n", t.Title, append(screen.Table{t.Header}, t.Rows...))
		}
	}
	for _, line := range r.Verdict {
		fmt.Fprintln(&out, screen.Safe(line))
	}
	if dir := r.Models[0].Folder; dir != "" {
		fmt.Fprintf(&out, "\nTo use it:\n  %s\n", screen.Safe(shellLine("tameez", "score", "comments.csv", "--model", dir)))
	}
	_, err := fmt.Fprint(a.stdout, out.String())
	return err
}
