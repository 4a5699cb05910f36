package dataset

import (
	"fmt"
	"strings"
	"testing"
)

func TestFromNames(t *testing.T) {
	for _, c := range []struct {
		names   string
		several bool
		Choices
		// want is the labels, the harmless class, the harms and the number of notes, or else part of an error.
		want string
	}{
		{names: "toxic neutral", want: "[toxic neutral]  [toxic] 0"},
		{names: "nothate hate", want: "[hate nothate]  [hate] 0"},
		{names: "NEGATIVE POSITIVE", want: "[POSITIVE NEGATIVE]  [] 0"},
		{names: "normal sarcastic", want: "[sarcastic normal]  [] 0"},
		{names: "LABEL_0 LABEL_1", want: "[LABEL_1 LABEL_0]  [LABEL_1] 1"},
		{names: "gaali OK", want: "[gaali OK]  [gaali] 1"},
		{names: "formal informal", want: "[informal formal]  [] 1"},
		{names: "LABEL_0 LABEL_1", Choices: Choices{Positive: "label_0"}, want: "[LABEL_0 LABEL_1]  [LABEL_0] 0"},
		{names: "toxic clean", Choices: Choices{Positive: "clean"}, want: "[clean toxic]  [toxic] 0"},
		{names: "LABEL_0", want: "[LABEL_0 not_LABEL_0]  [LABEL_0] 0"},
		{names: "clean", several: true, want: "[not_clean clean]  [not_clean] 0"},
		{names: "hate profane_x normal other", want: "[hate profane_x normal other] normal [hate profane_x other] 0"},
		{names: "hate other offensive", want: "[hate other offensive]  [hate offensive] 0"},
		{names: "racism sexism threat", want: "[racism sexism threat]  [] 0"},
		{names: "negative neutral positive", want: "[negative neutral positive]  [] 0"},
		{names: "LABEL_0 LABEL_1 LABEL_2", want: "[LABEL_0 LABEL_1 LABEL_2]  [] 1"},
		{names: "H HR OK", want: "[H HR OK] OK [H HR] 0"},
		{names: "homophobic transphobic other", want: "[homophobic transphobic other]  [homophobic transphobic] 0"},
		{names: "LABEL_0 LABEL_1 LABEL_2", Choices: Choices{Harmless: "LABEL_2"}, want: "[LABEL_0 LABEL_1 LABEL_2] LABEL_2 [LABEL_0 LABEL_1] 0"},
		{names: "toxic identity_attack clean", several: true, want: "[toxic identity_attack clean]  [toxic identity_attack] 0"},
		{names: "joy anger", several: true, want: "[joy anger]  [] 0"},
		{names: "LABEL_0 LABEL_1", several: true, want: "[LABEL_0 LABEL_1]  [LABEL_0 LABEL_1] 0"},
		{names: "a b", Choices: Choices{Positive: "c"}, want: `"c" is not among the classes`},
		{names: "a b", Choices: Choices{Harmless: "a"}, want: "--harmless is for three or more"},
		{names: "a b c", Choices: Choices{Positive: "a"}, want: "--positive is for two classes"},
	} {
		n, err := FromNames(strings.Fields(c.names), c.several, c.Choices)
		got := fmt.Sprint(n.Labels, " "+n.Harmless+" ", n.Harms, len(n.Notes))
		if err != nil && !strings.Contains(err.Error(), c.want) || err == nil && got != c.want {
			t.Errorf("%s with %v: got %s, %v; want %s", c.names, c.Choices, got, err, c.want)
		}
	}
}
