package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/model/dataset"
	"github.com/tameez/tameez/internal/screen"
	"github.com/tameez/tameez/internal/table"
	"github.com/tameez/tameez/internal/workflow"
)

// fitPerspective is calibrate with --perspective, whose values are asked.
func (a *app) fitPerspective(ctx context.Context, f *measureFlags, files, asked []string, out string) error {
	r := workflow.PerspectiveRequest{Threads: a.threads, Voice: a.voice()}
	for _, value := range asked {
		target, column, _ := strings.Cut(value, "=")
		name, label, _ := strings.Cut(target, ":")
		r.Data.LabelColumns, name = append(r.Data.LabelColumns, cmp.Or(column, name)), workflow.PlainAttribute(strings.ToUpper(name))
		if name == "" || slices.ContainsFunc(r.Attributes, func(other workflow.OldAttribute) bool { return other.Name == name }) {
			return usage(errors.New("--perspective takes each attribute once, as in TOXICITY=old_score"))
		}
		r.Attributes = append(r.Attributes, workflow.OldAttribute{Name: name, Label: label})
	}
	if err := f.Validate(); err != nil {
		return usage(err)
	}
	m, err := a.openModel(ctx, &f.model, f.Encoding, "")
	if err != nil {
		return err
	}
	f.Want.Extra, f.Want.FindContext, f.Want.Features = r.Data.LabelColumns, m.ContextColumn != "", m.Recipe.FeatureColumns()
	r.Data.Name = strings.Join(files, " + ")
	for _, file := range files {
		if r.Data.Rows, err = a.appendOldScores(ctx, r.Data.Rows, file, f.Options); err != nil {
			return err
		}
	}
	changed, carried, err := workflow.FitPerspective(ctx, m, r)
	if err != nil {
		return err
	}
	if err := a.save(ctx, changed, out); err != nil {
		return err
	}
	a.note(fmt.Sprintf("saved the model as %s, with %s", out, strings.Join(changed.Changes[len(m.Changes):], ", and ")))
	if f.format.value == "json" {
		return printJSON(a.stdout, map[string][]workflow.Carried{"perspective": carried})
	}
	t := screen.Table{{"attribute", "from", "threshold", "flagged before", "flagged now", "old flags kept"}}
	for _, c := range carried {
		t.Add(c.Attribute, c.Label, threshold(c.Threshold), c.Before.Percent(), c.After.Percent(), c.Kept.Percent())
	}
	_, err = fmt.Fprint(a.stdout, t)
	return err
}

// appendOldScores reads a file's rows, with the cells of its extra columns as their labels.
func (a *app) appendOldScores(ctx context.Context, rows []dataset.Row, path string, o table.Options) ([]dataset.Row, error) {
	if path == "-" {
		o.Stdin = a.stdin()
	}
	r, err := table.Open(path, o)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	for layout := r.Layout(); ctx.Err() == nil; {
		row, err := r.Read()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		rows = append(rows, dataset.Row{Comment: layout.Comment(row), Labels: model.Pick(row.Cells, layout.Extra), File: r.Name(), Number: row.Number})
	}
	for _, note := range append([]string{r.Describe()}, r.Notes()...) {
		a.note(r.Name() + ": " + note)
	}
	return rows, ctx.Err()
}
