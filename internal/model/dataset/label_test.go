package dataset

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/tameez/tameez/internal/model"
)

// column gives a table with the labels between bars, each in five rows.
func column(labels string) Table {
	t := Table{Name: "in.csv", LabelColumns: []string{"hate"}}
	for i, label := range slices.Repeat(strings.Split(labels, "|"), 5) {
		t.Rows = append(t.Rows, Row{Comment: model.Comment{Text: fmt.Sprint("comment ", i)}, Labels: []string{label}, File: t.Name, Number: i + 1})
	}
	return t
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %q", err, want)
	}
}

func TestWaysOfWritingTwoClasses(t *testing.T) {
	for _, c := range []struct {
		labels, positive string
		targets          []float64
	}{
		{"Abusive| abusive |Abusive|ＡＢＵＳＩＶＥ|abusive.|clean", "Abusive", []float64{1, 1, 1, 1, 1, 0}},
		{"1|1.0|1,0|0|0.00", "1", []float64{1, 1, 1, 0, 0}},
		{"-1|1|-1", "1", []float64{0, 1, 0}},
		{"TRUE|TRUE|true|False", "TRUE", []float64{1, 1, 1, 0}},
		{"yes|yes|Y|1|TRUE|no|0|false", "yes", []float64{1, 1, 1, 1, 1, 0, 0, 0}},
		{"Not-Offensive|not_offensive|not offensive|Offensive", "Offensive", []float64{0, 0, 0, 1}},
		{"HOF|HOF|NOT", "HOF", []float64{1, 1, 0}},
		{"spam|spam|non-spam", "spam", []float64{1, 1, 0}},
		{"not_clean|not_clean|clean", "not_clean", []float64{1, 1, 0}},
		{"notice|cat|cat", "notice", []float64{1, 0, 0}},
		{"0,25|0.5|75%|1|0", "hate", []float64{0.25, 0.5, 0.75, 1, 0}},
		{"1||NA|n/a|NaN|0", "1", []float64{1, 0}},
	} {
		task, _, err := Infer(column(c.labels), Choices{})
		if err != nil || task.Kind != model.TwoClasses || task.Labels[0] != c.positive {
			t.Errorf("%s: got %v, %v", c.labels, task, err)
			continue
		}
		set, _, err := Bind(column(c.labels), task, nil, nil)
		if err != nil || !slices.Equal(set.Targets.Data, slices.Repeat(c.targets, 5)) {
			t.Errorf("%s: got %v, %v", c.labels, set.Targets.Data, err)
		}
	}
}

func TestManyClasses(t *testing.T) {
	for labels, harmless := range map[string]string{
		"hate|offensive|neither": "neither", "0|1|2": "", "-1|0|1": "", "positive|negative|neutral": "", "a|a-|-a": "",
	} {
		if task, _, err := Infer(column(labels), Choices{}); err != nil || len(task.Labels) != 3 || task.Harmless != harmless {
			t.Errorf("%s: got %v, %v", labels, task, err)
		}
	}
}

func TestPairingWithAModel(t *testing.T) {
	for _, c := range []struct{ model, file, advice string }{
		{"abusive|clean", "yes|no", ""},
		{"abusive|clean", "OFF|NOT", ""},
		{"1|0", "toxic|non-toxic", ""},
		{"spam|not_spam", "1|0", ""},
		{"abusive|clean", "sarcastic|sincere", "--map sarcastic=CLASS --map sincere=CLASS"},
		{"abusive|clean", "it's bad|clean", `--map 'it'\''s bad=CLASS'`},
		{"clean|abusive", "1|0", "--map"},
		{"cat|dog", "1|0", "--map 0=CLASS --map 1=CLASS"},
		{"abusive|clean", "hate|hate-free", ""},
		{"abusive|clean", "not ok|harmless remark", ""},
		{"abusive|clean", "offensive_not_targeted|is not toxic", ""},
		{"abusive|clean", "toxic_yes|toxic_no", ""},
		{"abusive|clean", "हाँ|नहीं", ""},
		{"abusive|clean", "ஆம்|இல்லை", ""},
		{"abusive|clean", "അതെ|അല്ല", ""},
		{"abusive|clean", "1|-1", ""},
		{"abusive|clean", "1|0|-1", "--map -1=CLASS --map 0=CLASS --map 1=CLASS"},
		{"1|0", "1|0|-1", "--map -1=CLASS"},
		{"abusive|clean", "positive|negative", "--map negative=CLASS --map positive=CLASS"},
		{"abusive|clean", "x|", "--map x=CLASS; if an empty label means a class, add --map =CLASS"},
	} {
		set, _, err := Bind(column(c.file), model.Task{Kind: model.TwoClasses, Labels: strings.Split(c.model, "|")}, nil, nil)
		if c.advice != "" {
			wantError(t, err, c.advice)
		} else if err != nil || !slices.Equal(set.Targets.Data[:2], []float64{1, 0}) {
			t.Errorf("%s for %s: got %v, %v", c.file, c.model, set.Targets.Data, err)
		}
	}
}

