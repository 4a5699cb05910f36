package lexicon

import (
	"slices"
	"strings"
	"testing"
)

func TestReadList(t *testing.T) {
	plain := []Term{{Text: "oaf", Severity: 5}, {Text: "wet blanket", Severity: 5}}
	full := []Term{{Text: "oaf", Gloss: "clumsy, rude", Severity: 2, Category: "insult"}}
	for list, want := range map[string][]Term{
		"oaf\n\nwet blanket \n":                                       plain,
		"\ufeffoaf\r\nwet blanket":                                    plain,
		"oaf\rwet blanket":                                            plain,
		"oaf, wet blanket,\n":                                         plain,
		"Word\noaf\nwet blanket":                                      plain,
		"id,term\n1,oaf\n2,wet blanket":                               plain,
		`oaf,"clumsy, rude",2,Insult`:                                 full,
		"oaf\tclumsy, rude\t2\tinsult":                                full,
		"severity;category;term;meaning\n2.0;insult;oaf;clumsy, rude": full,
		"oaf,2\nlout,rude\nboor,insult":                               {{Text: "oaf", Severity: 2}, {Text: "lout", Gloss: "rude", Severity: 5}, {Text: "boor", Category: "insult", Severity: 5}},
	} {
		if got, err := ReadList("list", strings.NewReader(list)); err != nil || !slices.Equal(got, want) {
			t.Errorf("%q gave %+v, %v", list, got, err)
		}
	}
	if got, err := ReadList("list", strings.NewReader("a,b,c,d,e\nf,g")); err != nil || len(got) != 7 {
		t.Errorf("a wrapped line gave %+v, %v", got, err)
	}
}

func TestReadListRefusals(t *testing.T) {
	for list, want := range map[string]string{
		"term,severity":                     "empty",
		"\n":                                "empty",
		"oaf\nca\x92t":                      "row 2 is not UTF-8: name its encoding, as in --encoding",
		"o\x00a\x00f\x00":                   "--encoding",
		"oaf,2\n\nlout,11":                  "row 3: the severity",
		"term,severity\noaf,high":           "row 2: the severity",
		"oaf,2\n,3":                         "row 2: a term",
		"oaf\n\"lout\nboor":                 "row 2: a quote",
		"a,b,c\nd,e,f":                      "row 1: too many cells",
		strings.Repeat("a", maxListBytes+1): "at most 8 MB",
	} {
		_, err := ReadList("mine.csv", strings.NewReader(list))
		if err == nil || !strings.HasPrefix(err.Error(), "mine.csv: ") || !strings.Contains(err.Error(), want) {
			t.Errorf("%.30q gave %v, want %q", list, err, want)
		}
	}
}

func FuzzReadList(f *testing.F) {
	f.Add("term,severity\noaf,2\n\"a, b\",3")
	f.Fuzz(func(t *testing.T, list string) {
		terms, _ := ReadList("list", strings.NewReader(list))
		for _, term := range terms {
			if term.Text == "" || term.Severity < 1 || term.Severity > maxSeverity {
				t.Errorf("%q gave %+v", list, term)
			}
		}
	})
}
