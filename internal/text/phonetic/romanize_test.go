package phonetic

import (
	"math/rand/v2"
	"testing"
)

func TestRomanize(t *testing.T) {
	for text, want := range map[string]string{
		"आप क्या कर रहे हैं? OK 👍":      "aap kya kar rahe hai? OK 👍",
		"लड़की समझ नहीं सकती।":          "ladki samajh nahi sakti।",
		"ज्ञान, मित्र और सिंह":          "gyan, mitra aur singh",
		"இந்த படம் ரொம்ப நல்லா இருக்கு": "intha padam romba nalla irukku",
		"என்ன டா சொல்லுங்க":             "enna da sollunga",
		"ഞാൻ എന്റെ പടം കണ്ടു, ഇത് മഴ":   "njaan ente padam kandu, ithu mazha",
		"videoमें १२ \xff привет":       "videome १२ \xff привет",
		"": "",
	} {
		if got := Romanize(text, nil); got != want {
			t.Errorf("Romanize(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestRomanizeVaries(t *testing.T) {
	for word, wanted := range map[string][]string{
		"नहीं":  {"nahi", "nhi", "nahin"},
		"वाला":  {"wala", "vala", "waala"},
		"ठीक":   {"thik", "theek"},
		"அது":   {"athu", "adhu"},
		"தமிழ்": {"thamizh", "thamil", "tamil"},
		"ആണ്":   {"aanu", "aan", "anu"},
	} {
		rng, seen := rand.New(rand.NewPCG(1, 2)), map[string]bool{}
		for range 300 {
			seen[Romanize(word, rng)] = true
		}
		for _, spelling := range wanted {
			if !seen[spelling] {
				t.Errorf("%s was never spelt %s, only %v", word, spelling, seen)
			}
		}
	}
}
