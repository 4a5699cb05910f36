package screen

import (
	"strings"
	"testing"
)

func TestSafe(t *testing.T) {
	for text, want := range map[string]string{
		"plain तू 👩\u200d🔬 അവന്\u200d": "plain तू 👩\u200d🔬 അവന്\u200d",
		"a\x1b[2Jb\u009b\x7f":          "a\ufffd[2Jb\ufffd\ufffd",
		"a\r\nb\tc\u2028d":             "a  b c d",
		"a\u202eb\u2066\u061c":         "a\ufffdb\ufffd\ufffd",
		"a\xffb":                       "a\ufffdb",
	} {
		if got := Safe(text); got != want {
			t.Errorf("Safe(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestWriterKeepsLines(t *testing.T) {
	var terminal strings.Builder
	const text = "a,\x1b[2J\n\nb\n"
	if n, err := (Writer{&terminal}).Write([]byte(text)); n != len(text) || err != nil || terminal.String() != "a,\ufffd[2J\n\nb\n" {
		t.Errorf("wrote %q, and returned %d, %v", terminal.String(), n, err)
	}
}

func TestTableAlignsByWidthOnScreen(t *testing.T) {
	got := Table{{"label", "rows", "note"}, {"😂", "1,200", "a\nb"}, {"7", "-", ""}}.String()
	want := "label   rows  note\n😂     1,200  a b\n7          -\n"
	if got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}
