package lexicon

import (
	"bytes"
	"slices"
	"strings"
	"testing"
)

func TestBuiltinIsWellFormed(t *testing.T) {
	l := Builtin()
	for spelling, e := range l.entries {
		if spelling != Compose(strings.ToLower(spelling)) || strings.ContainsAny(spelling, "()|") {
			t.Errorf("%+q can never match", spelling)
		}
		if e.term != nil && !slices.Contains(Categories, e.term.Category) {
			t.Errorf("%s has the category %q", spelling, e.term.Category)
		}
	}
	for _, line := range l.english {
		for word := range strings.FieldsSeq(line) {
			if !l.isEnglish(word) || l.isEnglish(word+"qq") {
				t.Fatalf("the search goes wrong at %s", word)
			}
			if hit := l.Lookup(word); hit.Term != l.entries[word].term || l.Nearest(word).Term != nil {
				t.Errorf("%s is matched loosely", word)
			}
		}
	}
}

func TestRoundTrip(t *testing.T) {
	term := Term{Text: "[odd] \"term\"\n(*", Category: "own", Severity: 9, Gloss: "a, b"}
	saved := Builtin().With([]Term{term, {Text: "wazzock"}}, []string{"#shit"}).Bytes()
	l, err := Parse(saved)
	if err != nil || !bytes.Equal(l.Bytes(), saved) {
		t.Fatalf("the bytes changed, or: %v", err)
	}
	if got := l.Exact(`[odd] "term" (*`).Term; got == nil || *got != term {
		t.Errorf("the term came back as %+v", got)
	}
	if l.Lookup("wazzock").Term.Severity != defaultSeverity || !l.Lookup("shit").Allowed || l.Lookup("bsdk").Term == nil {
		t.Error("a list was lost")
	}
	if Builtin().Lookup("shit").Allowed {
		t.Error("With changed the original")
	}
}

func TestWithOnNil(t *testing.T) {
	var none *Lexicon
	l := none.With([]Term{{Text: "cunt", Severity: 99}}, nil)
	if l.Nearest("cuant").Term.Severity != maxSeverity || l.Nearest("count").Term != nil || l.Lookup("shit").Term != nil {
		t.Error("want the user's term alone, with ordinary words protected")
	}
	if empty, err := Parse(none.Bytes()); err != nil || empty.Lookup("shit").Known() {
		t.Errorf("a nil lexicon did not come back empty: %v", err)
	}
}

func TestParseRefusesDamage(t *testing.T) {
	for body, want := range map[string]string{
		"word":           "line 2",
		"[en insult 11]": "severity",
		"[clean]\na(b":   "bracket",
		"[clean]\nab*":   "stem",
		"[clean]\n" + strings.Repeat("(a|b)", 40): "more than",
		"[user]\n{":       "line 3",
		"[english]\nb\na": "sorted",
	} {
		if _, err := Parse([]byte(header + "\n" + body)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, want %q", body, err, want)
		}
	}
	if _, err := Parse([]byte("tameez lexicon 2\n")); err == nil {
		t.Error("another version was read")
	}
}

func FuzzParse(f *testing.F) {
	f.Add("[hi insult 7]\nab(c|d|) *efg* h_i\n[user]\n{\"text\":\"x y\"}\n[allow]\n\"z\"", "abc")
	f.Fuzz(func(t *testing.T, body, word string) {
		l, err := Parse([]byte(header + "\n" + body))
		if err != nil {
			return
		}
		for _, hit := range []Hit{l.Lookup(word), l.Nearest(word), l.Unmask(word)} {
			if hit.Term != nil && (hit.Allowed || !hit.Known()) {
				t.Errorf("%q gave %+v", word, hit)
			}
		}
		if word != "" && !l.With(nil, []string{"abc"}).Lookup("abc").Allowed {
			t.Error("the allow-list lost")
		}
	})
}
