package doctor

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/charmap"
	"pgregory.net/rapid"

	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/model/dataset"
	"github.com/tameez/tameez/internal/text/langid"
)

// batch makes rows whose texts are numbered from first.
func batch(file, label string, first, count int) (rows []dataset.Row) {
	for i := first; i < first+count; i++ {
		rows = append(rows, dataset.Row{Comment: model.Comment{Text: fmt.Sprint("secret comment ", i)}, Labels: []string{label}, File: file})
	}
	return rows
}

func sound() []dataset.Row {
	return slices.Concat(batch("train", "hate", 0, 100), batch("train", "clean", 100, 200))
}

func with(rows []dataset.Row, change func(*dataset.Row)) []dataset.Row {
	for i := range rows {
		change(&rows[i])
	}
	return rows
}

func survey(t rapid.TB, rows []dataset.Row) dataset.Survey {
	s, err := dataset.NewSurvey(dataset.Table{Name: "data", LabelColumns: []string{"label"}, Rows: rows}, nil)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// examine makes each file a part, takes every text for Hinglish, and sums the rows of each check.
func examine(t rapid.TB, rows []dataset.Row) map[string]int {
	d := Data{Survey: survey(t, rows), Identified: slices.Repeat([]langid.Tag{langid.HindiLatin}, len(rows))}
	for i := range rows {
		if i == 0 || rows[i].File != rows[i-1].File {
			d.Parts = append(d.Parts, Part{Name: rows[i].File, HeldOut: rows[i].File == "test"})
		}
		part := &d.Parts[len(d.Parts)-1]
		part.Rows, d.Rows = append(part.Rows, &rows[i]), append(d.Rows, &rows[i])
	}
	found := map[string]int{}
	for _, f := range Examine(d, 0) {
		if found[f.Check] += f.Rows; strings.Contains(f.String(), "secret") || f.Remedy == "" {
			t.Errorf("%q quotes a comment or has no remedy", f)
		}
	}
	return found
}

func TestExamine(t *testing.T) {
	text := func(text string) func(*dataset.Row) { return func(r *dataset.Row) { r.Text = text } }
	language := func(name string) func(*dataset.Row) { return func(r *dataset.Row) { r.Language = name } }
	for name, c := range map[string]struct {
		added []dataset.Row
		want  map[string]int
	}{
		"sound":              {},
		"duplicates":         {with(batch("train", "hate", 0, 2), text(" SECRET  comment 7")), map[string]int{"duplicates": 2}},
		"conflicts":          {batch("train", "clean", 0, 3), map[string]int{"duplicates": 3, "conflicting_labels": 6}},
		"same opening":       {with(batch("train", "clean", 0, 3), func(r *dataset.Row) { r.Text += " and more" }), nil},
		"another context":    {with(batch("train", "clean", 0, 3), func(r *dataset.Row) { r.Context = "parent" }), nil},
		"shared":             {slices.Concat(batch("test", "hate", 60, 40), batch("test", "clean", 295, 40)), map[string]int{"shared_rows": 45}},
		"stray":              {batch("train", "claen", 900, 2), map[string]int{"stray_labels": 2}},
		"no label":           {batch("train", "N/A", 900, 4), map[string]int{"no_label": 4}},
		"empty is no twin":   {with(slices.Concat(batch("train", "hate", 0, 2), batch("train", "clean", 0, 1)), text(" ")), map[string]int{"empty_texts": 3}},
		"replacement":        {with(batch("train", "hate", 0, 1), text("secret \uFFFD")), map[string]int{"replacement_characters": 1}},
		"imbalance":          {batch("train", "clean", 900, 800), map[string]int{"imbalance": 100}},
		"small class":        {batch("train", "spam", 900, 25), map[string]int{"small_classes": 25}},
		"small in test only": {slices.Concat(batch("test", "hate", 900, 12), batch("test", "clean", 950, 40)), map[string]int{"small_classes": 12}},
		"language label":     {batch("train", "not-Kannada", 900, 40), map[string]int{"language_label": 40}},
		"language belied":    {with(batch("train", "hate", 900, 30), language("en-IN")), map[string]int{"language_column": 30}},
		"language true":      {with(batch("train", "hate", 900, 30), language("en-hi")), nil},
		"language unknown":   {with(batch("train", "hate", 900, 30), language("Bhojpuri")), nil},
		"other names": {slices.Concat(batch("more", "HOF", 0, 40), batch("more", "NOT", 900, 40)),
			map[string]int{"unfit_labels": 380, "shared_rows": 40}},
	} {
		if got := examine(t, append(sound(), c.added...)); fmt.Sprint(got) != fmt.Sprint(c.want) {
			t.Errorf("%s: found %v, want %v", name, got, c.want)
		}
	}
}

func TestTwinsAgreeWithAPlainCount(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var rows []dataset.Row
		var duplicates, shared int
		met := map[string]map[int]bool{"train": {}, "test": {}}
		for _, file := range []string{"train", "test"} {
			for _, text := range rapid.SliceOfN(rapid.IntRange(0, 30), 1, 40).Draw(t, file) {
				if met[file][text] {
					duplicates++
				}
				if file == "test" && met["train"][text] {
					shared++
				}
				rows, met[file][text] = append(rows, batch(file, "hate", text, 1)...), true
			}
		}
		if got := examine(t, rows); got["duplicates"] != duplicates || got["shared_rows"] != shared {
			t.Fatalf("found %v, want %d duplicates and %d shared", got, duplicates, shared)
		}
	})
}

