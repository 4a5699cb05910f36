package corpus

import (
	"slices"
	"testing"
)

func TestWords(t *testing.T) {
	got := Words("<handle replaced> @a_1 Don't &amp; नहीं!! #tag https://example.com/x 2day")
	if want := []string{"dont", "नहीं", "day"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
