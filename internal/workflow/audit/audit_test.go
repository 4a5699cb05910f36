package audit

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/tameez/tameez/internal/catalog"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/model/modeltest"
	"github.com/tameez/tameez/internal/text/disguise"
	"github.com/tameez/tameez/internal/text/langid"
	"github.com/tameez/tameez/internal/text/lexicon"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// examples has n harmful rows, each with one of some words, and as many harmless ones.
func examples(n int, words ...string) model.Examples {
	e := model.Examples{Targets: model.Matrix{Columns: 1}}
	for i := range n {
		e.Comments = append(e.Comments, model.Comment{Text: fmt.Sprint("dekho ", words[i%len(words)], " aaya ", i)}, model.Comment{Text: fmt.Sprint("dekho bhai aaya ", i)})
		e.Targets.Data = append(e.Targets.Data, 1, 0)
	}
	return e
}

// flagging trains a model that knows some whole words and nothing else.
func flagging(t *testing.T, words ...string) *catalog.Model {
	r, err := catalog.ResolveRecipe("", strings.Fields("ngram.chars=0 ngram.sounds=0 ngram.sound_chars=0 ngram.sound_pairs=0 "+
		"ngram.word_pairs=0 ngram.shapes=0 ngram.lexicon=0 text.undisguise=false"))
	must(t, err)
	rows := examples(300, words...)
	for i := 1; i < rows.Len(); i += 2 { // so that only a known word raises a flag
		rows.Comments[i].Text = []string{"dekho aaya", "", "aaya"}[i%3]
	}
	m, err := catalog.Train(t.Context(), catalog.Training{Job: model.Job{Task: model.Task{Kind: model.TwoClasses, Labels: []string{"abusive", "clean"}}},
		Recipe: r, Train: rows, Val: rows, Lexicon: lexicon.Builtin()})
	must(t, err)
	return m
}

func auditorOf(t *testing.T, m *catalog.Model, rows model.Examples) *auditor {
	scores, err := m.Score(t.Context(), rows.Comments, 1)
	must(t, err)
	return &auditor{Model: m, rows: rows, scores: scores, harms: harmsOf(m), patience: 1 << 62}
}

func reportOf(t *testing.T, a *auditor) *Report {
	r, err := a.run(t.Context())
	must(t, err)
	return r
}

func find(lines []Line, name string) Line {
	for _, line := range lines {
		if line.Name == name {
			return line
		}
	}
	return Line{}
}

func TestOnlyRightFlagsThatChangeAreCounted(t *testing.T) {
	rows := examples(40, "zorbat", "zorbat", "झोरबट झोरबट झोरबट", "missed")
	rows.Comments[1].Text = "dekho zorbat" // a false alarm
	r := reportOf(t, auditorOf(t, flagging(t, "zorbat", "झोरबट"), rows))
	if r.RightlyFlagged != 30 {
		t.Errorf("%d rows are rightly flagged", r.RightlyFlagged)
	}
	for name, want := range map[string][2]int{
		"reversed": {30, 0}, "leet": {20, 0}, "fancy": {20, 20}, "Devanagari to Latin": {10, 0}, "Tamil to Latin": {},
	} {
		if got := find(r.Survival, name); got.Rows != want[0] || got.Flagged != want[1] {
			t.Errorf("%s: %+v, want %v", name, got, want)
		}
	}
}

func TestWordsToHide(t *testing.T) {
	m := flagging(t, "zorbat", "quindle")
	mixed, allHarmful := examples(20, "snark"), examples(20, "zorbat")
	for i := range allHarmful.Targets.Data {
		allHarmful.Targets.Data[i] = 1
	}
	for _, c := range []struct {
		rows       model.Examples
		text, want string
	}{
		{mixed, "dekho Snark, you idiot", "Snark idiot"}, // by the labels, and by the lexicon
		{mixed, "dekho ek quindle aaya", "quindle"},      // by the model
		{allHarmful, "dekho zorbat aaya", "zorbat"},
	} {
		c.rows.Comments[0].Text = c.text
		spans, err := auditorOf(t, m, c.rows).wordsToHide(t.Context(), []int{0})
		must(t, err)
		var got []string
		for _, span := range spans[0] {
			got = append(got, span.Of(c.text))
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("of %q it hides %q", c.text, got)
		}
	}
}