func TestMisdecoded(t *testing.T) {
	for _, text := range []string{"haha 😅", "नमस्ते", "வணக்கம்", "നന്ദി", "it’s", "voilà, café’s naïve…", "☹", "привет", "سلام", "«voilà\u00a0» NÃO É ¡sí!"} {
		if misdecoded(text) {
			t.Errorf("%q is sound", text)
		}
		for _, wrong := range []*charmap.Charmap{charmap.Windows1252, charmap.ISO8859_1} {
			if read, _ := wrong.NewDecoder().String(text); !misdecoded(read) {
				t.Errorf("%q, read as %v, is garbled", text, wrong)
			}
		}
	}
}

func TestMeansAnotherLanguage(t *testing.T) {
	for label, want := range map[string]bool{"not-Tamil": true, "NonEnglish": true, "not in intended language": true, "other_language": true,
		"not_offensive": false, "tamil": false, "other": false, "offensive_language": false, "no_bad_language": false} {
		if meansAnotherLanguage(label) != want {
			t.Errorf("%q: want %v", label, want)
		}
	}
}

func TestBeforeTraining(t *testing.T) {
	held := func(first, hate, clean int) []dataset.Row {
		return slices.Concat(batch("held", "hate", first, hate), batch("held", "clean", first+hate, clean))
	}
	garble := func(r *dataset.Row) { r.Text += " ðŸ˜…" }
	for name, c := range map[string]struct {
		added, val, test []dataset.Row
		want             string
	}{
		"sound":             {nil, held(1000, 15, 30), held(2000, 15, 30), ""},
		"slight flaws":      {batch("train", "clean", 0, 1), held(298, 15, 30), held(2000, 15, 30), ""},
		"conflicts":         {batch("train", "clean", 0, 20), held(1000, 40, 60), nil, "20 texts with conflicting labels"},
		"garbled":           {with(batch("train", "clean", 900, 9), garble), held(1000, 40, 60), nil, "9 rows with garbled text"},
		"val in train":      {nil, held(270, 40, 60), held(2000, 40, 60), "30 of the 100 val rows"},
		"val is reported":   {nil, held(270, 40, 60), nil, ""},
		"test in train":     {nil, held(1000, 40, 60), held(60, 40, 60), ""},
		"severe imbalance":  {batch("train", "clean", 5000, 5000), held(1000, 40, 60), nil, "imbalanced"},
		"tiny and not both": {batch("train", "clean", 5000, 5000), held(1000, 4, 196), nil, `the val part: "hate" (4)`},
	} {
		train := survey(t, append(sound(), c.added...))
		parts := [3]dataset.Set{train.Set}
		for i, rows := range [][]dataset.Row{c.val, c.test} {
			if rows != nil {
				parts[i+1] = survey(t, rows).Set
			}
		}
		got := BeforeTraining(train.Task, parts, 0)
		if len(got) != min(len(c.want), 1) || !strings.Contains(strings.Join(got, ""), c.want) {
			t.Errorf("%s: warned %q, want %q", name, got, c.want)
		}
	}
}

func BenchmarkBeforeTraining(b *testing.B) {
	for name, words := range map[string]string{"Latin": "Yeh picture toh bahut achhi hai ", "Devanagari": "यह फ़िल्म तो बहुत अच्छी है भाई "} {
		b.Run(name, func(b *testing.B) {
			var s dataset.Survey
			var parts [3]dataset.Set
			for i, size := range []int{12000, 1500, 1500} {
				rows := slices.Concat(batch("data", "hate", i*30000, size), batch("data", "clean", i*30000+size, size))
				s = survey(b, with(rows, func(r *dataset.Row) { r.Text += " " + strings.Repeat(words, 3) }))
				parts[i] = s.Set
			}
			for b.Loop() {
				BeforeTraining(s.Task, parts, 0)
			}
		})
	}
}
