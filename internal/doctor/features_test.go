package doctor

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/tameez/tameez/internal/encoder/meta"
	"github.com/tameez/tameez/internal/model"
)

func TestFeatureColumns(t *testing.T) {
	const rows, flagged = 600, 60 // sorted by label
	random := rand.New(rand.NewPCG(1, 0))
	either := func(r int, yes, no string) string { return map[bool]string{true: yes, false: no}[r < flagged] }
	for name, c := range map[string]struct {
		cell func(r int) string
		want string
	}{
		"a renamed label":        {func(r int) string { return either(r, "removed", "kept") }, "gives the label"},
		"filled only if flagged": {func(r int) string { return either(r, "spam", "") }, "gives the label"},
		"a threshold":            {func(r int) string { return fmt.Sprint(either(r, "-", ""), 1+random.Float64()) }, "gives the label"},
		"a text id":              {func(r int) string { return fmt.Sprint("t1_", r) }, "like an id"},
		"a numeric id":           {func(int) string { return fmt.Sprint(random.Uint32()) }, "like an id"},
		"an amount":              {func(int) string { return fmt.Sprint(random.Float64()) }, ""},
		"a constant":             {func(int) string { return "7" }, ""},
		"a useful hint":          {func(r int) string { return []string{either(r, "a", "b"), "a", "b"}[random.IntN(3)] }, ""},
	} {
		train := model.Examples{Targets: model.NewMatrix(rows, 1)}
		random = rand.New(rand.NewPCG(1, 0))
		for r := range rows {
			if train.Comments = append(train.Comments, model.Comment{Meta: map[string]string{"x": c.cell(r)}}); r < flagged {
				train.Targets.Data[r] = 1
			}
		}
		e, err := meta.Fit(model.Job{}, meta.Settings{Columns: []string{"x"}}, train.Comments)
		if err != nil {
			t.Fatal(err)
		}
		warnings, err := FeatureColumns(model.Task{Kind: model.TwoClasses, Labels: []string{"abusive", "clean"}}, train, e)
		if got := strings.Join(warnings, "\n"); err != nil || !strings.Contains(got, c.want) || c.want == "" && got != "" {
			t.Errorf("%s: got %q (%v), want %q", name, got, err, c.want)
		}
	}
}
