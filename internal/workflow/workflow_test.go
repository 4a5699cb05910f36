package workflow

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/tameez/tameez/internal/catalog"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/model/dataset"
	"github.com/tameez/tameez/internal/model/modeltest"
)

func sample(rows int, seed uint64, columns ...string) dataset.Table {
	return modeltest.Table(modeltest.Rows(rows, seed), columns...)
}

func trainOn(t *testing.T, data dataset.Table, voice Voice, sets ...string) (Trained, error) {
	r, err := catalog.ResolveRecipe("", sets)
	must(t, err)
	return Train(t.Context(), TrainRequest{Data: data, Recipe: r, Voice: voice})
}

func evaluate(t *testing.T, m *catalog.Model, r EvalRequest) Report {
	e, err := Evaluate(t.Context(), m, r)
	must(t, err)
	return e.Report
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// heard gathers what a job says.
type heard []string

func (h *heard) voice() Voice {
	listen := func(line string) { *h = append(*h, line) }
	return Voice{Note: listen, Warn: listen}
}

func (h heard) has(part string) bool {
	return slices.ContainsFunc(h, func(line string) bool { return strings.Contains(line, part) })
}

func TestTinyDataGivesASaneModelOrAClearMessage(t *testing.T) {
	for _, columns := range [][]string{{"label"}, {"kind"}, {"insult", "threat"}} {
		fresh, aucs := EvalRequest{Data: sample(100, 999, columns...)}, []float64{}
		for rows := 2; rows <= 40; rows++ {
			var said heard
			trained, err := trainOn(t, sample(rows, uint64(rows), columns...), said.voice())
			if err != nil {
				if rows >= 20 || !strings.Contains(err.Error(), "add rows") {
					t.Errorf("%d rows of %s: %v", rows, columns, err)
				}
				continue
			}
			if !said.has("are rough") || !heard(trained.Report.Warnings).has("say little") {
				t.Errorf("%d rows of %s gave no caution", rows, columns)
			}
			if rows >= 25 {
				aucs = append(aucs, float64(evaluate(t, trained.Model, fresh).AUC))
			}
		}
		if slices.Sort(aucs); aucs[0] < 0.6 || aucs[len(aucs)/2] < 0.8 {
			t.Errorf("%s: AUCs of %.2f", columns, aucs)
		}
	}
}

func TestTheRecipeMayThinTheTrainingRows(t *testing.T) {
	data := sample(200, 1, "label")
	for i := range 60 {
		data.Rows[i].Text = []string{"", "Same again"}[i%2]
	}
	var said heard
	_, err := trainOn(t, data, said.voice(), "train.drop_empty=true", "train.drop_duplicates=true")
	if must(t, err); !said.has("30 empty training rows dropped") || !said.has("29 duplicate training rows dropped") {
		t.Errorf("heard %q", said)
	}
}

func TestRowsAreThinnedOnWhatTheModelReads(t *testing.T) {
	recipe, err := catalog.ResolveRecipe("xlmr", nil)
	must(t, err)
	data := sample(7, 1, "label")
	for i, c := range []model.Comment{
		{Text: "thanks", Context: "we won"}, {Text: "thanks", Context: "we lost"}, {Text: "thanks we", Context: "won"}, {Text: "😂", Context: "we won"},
		{Text: "Thanks!! 😂", Context: "we won @you"}, {Text: "😂"}, {Text: "@you", Context: "!"},
	} {
		data.Rows[i].Comment = c
	}
	rows, _, err := dataset.Bind(data, model.Task{Kind: model.TwoClasses, Labels: []string{"abusive", "clean"}}, nil, nil)
	must(t, err)
	var said heard
	kept := TrainRequest{Recipe: recipe, Voice: said.voice()}.thin(rows)
	if !slices.Equal(kept.Rows, rows.Rows[:4]) || !said.has("2 empty") || !said.has("1 duplicate") {
		t.Errorf("kept %v, and heard %q", kept.Comments, said)
	}
}

func TestFalseAlarmRateHoldsOnFreshRowsOnAverage(t *testing.T) {
	trained, err := trainOn(t, sample(500, 1, "noisy"), Voice{})
	must(t, err)
	fresh, _, err := dataset.Bind(sample(20_000, 2, "noisy"), trained.Model.Task, nil, nil)
	must(t, err)
	s, err := Voice{}.Score(t.Context(), trained.Model, fresh, 0)
	must(t, err)
	alarm := trained.Model.Alarms()[0]
	cuts := s.cuts(alarm)

	const runs = 200
	for _, rate := range []float64{0.02, 0.1} {
		mean := 0.0
		for seed := range uint64(runs) {
			var said heard
			m, _, err := Calibrate(t.Context(), trained.Model,
				CalibrateRequest{EvalRequest: EvalRequest{Data: sample(300, 100+seed, "noisy"), Voice: said.voice()}, MaxFalseAlarms: rate})
			if must(t, err); said.has("too few") != (rate == 0.02) {
				t.Fatalf("at %v, heard %q", rate, said)
			}
			mean += float64(cutAt(cuts, m.Threshold(alarm)).FalseAlarms()) / runs
		}
		// The margin is for the noise of the fresh rows; too far below the rate would waste recall.
		if t.Logf("asked for %v, got %.4f", rate, mean); mean > 1.05*rate || mean < rate-0.012 {
			t.Error("the rate is missed")
		}
	}
}

func TestTheBaselineFollowsThePrevalence(t *testing.T) {
	for _, column := range []string{"label", "kind"} {
		trained, err := trainOn(t, sample(300, 1, column), Voice{})
		must(t, err)
		for prevalence, answersClean := range map[float64]bool{0.02: true, 0.95: false} {
			baseline := evaluate(t, trained.Model, EvalRequest{Data: sample(300, 2, column), Prevalence: prevalence}).Baseline
			if (baseline.Answer == "clean") != answersClean || math.Abs(float64(baseline.ECE)) > 1e-9 {
				t.Errorf("%s at %v: %+v", column, prevalence, baseline)
			}
		}
	}
}
