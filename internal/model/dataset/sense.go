package dataset

import (
	"slices"
	"strings"
)

// sense is what a label's name says: yes or no, and about what.
type sense struct {
	topic topic
	yes   bool
}

type topic int

const (
	unknownTopic topic = iota
	anyTopic
	harm
	sarcasm
	sentiment
)

func (s sense) known() bool { return s.topic != unknownTopic }

var (
	// Answers say yes or no to whatever their column's name asks: in English, Hindi, Tamil and Malayalam.
	yeses = []string{"1", "yes", "y", "true", "हाँ", "हां", "haan", "ஆம்", "ஆமாம்", "അതെ", "ഉണ്ട്"}
	noes  = []string{"0", "no", "n", "false", "नहीं", "नही", "nahi", "nahin", "இல்லை", "അല്ല", "ഇല്ല"}
	// HOF, OFF, OAG, CAG and NAG are the codes of the HASOC, OLID and TRAC tasks.
	// LABEL_0 and LABEL_1 are what transformers calls classes that were given no names.
	wholeNames = map[sense][]string{
		{anyTopic, true}:  {"t", "flagged", "label 1"},
		{anyTopic, false}: {"-1", "f", "not", "none", "neither", "normal", "neutral", "label 0"},
		{harm, true}:      {"hof", "off", "oag", "cag", "bad", "unsafe", "inappropriate"},
		{harm, false}: {"nag", "clean", "ok", "okay", "safe", "benign", "harmless", "civil", "acceptable", "fine", "good",
			"approved", "allowed", "accepted", "appropriate", "polite", "inoffensive"},
		{sarcasm, false}:   {"sincere", "literal"},
		{sentiment, true}:  {"positive", "pos"},
		{sentiment, false}: {"negative", "neg"},
	}
	stems = map[topic][]string{
		harm: {"abus", "hate", "toxic", "offen", "insult", "obscen", "profan", "threat", "harass", "harm", "bully",
			"cyberbully", "aggress", "hostil", "sexis", "racis", "misogyn", "homophob", "transphob", "xenophob", "vulgar", "rude"},
		sarcasm:   {"sarcas", "iron"},
		sentiment: {"sentiment", "polarity"},
	}
	denials = []string{"not", "non", "no", "neither", "without", "free", "anti", "counter", "false", "0"}
)

func senseOf(label string) sense {
	key := fold(label)
	if s := wholeSense(key); s.known() {
		return s
	}
	words := strings.FieldsFunc(key, func(r rune) bool { return strings.ContainsRune(" _-.:=", r) })
	yes, alone := true, true
	for i, word := range words {
		if s := wholeSense(word); alone && i == len(words)-1 && s.topic > anyTopic {
			return sense{s.topic, s.yes == yes} // as in is_clean and not_ok
		}
		if s := stemSense(word); s.known() {
			// A denial that follows counts in hate_free and toxic_no, but not in offensive_not_targeted.
			rest := words[i+1:]
			denied := len(rest) > 0 && rest[0] == "free" || len(rest) == 1 && slices.Contains(denials, rest[0])
			return sense{s.topic, (s.yes == yes) != denied}
		}
		if slices.Contains(denials, word) {
			yes = !yes
		} else if word != "is" {
			alone = false
		}
	}
	return sense{}
}

func isAnswer(key string) bool { return slices.Contains(yeses, key) || slices.Contains(noes, key) }

func wholeSense(key string) sense {
	if isAnswer(key) {
		return sense{anyTopic, slices.Contains(yeses, key)}
	}
	for s, names := range wholeNames {
		if slices.Contains(names, key) {
			return s
		}
	}
	return sense{}
}

// stemSense reads one word, which may hold its own denial, as nontoxic and hatefree do.
func stemSense(word string) sense {
	for _, denial := range denials {
		if rest, ok := strings.CutPrefix(word, denial); ok && topicOf(rest) != unknownTopic {
			return sense{topicOf(rest), false}
		}
	}
	return sense{topicOf(word), !strings.HasSuffix(word, "free") && !strings.HasSuffix(word, "less")}
}

func topicOf(word string) topic {
	for t, list := range stems {
		if slices.ContainsFunc(list, func(stem string) bool { return strings.HasPrefix(word, stem) }) {
			return t
		}
	}
	return unknownTopic
}

// denies reports whether a label is "not" and then another, as not_spam is of spam.
func denies(label, other string) bool {
	rest, ok := strings.CutSuffix(fold(label), fold(other))
	return ok && slices.Contains([]string{"not", "non", "no"}, strings.TrimRight(rest, " _-"))
}

