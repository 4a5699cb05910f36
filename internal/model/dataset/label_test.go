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
		{"abusive|clean", "sarcastic|sincere", "--map sarcastic=abusive --map sincere=clean"},
		{"abusive|clean", "it's bad|clean", `--map 'it'\''s bad=abusive'`},
		{"clean|abusive", "1|0", "--map"},
		{"cat|dog", "1|0", "--map 0=dog --map 1=cat"},
	} {
		set, _, err := Bind(column(c.file), model.Task{Kind: model.TwoClasses, Labels: strings.Split(c.model, "|")}, nil, nil)
		if c.advice != "" {
			wantError(t, err, c.advice)
		} else if err != nil || !slices.Equal(set.Targets.Data[:2], []float64{1, 0}) {
			t.Errorf("%s for %s: got %v, %v", c.file, c.model, set.Targets.Data, err)
		}
	}
}

func TestCommentsInTheLabelColumnAreNotQuoted(t *testing.T) {
	_, _, err := Bind(column("a private remark that runs on for many words"), model.Task{Kind: model.TwoClasses, Labels: []string{"a", "b"}}, nil, nil)
	wantError(t, err, "has the labels (a long text)")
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
