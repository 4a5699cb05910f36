package cli

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tameez/tameez/internal/catalog"
	"github.com/tameez/tameez/internal/lab/report"
	"github.com/tameez/tameez/internal/workflow"
)

// measureFlags belong to the commands that run a model over labelled rows.
type measureFlags struct {
	model         modelFlags
	by, attribute string
	prevalence    share
	format        *choice
	tableFlags
}

func (f *measureFlags) declare(flags *pflag.FlagSet) {
	flags.Var(&f.prevalence, "prevalence", "restate scores and precision for traffic of which this `SHARE`, such as 2%, is positive")
	f.model.declare(flags)
	f.format = declareReportFormat(flags)
	f.declareLabelled(flags)
}

func (a *app) prepareToMeasure(ctx context.Context, f *measureFlags, files []string) (*catalog.Model, workflow.EvalRequest, error) {
	r := workflow.EvalRequest{By: f.by != "", Prevalence: float64(f.prevalence), Threshold: float64(f.model.threshold),
		Threads: a.threads, Voice: a.voice()}
	var err error
	if r.Map, err = f.labelMap(); err != nil {
		return nil, r, err
	}
	m, err := a.openModel(ctx, &f.model, f.Encoding, f.attribute)
	if err != nil {
		return nil, r, err
	}
	if r.By {
		f.Want.Extra = []string{f.by}
	}
	if f.Want.Context != nil {
		a.checkContext(m)
	}
	r.Data, err = a.loadFor(ctx, m, files, f.Options)
	return m, r, err
}

func (a *app) evalCommand() *cobra.Command {
	var f measureFlags
	var html reportFile
	command := &cobra.Command{
		Use:   "eval FILE...",
		Short: "Measure a model on labelled comments",
		Example: `  tameez eval test.csv --model model --by language
  tameez eval test.csv --model model --report report.html
  tameez eval test.csv --prevalence 2% --format json`,
		Args: needsFiles,
		RunE: a.run(func(ctx context.Context, files []string) error {
			if err := html.check(files, f.model.lexicons, f.model.allowLists); err != nil {
				return err
			}
			m, request, err := a.prepareToMeasure(ctx, &f, files)
			if err != nil {
				return err
			}
			e, err := workflow.Evaluate(ctx, m, request)
			if err != nil {
				return err
			}
			if err := a.printReport(f.format.value, "row", m.Task, e.Report, true); err != nil {
				return err
			}
			name := baseNames(cmp.Or(f.model.name, "builtin"))
			page := report.OfEvaluation(fmt.Sprintf("The model “%s” on %s", name, baseNames(files...)), name, "", e)
			page.By = f.by
			return a.writeReport(ctx, html, page)
		}),
	}
	flags := flagsOf(command)
	flags.StringVar(&f.by, "by", "", "also give figures for each value of this `COLUMN`")
	flags.StringVar(&f.attribute, "attribute", "", "measure only the score of this `NAME`, such as identity_hate")
	html.declare(flags)
	f.model.declareThreshold(flags)
	f.declare(flags)
	return command
}
