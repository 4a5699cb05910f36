package table

import (
	"slices"
	"testing"
)

func TestAppendCSV(t *testing.T) {
	for _, c := range []struct {
		cells   []string
		want    string
		defused int
	}{
		{[]string{"a", "", "b, c", `say "hi"`, "two\nlines"}, `a,,"b, c","say ""hi""","two` + "\n" + `lines"`, 0},
		{[]string{""}, `""`, 0},
		{[]string{"-4", "+1.5", "-.5", "-1e-3", "-", "a=b"}, "-4,+1.5,-.5,-1e-3,-,a=b", 0},
		{[]string{"=1+1", "@you", "-2+3", "+A1", "\t=1", "-e1"}, `"'=1+1","'@you","'-2+3","'+A1","'` + "\t" + `=1","'-e1"`, 6},
		{[]string{"a;=1"}, `"a;=1"`, 0},
	} {
		got, defused := AppendCSV([]byte(">"), c.cells)
		if string(got) != ">"+c.want+"\n" || defused != c.defused {
			t.Errorf("%q: got %q with %d defused, want %q with %d", c.cells, got, defused, c.want, c.defused)
		}
		if n := testing.AllocsPerRun(10, func() { AppendCSV(got[:0], c.cells) }); n > 0 {
			t.Errorf("%q: %v allocations", c.cells, n)
		}
	}
}

func TestAppendJSONString(t *testing.T) {
	if got, want := string(AppendJSONString(nil, "<क>\"\n\x1b\xff")), `"<क>\"\n\u001b`+"\ufffd\""; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestUniqueNames(t *testing.T) {
	got := UniqueNames([]string{"Label", "label_2"}, []string{"label", "score", "Score"})
	if want := []string{"label_3", "score", "Score_2"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