// opposite names the other class: not_spam for spam, and spam for not_spam.
func opposite(label string) string {
	if rest, denied := strings.CutPrefix(label, "not_"); denied {
		return rest
	}
	return "not_" + label
}

// asksIfHarmless reports whether a yes in a column means all is well, as in is_clean.
func asksIfHarmless(column string) bool {
	s := senseOf(column)
	return s.topic > anyTopic && !s.yes
}

// positiveOf picks the class to flag, given the commoner and the rarer of two.
func positiveOf(commoner, rarer string) (positive, reason string) {
	lean := func(label, other string) int {
		switch {
		case senseOf(label).yes:
			return 1
		case denies(label, other), SoundsHarmless(label):
			return -1
		}
		return 0
	}
	switch difference := lean(commoner, rarer) - lean(rarer, commoner); {
	case difference > 0:
		return commoner, "by its name"
	case difference < 0:
		return rarer, "by its name"
	}
	return rarer, "the rarer one"
}

// mergeYesAndNo keeps the first yes and the first no, of classes that are all ways of writing those two.
func mergeYesAndNo(classes []string) []string {
	var merged []string
	met := map[bool]bool{}
	for _, class := range classes {
		if !isAnswer(fold(class)) {
			return classes
		}
		if yes := senseOf(class).yes; !met[yes] {
			merged, met[yes] = append(merged, class), true
		}
	}
	return merged
}

// harmlessOf picks the class that raises no alarm, from classes listed commonest first.
func harmlessOf(classes []string) string {
	// Of classes that are only numbered, or that are sentiments, none is evidently harmless.
	if !slices.ContainsFunc(classes, func(class string) bool { s := senseOf(class); return s.topic == harm || s.topic == sarcasm }) {
		return ""
	}
	for _, class := range classes {
		if SoundsHarmless(class) {
			return class
		}
	}
	return ""
}

// pair finds which of two classes a folded label evidently means in its column, or -1.
func pair(key, column string, classes []string) int {
	own, asked := senseOf(key), senseOf(column)
	answer := isAnswer(key) || slices.Contains([]string{"t", "f", "-1"}, key)
	if named := IndexOf(classes, column); answer && named >= 0 {
		if own.yes {
			return named
		}
		return 1 - named
	}
	senses := []sense{senseOf(classes[0]), senseOf(classes[1])}
	if !own.known() || SoundsHarmless(classes[0]) || senses[1].yes {
		return -1 // with a harmless class as the positive one, a yes could mean either
	}
	about := max(senses[0].topic, senses[1].topic)
	if about == unknownTopic && !denies(classes[1], classes[0]) {
		return -1 // nothing says which of "cat" and "dog" is the yes
	}
	if answer && (about > anyTopic && asked.topic > anyTopic || about == unknownTopic && asksIfHarmless(column)) {
		own = sense{asked.topic, own.yes == asked.yes}
	}
	if own.topic != anyTopic && about != anyTopic && own.topic != about {
		return -1
	}
	if own.yes {
		return 0
	}
	return 1
}

// PairClasses says whether two classes mean those of a model the other way round, if that is evident.
func PairClasses(classes, ofModel []string) (reversed, evident bool) {
	meant := func(class string) int {
		if at := IndexOf(ofModel, class); at >= 0 {
			return at
		} else if !NamesHarmless(ofModel[0]) {
			return pair(fold(class), "label", ofModel)
		}
		return []int{-1, 1, 0}[1+pair(fold(class), "label", []string{ofModel[1], ofModel[0]})]
	}
	first, second := meant(classes[0]), meant(classes[1])
	return first == 1 || second == 0, first != second
}

// NamesNoHarm reports whether a label's name says that it is nothing to moderate: a harmless class, a sentiment, or a merit.
func NamesNoHarm(label string) bool {
	merits := []string{"constructive", "helpful", "informative", "respectful", "friendly", "supportive", "praise", "funny", "hope", "hope speech"}
	return NamesHarmless(label) || senseOf(label).topic == sentiment || slices.Contains(merits, fold(label))
}

// SoundsHarmless reports whether a label's name says no, as "clean" and "not_hate" do.
func SoundsHarmless(label string) bool {
	s := senseOf(label)
	return s.known() && !s.yes
}

// NamesHarmless is SoundsHarmless without the bare "no" and "0", which some corpora use for abuse.
func NamesHarmless(label string) bool {
	return SoundsHarmless(label) && senseOf(label).topic != anyTopic
}
