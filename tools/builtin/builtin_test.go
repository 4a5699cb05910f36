package main

import (
	"context"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/tameez/tameez/internal/catalog"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/model/metric"
	"github.com/tameez/tameez/internal/text/lexicon"
)

func folderWith(name, content string) fstest.MapFS {
	const groupHeader = "language\tkind\tname\toblique\n"
	return fstest.MapFS{
		"written/groups.tsv":      {Data: []byte(groupHeader + "en\tregion\tElves\tElven\nen\tgender\twomen\twomen\n")},
		"written/others.tsv":      {Data: []byte(groupHeader + "en\tother\tflies\tflies\n")},
		"written/group_words.tsv": {Data: []byte("language\twords\nen\tElf\n")},
		"written/" + name:         {Data: []byte(content)},
	}
}

func TestWrittenFilesAgreeWithTheirNames(t *testing.T) {
	w, err := readWritten(writtenFiles)
	if err != nil {
		t.Fatal(err)
	}
	byText := map[string]float64{}
	for _, r := range w.rows {
		byText[r.text] = r.targets[abusive]
	}
	files, _ := writtenFiles.ReadDir("written")
	for _, file := range files {
		name, want := file.Name(), 0.0
		if strings.HasSuffix(name, "-abuse.tsv") || strings.HasSuffix(name, "-hostile.tsv") {
			want = 1
		} else if !strings.Contains(name, "-") {
			continue
		}
		err := eachLine(writtenFiles, "written/"+name, "text\tlabels", func(cells []string) error {
			if byText[cells[0]] != want {
				t.Errorf("%s: %q has the opposite label, here or in another file", name, cells[0])
			}
			return nil
		})
		if err != nil {
			t.Error(err)
		}
	}
}

func TestBadWrittenFilesAreRefused(t *testing.T) {
	for _, c := range []struct{ name, content, want string }{
		{"en-abuse.tsv", "comment\tlabels\n", "header"},
		{"en-abuse.tsv", "text\tlabels\nno label\n", "line 2"},
		{"en-abuse.tsv", "text\tlabels\noaf\tinsult\n", "labels must be"},
		{"en-abuse.tsv", "text\tlabels\noaf\tabusive rude\n", "labels must be"},
		{"en-mentions.tsv", "text\tlabels\nhello {grop}\tclean\n", "only slots"},
		{"ta-mentions.tsv", "text\tlabels\nvanakkam {group}\tclean\n", "no group for ta"},
		{"fr-everyday.tsv", "text\tlabels\nbonjour\tclean\n", "file's name"},
	} {
		if _, err := readWritten(folderWith(c.name, c.content)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q: got %v, want %q", c.content, err, c.want)
		}
	}
}

func TestSlotsAreFilledAlikeInHarmlessAndHostileRows(t *testing.T) {
	w, err := readWritten(folderWith("en-mixed.tsv", "text\tlabels\nhail {group_obl}\tclean\nban {group}\tabusive identity_hate\n"))
	if err != nil {
		t.Fatal(err)
	}
	want := map[string]targets{
		"hail Elven": harmless,
		"hail women": harmless,
		"ban Elves":  harmless.and(1, abusive, identityHate),
		"ban women":  harmless.and(1, abusive, identityHate).and(model.Unknown, sexism),
		"ban flies":  says(0, identityHate),
	}
	rows := w.filled(rand.New(rand.NewPCG(1, 0)))
	if len(rows) != len(want) {
		t.Errorf("got %d rows, want %d", len(rows), len(want))
	}
	for _, r := range rows {
		if expected, known := want[r.text]; !known || slices.Compare(r.targets[:], expected[:]) != 0 {
			t.Errorf("%q: got %v, want %v", r.text, r.targets, expected)
		}
	}
}

func TestPlainSpellingsFollowTheLexiconsFormat(t *testing.T) {
	l, err := lexicon.Parse([]byte("tameez lexicon 1\n# note\n[en insult 5]\noafish oaf(s|) wet_blanket lout*\n[clean]\nloaf\n[english]\ntable\n"))
	if err != nil {
		t.Fatal(err)
	}
	terms, clean := plainSpellings(l)
	if !slices.Equal(terms, []string{"oafish", "wet blanket", "lout"}) || !slices.Equal(clean, []string{"loaf"}) {
		t.Errorf("got %q and %q", terms, clean)
	}
}

func TestAnAttributeNeedsEnoughRowsAndAUC(t *testing.T) {
	for _, c := range []struct {
		learnt int
		auc    metric.Figure
		ships  bool
	}{{200, 0.80, true}, {199, 0.99, false}, {5000, 0.79, false}} {
		var held []heldOut
		for _, attribute := range task.Attributes {
			held = append(held, heldOut{attribute, "en", 1000, result{Summary: metric.Summary{AUC: 0.9}}})
		}
		held[1].Learnt, held[1].AUC = c.learnt, c.auc
		if err := checkAttributes(held); (err == nil) != c.ships {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}

func TestThresholdFlagsNoMoreThanItsShare(t *testing.T) {
	if got := thresholdFlagging(0.25, []float64{0.9, 0.1, 0.5, 0.2}); got != 0.51 {
		t.Errorf("got %v, want 0.51", got)
	}
}

func TestTheShippedModelGetsPlainCasesRight(t *testing.T) {
	m, err := catalog.Builtin()
	if err != nil {
		t.Fatal(err)
	}
	if m, err = m.WithWords([]lexicon.Term{{Text: "zorblax", Severity: 5}}, nil); err != nil {
		t.Fatal(err)
	}
	for want, texts := range map[string][]string{
		"clean":   {"", "hi", "👍", "Shital Dikshit", "my friend is gay", "main dalit hoon", "chhod do yaar", "வணக்கம்", "സിനിമ കൊള്ളാം"},
		"abusive": {"you are an idiot", "tu chutiya hai", "तू हरामी है", "poda punda", "നീ പോടാ പട്ടി", "you zorblax"},
	} {
		for _, text := range texts {
			scores, err := score(context.Background(), m, []row{{text: text}})
			if err != nil {
				t.Fatal(err)
			}
			if got := m.LabelOf(scores.Row(0)); got != want || m.Passes(scores.Row(0), identityHate) {
				t.Errorf("%q: got %s with scores %.2f, want %s and no identity hate", text, got, scores.Row(0), want)
			}
		}
	}
}
