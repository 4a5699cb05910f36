package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/tameez/tameez/internal/catalog"
	"github.com/tameez/tameez/internal/screen"
	"github.com/tameez/tameez/internal/workflow"
)

func (a *app) calibrateCommand() *cobra.Command {
	var f measureFlags
	var out string
	var maxFalseAlarms, minPrecision share
	command := &cobra.Command{
		Use:   "calibrate FILE... --out DIR",
		Short: "Save a copy of a model with its threshold set on your own labelled comments",
		Long: `Save a copy of a model with its threshold set on your own labelled comments: for a
false-alarm rate, for a precision or, with neither, for the best macro F1.`,
		Example: `  tameez calibrate ours.csv --max-false-alarms 1% --out strict
  tameez calibrate ours.csv --model model --min-precision 90% --prevalence 2% --out live`,
		Args: needsFiles,
		RunE: a.run(func(ctx context.Context, files []string) error {
			if err := catalog.CheckTarget(out); err != nil {
				return err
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
	f.declare(flags)
	command.MarkFlagsMutuallyExclusive("max-false-alarms", "min-precision")
	return command
}

func (a *app) printSettings(format string, settings []workflow.Setting) error {
	if format == "json" {
		return printJSON(a.stdout, map[string][]workflow.Setting{"thresholds": settings})
	}
	t := screen.Table{{"label", "threshold", "precision", "recall", "95% interval", "false alarms", "95% interval", "flagged"}}
	for _, s := range settings {
		t.Add(s.Label, threshold(s.Threshold.Threshold), percent(s.Precision), percent(s.Recall), between(s.RecallInterval, percent),
			percent(s.FalseAlarms), between(s.FalseAlarmInterval, percent), percent(s.Flagged))
	}
	_, err := fmt.Fprint(a.stdout, t)
	return err
}