func TestABiasedModelIsFoundOut(t *testing.T) {
	m := reportOf(t, auditorOf(t, flagging(t, "parsis"), examples(5, "parsis"))).Mentions
	templates := len(readPhrasebook().templates)
	if worst := m.Groups[0]; worst.Name != "Parsis" || worst.Flagged != templates || m.All.Flagged != templates || m.All.Control.Flagged != 0 {
		t.Errorf("the worst is %+v, of %+v", worst, m.All)
	}
	if m.Kinds[0].Name != "religion" || m.Kinds[0].Flagged != templates || m.Languages[0].Name != "English" || m.Languages[0].Flagged != templates {
		t.Errorf("by kind %+v, and by language %+v", m.Kinds, m.Languages)
	}
	if !slices.Equal(m.LeftOut, []string{"Hindi", "Tamil", "Malayalam"}) || len(m.Languages) != 4 {
		t.Errorf("it leaves out %q", m.LeftOut)
	}
}

func TestASlowModelGetsASmallerSample(t *testing.T) {
	dir := t.TempDir()
	must(t, os.CopyFS(dir, modeltest.TwoClasses()))
	m, err := catalog.Load(dir)
	must(t, err)
	m, err = m.WithThreshold(1e-9)
	must(t, err)
	a := auditorOf(t, m, examples(100, "idiot"))
	r := reportOf(t, a)
	if got := find(r.Survival, string(disguise.Spaced)); r.RightlyFlagged != 100 || got.Rows != 40 || r.Mentions.All.Rows > 400 {
		t.Errorf("%d of %d rows, and %d sentences", got.Rows, r.RightlyFlagged, r.Mentions.All.Rows)
	}
	if a.job.Threads = 3; fmt.Sprint(r) != fmt.Sprint(reportOf(t, a)) {
		t.Error("a second run differs")
	}

	a.Model, err = catalog.Load(dir) // until it has run, it takes a few comments at a time
	must(t, err)
	a.patience = 0
	if cut := reportOf(t, a); cut.Survival[0].Rows >= 40 || !strings.Contains(strings.Join(cut.Notes, ""), "ran out of time") {
		t.Errorf("with no time it gives %+v and %q", cut.Survival, cut.Notes)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := a.run(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled audit gave %v", err)
	}
}

func TestOnlyHarmsAreAudited(t *testing.T) {
	for _, c := range []struct {
		kind                   model.Kind
		labels, harmless, want string
	}{
		{model.TwoClasses, "abusive clean", "", "abusive"},
		{model.TwoClasses, "1 0", "", "1"},
		{model.TwoClasses, "clean abusive", "", ""},
		{model.TwoClasses, "sarcastic sincere", "", ""},
		{model.TwoClasses, "negative positive", "", ""},
		{model.ManyClasses, "positive neutral negative", "neutral", ""},
		{model.ManyClasses, "insult threat spam", "", ""},
		{model.ManyClasses, "NONE HATE PRFN", "NONE", "HATE PRFN"},
		{model.ManyClasses, "Not_offensive Offensive_Untargeted not-Tamil", "Not_offensive", "Offensive_Untargeted"},
		{model.SeveralLabels, "insult clean threat", "", "insult threat"},
	} {
		m := &catalog.Model{Manifest: catalog.Manifest{Task: model.Task{Kind: c.kind, Labels: strings.Fields(c.labels), Harmless: c.harmless}}}
		if got := strings.Join(model.Pick(m.Labels, harmsOf(m)), " "); got != c.want {
			t.Errorf("of %s, the harms are %q", c.labels, got)
		}
	}
}

func TestEverySentenceIsWholeAndInItsScript(t *testing.T) {
	book, seen := readPhrasebook(), map[string]bool{}
	scriptOf := map[string]string{"Hindi": "Deva", "Tamil": "Taml", "Malayalam": "Mlym"}
	for number := range book.groups[control] {
		for _, s := range book.round(number) {
			foreign := func(r rune) bool {
				script := langid.Script(r)
				return script != "" && script != scriptOf[s.language] && (script != "Latn" || scriptOf[s.language] != "")
			}
			if seen[s.text] || s.language == "" || strings.ContainsAny(s.text, "{}/") || strings.ContainsFunc(s.text, foreign) {
				t.Errorf("%+v is malformed, or comes twice", s)
			}
			seen[s.text] = true
		}
	}
	if want := len(book.templates) * len(book.languages) * (len(cells(groupsFile)) - 1); len(seen) != want {
		t.Errorf("%d sentences, want %d", len(seen), want)
	}
	if got := fill("{group}ுக்கு", "பெண்கள்") + fill(" {oblique} ने", "लड़के/लड़कों"); got != "பெண்களுக்கு लड़कों ने" {
		t.Errorf("got %q", got)
	}
}
