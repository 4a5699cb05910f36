package table

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// sampleTable builds a CSV from columns written as name=kind.
func sampleTable(spec string) string {
	kinds := map[string][]string{
		"bit": {"0", "1", "0"}, "zero": {"0"}, "share": {"0.33", "", "1.0", "0"}, "count": {"0", "3", "1", "2"},
		"class": {"HOF", "NOT", "NOT"}, "verdict": {"abusive", "clean"}, "code": {"hi", "en"}, "person": {"Asha Rao", "Dev"},
		"title": {"our new song is out now", "watch the trailer of our film"},
	}
	var names []string
	rows := make([][]string, 24)
	for field := range strings.FieldsSeq(spec) {
		name, kind, _ := strings.Cut(field, "=")
		names = append(names, name)
		for i := range rows {
			cell := fmt.Sprintf("this is comment number %d of them", i)
			if kind == "id" {
				cell = fmt.Sprint(1000 + i)
			} else if kind == "link" {
				cell = fmt.Sprint("https://example.com/p/", i)
			} else if values := kinds[kind]; values != nil {
				cell = values[i%len(values)]
			}
			rows[i] = append(rows[i], cell)
		}
	}
	var out []byte
	for _, row := range append([][]string{names}, rows...) {
		out, _ = AppendCSV(out, row)
	}
	return string(out)
}

