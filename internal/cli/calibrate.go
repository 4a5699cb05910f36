package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/tameez/tameez/internal/catalog"
	"github.com/tameez/tameez/internal/model/metric"
	"github.com/tameez/tameez/internal/screen"
	"github.com/tameez/tameez/internal/workflow"
)

func (a *app) calibrateCommand() *cobra.Command {
	var f measureFlags
	var out string
	var maxFalseAlarms, minPrecision share
	var oldScores []string
	command := &cobra.Command{
		Use:   "calibrate FILE... --out DIR",
		Short: "Save a copy of a model with its threshold set on your own labelled comments",
		Long: `Save a copy of a model with its threshold set on your own labelled comments: for a
false-alarm rate, for a precision or, with neither, for the best macro F1.
With --perspective the comments need no labels: the copy gives "tameez serve" a scale on
which each threshold flags as many of them as it did with their old scores.`,
		Example: `  tameez calibrate ours.csv --max-false-alarms 1% --out strict
  tameez calibrate ours.csv --model model --min-precision 90% --prevalence 2% --out live
  tameez calibrate export.csv --perspective TOXICITY=old_score --out moved`,
		Args: needsFiles,
		RunE: a.run(func(ctx context.Context, files []string) error {
			if err := catalog.CheckTarget(out); err != nil {
				return err
			}
			if oldScores != nil {
				return a.fitPerspective(ctx, &f, files, oldScores, out)
			}
			m, request, err := a.prepareToMeasure(ctx, &f, files)
			if err != nil {
				return err
			}
			changed, settings, err := workflow.Calibrate(ctx, m,
				workflow.CalibrateRequest{EvalRequest: request, MaxFalseAlarms: float64(maxFalseAlarms), MinPrecision: float64(minPrecision)})
			if err != nil {
				return err
			}
			if err := a.save(ctx, changed, out); err != nil {
				return err
			}
			a.note(fmt.Sprintf("saved the model as %s, with %s", out, changed.Changes[len(changed.Changes)-1]))
			return a.printSettings(f.format.value, settings)
		}),
	}
	flags := flagsOf(command)
	flags.StringVar(&out, "out", "", "the `DIR` to save the copy as")
	flags.Var(&maxFalseAlarms, "max-false-alarms", "flag at most this `SHARE` of harmless comments, such as 1%")
	flags.Var(&minPrecision, "min-precision", "have at least this `SHARE` of flags be right, such as 90%")
	flags.StringArrayVar(&oldScores, "perspective", nil, "fit an attribute to a column of Perspective's scores, as `ATTRIBUTE[:LABEL][=COLUMN]`; may be repeated")
	f.declare(flags)
	for _, other := range []string{"max-false-alarms", "min-precision", "prevalence", "label-column", "map"} {
		command.MarkFlagsMutuallyExclusive("perspective", other)
	}
	command.MarkFlagsMutuallyExclusive("max-false-alarms", "min-precision")
	return command
}

func (a *app) printSettings(format string, settings []workflow.Setting) error {
	if format == "json" {
		return printJSON(a.stdout, map[string][]workflow.Setting{"thresholds": settings})
	}
	t := screen.Table{{"label", "threshold", "precision", "recall", "95% interval", "false alarms", "95% interval", "flagged"}}
	for _, s := range settings {
		t.Add(s.Label, threshold(s.Threshold.Threshold), s.Precision.Percent(), s.Recall.Percent(), between(s.RecallInterval, metric.Figure.Percent),
			s.FalseAlarms.Percent(), between(s.FalseAlarmInterval, metric.Figure.Percent), s.Flagged.Percent())
	}
	_, err := fmt.Fprint(a.stdout, t)
	return err
}
