package dataset

import (
	"testing"

	"github.com/zeebo/xxh3"

	"github.com/tameez/tameez/internal/model"
)

// Model folders hold fingerprints, so this definition cannot change without a new format.
func TestAFingerprintIsTheHashOfThePlainText(t *testing.T) {
	got := Fingerprints([]model.Comment{{Text: " Tu\u00a0 GADHA\nहै, É! ", Context: "not hashed"}}, 1)[0]
	if want := xxh3.HashString("tu gadha है, é!"); got != want {
		t.Errorf("got %#x, want %#x", got, want)
	}
}