func TestChoiceOfColumns(t *testing.T) {
	need, may := Want{NeedLabels: true}, Want{MayHaveLabels: true}
	hints := Want{NeedLabels: true, LabelHints: []string{"abusive", "clean", "insult"}}
	for _, c := range []struct {
		spec string
		want Want
		says string // the choice, or a part of the error
	}{
		{"text_id=id text comment", Want{}, `text from "text"`},
		{"post=id Comment_Text lang=code", Want{}, `text from "Comment_Text", language from "lang"`},
		{"id=id cleanedTweet bio", Want{}, `text from "cleanedTweet"`},
		{"id=id naam=person vaakya", Want{}, `text from "vaakya"`},
		{"comment parent_comment", Want{FindContext: true}, `text from "comment", context from "parent_comment"`},
		{"comment parent=id", Want{FindContext: true}, `text from "comment"`},
		{"content=link comment_content", Want{}, `text from "comment_content"`},
		{"caption=title user_comment", Want{}, `text from "user_comment"`},
		{"content=code remark label=bit", Want{}, `text from "remark"`},
		{"post=title vaakya", Want{}, `the text could be any of "post", "vaakya"; choose with --text-column`},
		{"text=title rater_comment", Want{}, `the text could be any of "text", "rater_comment"; choose with --text-column`},
		{"text=title author=person", Want{}, `text from "text"`},
		{"Timestamp=id naam=person what_did_the_user_say?", Want{}, `text from "what_did_the_user_say?"`},
		{"id=id user_said", Want{}, `text from "user_said"`},
		{"quoted.text full_text", Want{}, `text from "full_text"`},
		{"id=id data.body data.title", Want{}, `text from "data.body"`},
		{"id=id sawaal jawaab", Want{}, `the text could be any of "sawaal", "jawaab"; choose with --text-column`},
		{"text text", Want{}, `the text could be any of "text", "text_2"; choose with --text-column`},
		{"id=id label=bit", Want{}, `found no text column among "id", "label"; name it with --text-column, or pass --input-format lines if each line is a comment`},
		{"sawaal jawaab", Want{Text: []string{"absent", "JAWAAB", "sawaal"}}, `text from "jawaab"`},
		{"text u=person at=id", Want{Group: []string{"2"}, Time: []string{"at"}}, `text from "text", groups from "u", time from "at"`},
		{"text label=bit", Want{Context: []string{"3"}}, `has no column "3" for --context-column; its columns are "text", "label"`},
		{"text label=bit", Want{Extra: []string{"label", "id"}}, `has no column "id"; its columns are "text", "label"`},

		{"label=bit text score=count ups=bit category=class", need, `text from "text", labels from "label"`},
		{"id=id text nirnay=class source=code split=code language=code", need, `text from "text", labels from "nirnay", language from "language"`},
		{"text hate_count=count neither=count class=count", need, `text from "text", labels from "class"`},
		{"text device=code is_hate=bit", need, `text from "text", labels from "is_hate"`},
		{"id=id text toxic=bit threat=zero gendered=share n_votes=bit verified=bit", need, `text from "text", labels from "toxic" + "threat" + "gendered"`},
		{"text a=bit b=share", may, `text from "text", labels from "a" + "b"`},
		{"text task_1=class task_2=class", may, `the labels could be any of "task_1", "task_2"; choose with --label-column`},
		{"text device=code plan=class", need, `the labels could be any of "device", "plan"; choose with --label-column`},
		{"text device=code plan=class", may, `text from "text"`},
		{"text device=code plan=class", Want{NeedLabels: true, Extra: []string{"device"}}, `text from "text", labels from "plan"`},
		{"id=id text likes=count", need, `found no label column among "id", "text", "likes"; name it with --label-column`},
		{"text a=class b=class", Want{Labels: []string{"b", "absent", "a", "3"}}, `text from "text", labels from "b" + "a"`},
		{"text a=class", Want{Labels: []string{"b"}}, `has no column "b" for --label-column; its columns are "text", "a"`},
		{"text label_2=verdict label=verdict scores.abusive=share", hints, `text from "text", labels from "label_2"`},
		{"text task_1=class task_2=verdict prediction=verdict", hints, `text from "text", labels from "task_2"`},
		{"text toxic=bit insult=bit", hints, `text from "text", labels from "insult"`},
		{"text label=bit tameez_label=verdict tameez_insult=share", hints, `text from "text", labels from "label"`},
		{"text gold=bit purana=verdict", hints, `text from "text", labels from "gold"`},
		{"text is_hate=bit old_model=verdict", hints, `text from "text", labels from "is_hate"`},
		{"text is_hate=bit bert=verdict", hints, `the labels could be any of "is_hate", "bert"; choose with --label-column`},
		{"text gold=bit label=verdict", hints, `the labels could be any of "gold", "label"; choose with --label-column`},
		{"text tameez_label=verdict", hints, `found no label column among "text", "tameez_label"; name it with --label-column`},
		{"text y_pred=bit", Want{Labels: []string{"y_pred"}}, `text from "text", labels from "y_pred"`},
		{"body is_submitter=bit", need, `found no label column among "body", "is_submitter"; name it with --label-column`},
		{"text kind=zero", may, `text from "text"`},
		{"body over_18=bit stickied=bit", may, `text from "body"`},
		{"text is_abusive=bit has_media=bit", need, `the labels could be any of "is_abusive", "has_media"; choose with --label-column`},
		{"text label=class", hints, `text from "text", labels from "label"`},
	} {
		got := load(t, "a.csv", sampleTable(c.spec), Options{Want: c.want})
		if _, message, _ := strings.Cut(got.Err, "a.csv: "); got.Describe+message != c.says {
			t.Errorf("%s:\n got %s%s\nwant %s", c.spec, got.Describe, message, c.says)
		}
	}
}

func TestUnusedContextAndExtraColumns(t *testing.T) {
	l := load(t, "a.csv", sampleTable("id=id context response"), Options{Want: Want{Extra: []string{"3", "ID"}}}).Layout
	if l.Text != 2 || l.Context != -1 || l.UnusedContext != 1 || !slices.Equal(l.Extra, []int{2, 0}) {
		t.Errorf("got %+v", l)
	}
}

func TestColumnsAreNamedDistinctly(t *testing.T) {
	got := load(t, "a.csv", ", Text ,note,Note,\n0,a,b,c,\n", Options{}).Columns
	if want := []string{"column 1", "Text", "note", "Note_2"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
