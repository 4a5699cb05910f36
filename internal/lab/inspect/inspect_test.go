package inspect

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/tameez/tameez/internal/table"
)

func request(t *testing.T, csv string) Request {
	t.Helper()
	o := table.Options{Stdin: strings.NewReader(csv), Want: table.Want{MayHaveLabels: true}}
	data, files, err := table.LoadWhole(t.Context(), []string{"-"}, o, func(string) {})
	if err != nil {
		t.Fatal(err)
	}
	return Request{Table: data, Files: files}
}

func look(t *testing.T, csv string) Report {
	t.Helper()
	report, err := Inspect(t.Context(), request(t, csv))
	if err != nil {
		t.Fatal(err)
	}
	return report
}

// comments writes 400 rows, every other one rude, with the labels of some rows reversed.
func comments(header, rudeLabel, kindLabel string, reversed ...int) string {
	random, filler := rand.New(rand.NewPCG(1, 2)), strings.Fields("yeh woh aaj kal film gaana video bhai yaar log sab phir abhi bahut")
	csv := header + "\n"
	for row := 1; row <= 400; row++ {
		text, label := []string{"shukriya dost", "bewakoof gadha"}[row%2], kindLabel
		if (row%2 == 1) != slices.Contains(reversed, row) {
			label = rudeLabel
		}
		for range 6 {
			text += " " + filler[random.IntN(len(filler))]
		}
		csv += text + "," + label + "\n"
	}
	return csv
}

func TestSuspectsAreTheReversedRows(t *testing.T) {
	for _, c := range [][3]string{
		{"text,label", "rude", "kind"},
		{"text,rude", "0.9", "0.1"},
		{"text,insult,threat", "1,0", "0,"},
	} {
		for _, reversed := range [][]int{nil, {7, 120, 333}} {
			var rows []int
			report := look(t, comments(c[0], c[1], c[2], reversed...))
			for _, s := range report.Suspects {
				if rows = append(rows, s.Row); s.Label == s.ModelLabel || s.Score < leastGap {
					t.Errorf("%s: %+v is no suspect", c[0], s)
				}
			}
			if slices.Sort(rows); !slices.Equal(rows, reversed) {
				t.Errorf("%s: suspects are rows %v, want %v", c[0], rows, reversed)
			}
		}
	}
}

func TestSoundDataHasTellingWordsAndNoWarnings(t *testing.T) {
	report := look(t, comments("text,label", "rude", "kind"))
	if len(report.Warnings) > 0 {
		t.Errorf("warnings: %q", report.Warnings)
	}
	if rude := report.Words[1]; rude.Label != "rude" || !slices.Equal(rude.Telling, []Word{{"bewakoof", 200}, {"gadha", 200}}) {
		t.Errorf("words: %+v", rude)
	}
}

func TestThreadsDoNotChangeTheReport(t *testing.T) {
	csv := comments("text,label", "rude", "kind", 7)
	r := request(t, csv+strings.Repeat(strings.TrimPrefix(csv, "text,label\n"), 12))
	many, errMany := Inspect(t.Context(), r)
	r.Threads = 1
	if one, err := Inspect(t.Context(), r); err != nil || errMany != nil || !reflect.DeepEqual(one, many) {
		t.Errorf("reports differ (errors: %v, %v)", err, errMany)
	}
}

func TestCancellation(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Inspect(ctx, request(t, "text\nhello\n")); !errors.Is(err, context.Canceled) {
		t.Errorf("error: %v", err)
	}
}

func TestLengthsAreByNearestRank(t *testing.T) {
	csv := "text,label\n"
	for words := 200; words > 0; words-- {
		csv += strings.Repeat("भाई ", words) + "!,clean\n"
	}
	want := Lengths{Characters: Spread{403, 5, 201, 401, 601, 761, 793, 801}, Words: Spread{100.5, 1, 50, 100, 150, 190, 198, 200}}
	if got := look(t, csv).Lengths; got != want {
		t.Errorf("lengths are %+v, want %+v", got, want)
	}
}

func TestNoise(t *testing.T) {
	for text, want := range map[string]Noise{
		"see https://example.com/a": {"urls", 1, 0},
		"@someone hello":            {"mentions", 1, 0},
		"#GoHome now":               {"hashtags", 1, 0},
		"nice 😅":                    {"emoji", 1, 1},
		"top 10":                    {"numbers", 1, 1},
		"you &amp; me":              {"html_entities", 1, 0},
		"GO home":                   {"capitals", 1, 0},
		"sooooo good":               {"elongation", 1, 0},
		"sh1t film":                 {"disguises", 1, 0},
	} {
		got := slices.DeleteFunc(look(t, "text,id\n"+text+",1\nplain words; no more,2\n").Noise, func(n Noise) bool { return n.Before == 0 })
		if !slices.Equal(got, []Noise{want}) {
			t.Errorf("%q has %v, want %v", text, got, want)
		}
	}
}

func TestCorrelations(t *testing.T) {
	got := map[string]Correlation{}
	for _, c := range look(t, `text,label,likes,version,author
one,clean,1,3,ana
one two,clean,2,3,bo
one two three,hate,,3,cy
one two three four,hate,9,3,di
`).Correlations {
		if got[c.A+" "+c.B] = c; c.B == "column:version" || c.B == "column:author" {
			t.Errorf("%v is not defined", c)
		}
	}
	// Worked by hand; a blank leaves its row out of that column's pairs alone.
	for pair, want := range map[string]Correlation{
		"label:hate length:words": {R: 2 / math.Sqrt(5), Rows: 4},
		"label:hate column:likes": {R: 5 / math.Sqrt(38*2.0/3), Rows: 3},
	} {
		if math.Abs(got[pair].R-want.R) > 1e-12 || got[pair].Rows != want.Rows {
			t.Errorf("%s: %+v, want %+v", pair, got[pair], want)
		}
	}
}

func TestAClassThatAFoldLacks(t *testing.T) {
	csv := "text,label\n"
	for row := range 80 {
		csv += fmt.Sprintf("comment number %d,clean\n", row)
	}
	report := look(t, csv+strings.Repeat("the one rude text,rude\n", 5))
	if report.Labels["rude"] != 5 || len(report.Suspects) > 0 {
		t.Errorf("labels %v, suspects %v", report.Labels, report.Suspects)
	}
}

func TestAHistogramCountsEveryRowOnce(t *testing.T) {
	rows := []traits{{words: 0}, {words: 2}, {words: 3}, {words: 119}, {words: 120}, {words: 5000}}
	h := histogramOf(rows, Spread{P99: 118}, func(t traits) int { return t.words })
	if h.Width != 3 || len(h.Counts) != 40 || h.Counts[0] != 2 || h.Counts[1] != 1 || h.Counts[39] != 1 || h.Longer != 2 {
		t.Errorf("%+v", h)
	}
}
