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
	// HOF, OFF, OAG, CAG and NAG are the codes of the HASOC, OLID and TRAC tasks.
	wholeNames = map[sense][]string{
		{anyTopic, true}:   {"1", "yes", "y", "true", "t", "flagged"},
		{anyTopic, false}:  {"0", "-1", "no", "n", "false", "f", "not", "none", "neither", "normal", "neutral"},
		{harm, true}:       {"hof", "off", "oag", "cag", "bad", "unsafe"},
		{harm, false}:      {"nag", "clean", "ok", "okay", "safe", "benign", "harmless", "civil", "acceptable", "fine", "good"},
		{sarcasm, false}:   {"sincere", "literal"},
		{sentiment, true}:  {"positive", "pos"},
		{sentiment, false}: {"negative", "neg"},
	}
	stems = map[topic][]string{
		harm: {"abus", "hate", "toxic", "offen", "insult", "obscen", "profan", "threat", "harass", "harm", "bully",
			"cyberbully", "aggress", "hostil", "sexis", "racis", "misogyn", "homophob", "vulgar", "rude"},
		sarcasm: {"sarcas", "iron"},
	}
)

func senseOf(label string) sense {
	key := fold(label)
	for s, names := range wholeNames {
		if slices.Contains(names, key) {
			return s
		}
	}
	words := strings.FieldsFunc(key, func(r rune) bool { return strings.ContainsRune(" _-.", r) })
	denied := false
	for i, word := range words {
		for _, denial := range []string{"not", "non", "no"} {
			if rest, ok := strings.CutPrefix(word, denial); ok && (rest == "" && i == 0 || topicOf(rest) != unknownTopic) {
				word, denied = rest, true
				break
			}
		}
		if t := topicOf(word); t != unknownTopic {
			return sense{t, !denied}
		}
	}
	return sense{}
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

// positiveOf picks the class to flag, given the commoner and the rarer of two.
func positiveOf(commoner, rarer string) (positive, reason string) {
	lean := func(label, other string) int {
		switch {
		case denies(label, other), SoundsHarmless(label):
			return -1
		case senseOf(label).yes:
			return 1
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
		if !slices.Contains([]string{"1", "yes", "y", "true", "0", "no", "n", "false"}, fold(class)) {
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

// pair finds which of two classes a label evidently means, or -1.
func pair(label string, classes []string) int {
	own := senseOf(label)
	senses := []sense{senseOf(classes[0]), senseOf(classes[1])}
	if !own.known() || SoundsHarmless(classes[0]) || senses[1].yes {
		return -1 // with a harmless class as the positive one, a yes could mean either
	}
	about := max(senses[0].topic, senses[1].topic)
	if about == unknownTopic && !denies(classes[1], classes[0]) {
		return -1 // nothing says which of "cat" and "dog" is the yes
	}
	if own.topic != anyTopic && about != anyTopic && own.topic != about {
		return -1
	}
	if own.yes {
		return 0
	}
	return 1
}

// SoundsHarmless reports whether a label's name says no, as "clean" and "not_hate" do.
func SoundsHarmless(label string) bool {
	s := senseOf(label)
	return s.known() && !s.yes
}