var abuse = model.Task{Kind: model.TwoClasses, Labels: []string{"abusive", "clean"}}

func TestAColumnsNameSaysWhatYesMeans(t *testing.T) {
	for _, c := range []struct {
		column, labels, positive string
		targets                  []float64
	}{
		{"is_toxic", "1|0", "1", []float64{1, 0}},
		{"is_clean", "1|0|0", "not_is_clean", []float64{0, 1}},
		{"approved", "True|True|False", "not_approved", []float64{0, 0}},
		{"not_toxic", "yes|no", "toxic", []float64{0, 1}},
		{"hate_free", "0.25|1", "not_hate_free", []float64{0.75, 0}},
	} {
		table := column(c.labels)
		table.LabelColumns = []string{c.column}
		trained, _, err := Infer(table, Choices{})
		if err != nil || trained.Labels[0] != c.positive || SoundsHarmless(c.positive) {
			t.Fatalf("%s: got %v, %v", c.column, trained, err)
		}
		for _, task := range []model.Task{trained, abuse} {
			if set, _, err := Bind(table, task, nil, nil); err != nil || !slices.Equal(set.Targets.Data[:2], c.targets) {
				t.Errorf("%s for %v: got %v, %v", c.column, task.Labels, set.Targets.Data, err)
			}
		}
	}
	table := column("1|0")
	table.LabelColumns = []string{"is_sarcastic"}
	_, _, err := Bind(table, abuse, nil, nil)
	wantError(t, err, "--map 1=CLASS")
}

func TestAMapGivesEmptyLabelsAClass(t *testing.T) {
	_, _, err := Infer(column("x|"), Choices{})
	wantError(t, err, "--map =CLASS")
	m, _ := ParseMap([]string{"x=abusive", "=clean"})
	if set, _, err := Bind(column("x|"), abuse, nil, m); err != nil || !slices.Equal(set.Targets.Data[:2], []float64{1, 0}) {
		t.Errorf("got %v, %v", set.Targets.Data, err)
	}
}

func TestCommentsInTheLabelColumnAreNotQuoted(t *testing.T) {
	several := model.Task{Kind: model.SeveralLabels, Labels: []string{"hate", "threat"}}
	for _, rows := range []int{1, 2, 5, 40} {
		table := column("a|a|a|a|a|a|a|a")
		table.Rows = table.Rows[:rows]
		for i := range table.Rows {
			table.Rows[i].Labels = []string{fmt.Sprint("secret ", i)}
		}
		_, _, training := Infer(table, Choices{})
		_, _, ofTwo := Bind(table, abuse, nil, nil)
		_, _, ofSeveral := Bind(table, several, nil, nil)
		survey, _ := NewSurvey(table, nil)
		if said := fmt.Sprint(training, ofTwo, ofSeveral, survey.Task); strings.Contains(said, "secret") || strings.Contains(said, "<nil>") {
			t.Errorf("of %d rows: %s", rows, said)
		}
	}
	_, _, err := Bind(column("a private remark that runs on for many words"), abuse, nil, nil)
	wantError(t, err, "has 1 value besides")

	table := column(strings.Repeat("abusive|clean|", 30))
	for i := range 20 {
		table.Rows[i].Labels = []string{fmt.Sprint("secret ", i)}
	}
	if _, remarks, err := Bind(table, abuse, nil, nil); err != nil || !strings.HasPrefix(remarks.Warnings[0], "20 rows set aside: 20 stray labels") {
		t.Errorf("got %v, %v", remarks, err)
	}
}

func TestSeveralLabelsTakeSharesAndBlanks(t *testing.T) {
	table, task := column("a|b"), model.Task{Kind: model.SeveralLabels, Labels: []string{"insult", "threat", "absent"}}
	table.LabelColumns, table.Rows = []string{"Threat", "insult"}, table.Rows[:3]
	for i, cells := range [][]string{{"TRUE", "0,5"}, {"", "no"}, {"", "NA"}} {
		table.Rows[i].Labels = cells
	}
	set, remarks, err := Bind(table, task, nil, nil)
	if got := fmt.Sprint(set.Targets.Data, remarks.Warnings); err != nil || got != "[0.5 1 NaN 0 NaN NaN] [1 row set aside: no label (first: in.csv, row 3)]" {
		t.Errorf("got %s, %v", got, err)
	}
	table.Rows[1].Labels[0] = "3"
	_, _, err = Bind(table, task, nil, nil)
	wantError(t, err, `in.csv, row 2: column "Threat" holds "3"`)
}

func TestParseMap(t *testing.T) {
	got, err := ParseMap([]string{"a=x,b=", "rude, very=x", ">=3=x"})
	if want := (Map{"a": "x", "b": "", "rude, very": "x", ">=3": "x"}); err != nil || !maps.Equal(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
	_, err = ParseMap([]string{"1=x", "1.0=y"})
	wantError(t, err, "two new names")
}
