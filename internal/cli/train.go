package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/tameez/tameez/internal/catalog"
	"github.com/tameez/tameez/internal/engine/cpu"
	"github.com/tameez/tameez/internal/lab/report"
	"github.com/tameez/tameez/internal/train/loop"
	"github.com/tameez/tameez/internal/workflow"
)

type trainFlags struct {
	out, from string
	recipe    recipeFlags
	format    *choice
	resume    bool
	html      reportFile
	learningFlags
}

func (a *app) trainCommand() *cobra.Command {
	var f trainFlags
	command := &cobra.Command{
		Use:   "train FILE... --out DIR",
		Short: "Train a model on labelled comments",
		Long: `Train a model on labelled comments, and report how it does on rows that it never saw.
Without --val, the rows are split 80/10/10 for training, choosing settings and testing.`,
		Example: `  tameez train labelled.csv --out model
  tameez train labelled.csv --recipe minilm --set train.max_time=10m --out model
  tameez train few.csv --from builtin --out model
  tameez train train.csv --val val.csv --test test.csv --map hate=abusive --map offensive=abusive --out model`,
		Args: needsFiles,
		RunE: a.run(func(ctx context.Context, args []string) error { return a.train(ctx, &f, args) }),
	}
	flags := flagsOf(command)
	flags.StringVar(&f.out, "out", "", "the `DIR` to save the model as; it may replace another model, and nothing else")
	f.recipe.declare(flags)
	f.recipe.declareFeatures(flags)
	flags.StringVar(&f.from, "from", "", "go on from the model in `DIR`, or from builtin")
	flags.BoolVar(&f.resume, "resume", false, "go on with a network's run that was broken off; repeat the rest of its command")
	f.declareLearning(flags)
	f.format = declareReportFormat(flags)
	f.html.declare(flags)
	f.declareLabelled(flags)
	command.MarkFlagsMutuallyExclusive("from", "recipe")
	return command
}

func (a *app) train(ctx context.Context, f *trainFlags, files []string) error {
	if err := a.settle(ctx, f); err != nil {
		return err
	}
	if err := catalog.CheckTarget(f.out); err != nil {
		return err
	}
	if err := cmp.Or(f.html.checkOutside(f.out), f.html.check(files, []string{f.val, f.test, f.recipe.name}, f.unlabelled, f.words.lexicons, f.words.allowLists)); err != nil {
		return err
	}
	r := &f.train
	if !r.Recipe.Resumable() {
		return a.trainAndSave(ctx, f, files)
	}
	return a.resumably(ctx, f.out, f.resume, func(folder *loop.Folder) error {
		r.Folder = folder
		return a.trainAndSave(ctx, f, files)
	})
}

// resumably does a long run, whose state is kept in a folder beside its result.
func (a *app) resumably(ctx context.Context, out string, resume bool, run func(*loop.Folder) error) error {
	keepHeapTight()
	dir := filepath.Clean(out) + unfinishedSuffix
	folder, err := loop.OpenFolder(dir, resume)
	if err != nil {
		return err
	}
	defer folder.Close()
	if err = run(folder); (ctx.Err() != nil || err != nil && !resume) && folder.Resumable() {
		a.note(fmt.Sprintf("the run is kept in %s: repeat the command with --resume to go on", dir))
	}
	return err
}

// unfinishedSuffix makes the name of a run's folder from that of its model.
const unfinishedSuffix = ".unfinished"

func (a *app) trainAndSave(ctx context.Context, f *trainFlags, files []string) error {
	r := &f.train
	if _, err := a.loadParts(ctx, &f.learningFlags, files, r.Recipe.FeatureColumns(), false); err != nil {
		return err
	}
	trained, err := workflow.Train(ctx, *r)
	if err != nil {
		return err
	}
	if err := a.save(ctx, trained.Model, f.out); err != nil {
		return err
	}
	if r.Folder != nil {
		r.Folder.Clear()
	}
	a.note(fmt.Sprintf("saved the model as %s after %s", f.out, a.elapsed()))
	if trained.Part == "val" {
		a.warn("these figures are from the rows that settings were chosen on, so they flatter the model; --test gives fair ones")
	}
	if err := a.printReport(f.format.value, trained.Part+" row", trained.Model.Task, trained.Report, false); err != nil {
		return err
	}
	name := baseNames(f.out)
	page := report.OfEvaluation(fmt.Sprintf("The model “%s”, trained on %s", name, baseNames(files...)), name, trained.Part, trained.Evaluation)
	if err := a.writeReport(ctx, f.html, page); err != nil {
		return fmt.Errorf("the model is saved, but %w", err)
	}
	return nil
}

// settle fills the request with all that the flags say, before any rows are read.
func (a *app) settle(ctx context.Context, f *trainFlags) (err error) {
	r := &f.train
	if err := a.settleLearning(&f.learningFlags); err != nil {
		return err
	}
	if f.from != "" {
		if r.From, err = catalog.OpenSaved(ctx, f.from, a.options()); err != nil {
			return err
		}
		f.Want.FindContext = r.From.ContextColumn != ""
	}
	if r.Recipe, err = f.recipe.resolve(r.From); err != nil {
		return err
	}
	if !r.Recipe.Resumable() && f.resume {
		return usage(errors.New("--resume applies only to a neural network: leave it out, or choose a recipe such as minilm"))
	}
	return usage(r.Recipe.SetPrecision(cpu.Precision(f.precision.value)))
}

// save writes a model, unless the run was interrupted.
func (a *app) save(ctx context.Context, m *catalog.Model, dir string) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	return m.Save(dir)
}
