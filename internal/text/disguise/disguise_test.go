package disguise

import (
	"math/rand/v2"
	"regexp"
	"testing"
)

func TestKinds(t *testing.T) {
	shapes := map[Kind]string{
		Leet: `^[s$5][t7][o0]n[e3]$`, Mask: `^s\w*\*+\w*e$`, Spaced: `^s t o n e$`, Dotted: `^s[._-]t[._-]o[._-]n[._-]e$`,
		Elongated: `^st+o+n+e+$`, LookAlike: `^.t.n.$`, Fancy: `^[^a-z]{5}$`, Invisible: `^s\w*\p{Cf}\w*e$`,
		InsertedVowel: `^s\w{4}e$`, Swapped: `^s[tone]{4}$`, SplitInTwo: `^\w+ \w+$`, EmojiInside: `^\w+\p{So}\w+$`, Reversed: `^enots$`,
	}
	for _, kind := range Kinds() {
		for seed := range uint64(30) {
			got := Word("stone", kind, rand.New(rand.NewPCG(seed, 0)))
			if got == "stone" || shapes[kind] == "" || !regexp.MustCompile(shapes[kind]).MatchString(got) {
				t.Errorf("%s gave %q", kind, got)
			}
			if again := Word("stone", kind, rand.New(rand.NewPCG(seed, 0))); again != got {
				t.Errorf("%s gave %q, then %q from one seed", kind, got, again)
			}
		}
		if got := Word("mc", kind, rand.New(rand.NewPCG(0, 0))); got != "mc" {
			t.Errorf("%s changed a short word to %q", kind, got)
		}
	}
}
