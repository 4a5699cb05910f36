package normalize

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/tameez/tameez/internal/text/disguise"
	"github.com/tameez/tameez/internal/text/lexicon"
)

func TestTermsAreFound(t *testing.T) {
	for term, spellings := range map[string]string{
		"fuck":          "FUCK|fuuuck|f**k|f***|f*k|f@ck|f u c k|f.u.c.k|fück|fu\u0441k|fuack|clusterfuck|@fuck",
		"asshole":       "a$$hole|@sshole|a55ho1e|a**hole|asshle|ass-hole|assholez",
		"bitch":         "b!tch|b1tch|b****|bitch's|bitchh",
		"chutiya":       "chutiye|chootiyaaa|चूतिया|चू**या|ch*tiya|chut1y@",
		"madarchod":     "madarchod|madar chod|maderchd|मादरचोद|m a d a r c h o d|madarchaod",
		"bhosdike":      "bsdk|b.s.d.k",
		"thevidiya":     "thevidiyaalukku|tvd|தேவிடியாளுக்கு",
		"myre":          "myran|മൈരേ",
		"abe sale":      "abe sale",
		"🖕":             "🖕🏽",
		"kill yourself": "Kill  yourself",
	} {
		for spelling := range strings.SplitSeq(spellings, "|") {
			text := "oh, " + spelling + "!"
			got := standard().Matches(text)
			if len(got) != 1 || got[0].Term.Text != term || text[got[0].Start:got[0].End] != spelling {
				t.Errorf("%q gave %+v, want %s", text, got, term)
			}
		}
	}
}

func TestEverydayWordsStayClean(t *testing.T) {
	for text := range strings.SplitSeq("Shital|Nishit|Dikshit|Harshit|Gandhi|Scunthorpe|Lund University|Phuket|Assam|Myanmar|Pakistani|"+
		"chhod do|chod do|chutti|chhutti|chudiyan|gandi baat|kamiyon|land|sale|छोड़ दो|छुट्टी|गांधी|प्रचोदयात्|"+
		"class|pen is|as shole|assassin|cocktail|count|shirt|duck|ducking|bitcoin|batches|panda|bhangda|motorcade|Sunni Muslim|snigger|"+
		"darwaze ki kundi lagao|paki hui roti|train choot jayegi|chodna mat|bahan chod ke chale gaye|otha roopa|சுன்னி முஸ்லிம்|"+
		"Moby Dick|summa cum laude|c l a s s|H a r s h i t|#Dikshit|#therapist|Galaxy A55|600k|G*d|2*3|"+
		"kittiya|thevai|kudiya|muthal|பண்ணிட்டீங்களே|குட்டிக்கு|பன்னாட்டு|കുട്ടിക്ക്|hindu muslim dalit gay jew", "|") {
		if got := standard().Matches(text); len(got) > 0 {
			t.Errorf("%q matched %s", text, got[0].Term.Text)
		}
	}
}

func TestForeseenDisguisesAreUndone(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, kind := range disguise.Kinds() {
		for i := 0; kind.Foreseen() && i < 100; i++ {
			word := []string{"bastard", "madarchod", "motherfucker", "bhadwa"}[i%4]
			if hidden := disguise.Word(word, kind, rng); len(standard().Matches(hidden)) != 1 {
				t.Errorf("%s: %q has no match", kind, hidden)
			}
		}
	}
}

func TestMask(t *testing.T) {
	dropAll := Steps{URLs: Drop, Mentions: Drop, Numbers: Drop, Hashtags: Drop, Emoji: Drop, Punctuation: Drop, HTMLEntities: Drop, Undisguise: true}
	for _, steps := range []Steps{DefaultSteps(), dropAll} {
		got := New(steps, lexicon.Builtin()).Mask("Yé SH1T hai, madar chod #Bitch गांड.")
		if want := "Yé **** hai, ***** **** #***** ****."; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	if got := New(DefaultSteps(), nil).Mask("shit"); got != "shit" {
		t.Errorf("no lexicon gave %q", got)
	}
}

func TestUsersLists(t *testing.T) {
	terms := []lexicon.Term{{Text: "Sale"}, {Text: "snollygoster"}, {Text: "wet-blanket"}, {Text: "1488"}, {Text: "n00b"}, {Text: "lund"}, {Text: "noodle"}}
	n := New(DefaultSteps(), lexicon.Builtin().With(terms, []string{"Bastard", "noodle", "ass kicking", "screw"}))
	for text, want := range map[string]string{
		"sale s@le":                   "**** ****",
		"snolygostar":                 "***********",
		"wet blanket, wet-blanket":    "*** *******, ***********",
		"1488 N00B":                   "**** ****",
		"Lund University":             "**** University",
		"bastard b4stard baaastard":   "bastard b4stard baaastard",
		"noodle, screw you, bastards": "noodle, screw you, ********",
		"ass kicking ass":             "ass kicking ***",
	} {
		if got := n.Mask(text); got != want {
			t.Errorf("%q gave %q, want %q", text, got, want)
		}
	}
	if token := n.AppendTokens(nil, "bastard")[0]; !token.Allowed || token.Term != nil {
		t.Errorf("an allowed word gave %+v", token)
	}
}
