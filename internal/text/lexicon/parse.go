package lexicon

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// A lexicon is text: the header, then sections. Lines that start with # are comments.
//
//	[hi insult 7]   a term a line, as patterns; the first spelling names the term
//	[clean]         patterns that match no term
//	[english]       ordinary words, sorted, which no loose match may take
//	[user]          a JSON Term a line
//	[allow]         a JSON string a line
//
// In a pattern, (a|b|) gives alternatives and _ parts the words of a phrase.
// stem* matches words that start with the stem, and *stem* words that hold it.
const (
	header         = "tameez lexicon 1"
	cleanSection   = "[clean]"
	englishSection = "[english]"
	userSection    = "[user]"
	allowSection   = "[allow]"

	maxSpellings = 1000 // of one pattern
)

// Parse reads what [Lexicon.Bytes] wrote.
func Parse(data []byte) (*Lexicon, error) { return parse(string(data)) }

func parse(source string) (*Lexicon, error) {
	first, rest, _ := strings.Cut(source, "\n")
	if strings.TrimSpace(first) != header {
		return nil, fmt.Errorf("not a lexicon that this version reads: its first line must be %q", header)
	}
	// Sized for the built-in lists, as growing the maps would double the time to start.
	p := parser{Lexicon: &Lexicon{
		source:   source,
		entries:  make(map[string]entry, 7000),
		openings: make(map[string]bool, 800),
		sounds:   make(map[string]string, 1500),
		shapes:   make(map[shape][]candidate, 800),
	}}
	number := 1
	for line := range strings.Lines(rest) {
		number++
		if err := p.readLine(strings.TrimSpace(line)); err != nil {
			return nil, fmt.Errorf("lexicon line %d: %w", number, err)
		}
	}
	if !slices.IsSorted(p.english) {
		return nil, errors.New("lexicon: the English words are not sorted")
	}
	return p.Lexicon, nil
}

type parser struct {
	*Lexicon
	section   string
	template  Term     // what the heading says of the terms under it
	spellings []string // of the current line
}

func (p *parser) readLine(line string) error {
	switch {
	case line == "" || line[0] == '#':
		return nil
	case line[0] == '[':
		return p.readHeading(line)
	}
	switch p.section {
	case "":
		return errors.New("no section heading comes before it")
	case englishSection:
		p.english = append(p.english, line)
		return nil
	case userSection:
		term := new(Term)
		err := json.Unmarshal([]byte(line), term)
		p.addLiteral(term.Text, entry{term, userTerm})
		return err
	case allowSection:
		var word string
		err := json.Unmarshal([]byte(line), &word)
		p.addLiteral(word, entry{rank: allowedWord})
		return err
	}
	return p.readPatterns(line)
}

func (p *parser) readHeading(line string) error {
	p.section = line
	if slices.Contains([]string{cleanSection, englishSection, userSection, allowSection}, line) {
		return nil
	}
	if fields := strings.Fields(strings.Trim(line, "[]")); len(fields) == 3 {
		if severity, ok := parseSeverity(fields[2]); ok {
			p.template = Term{Language: fields[0], Category: fields[1], Severity: severity}
			return nil
		}
	}
	return errors.New("a heading needs a language, a category and a severity from 1 to 10")
}

func parseSeverity(text string) (int, bool) {
	severity, err := strconv.Atoi(strings.TrimSuffix(text, ".0"))
	return severity, err == nil && severity >= 1 && severity <= maxSeverity
}

func (p *parser) readPatterns(line string) error {
	p.spellings = p.spellings[:0]
	for pattern := range strings.FieldsSeq(line) {
		if err := p.expand("", strings.ReplaceAll(pattern, "_", " "), len(p.spellings)+maxSpellings); err != nil {
			return err
		}
	}
	listed := entry{rank: cleanWord}
	if p.section != cleanSection {
		term := p.template
		term.Text = strings.Trim(p.spellings[0], "*")
		listed = entry{&term, builtinTerm}
	}
	for _, spelling := range p.spellings {
		stem, isStem := strings.CutSuffix(spelling, "*")
		if !isStem {
			p.add(spelling, listed)
			continue
		}
		stem, anywhere := strings.CutPrefix(stem, "*")
		if utf8.RuneCountInString(stem) < minStem {
			return fmt.Errorf("a stem needs %d letters", minStem)
		}
		p.stems.add(stem, anywhere, listed.term)
		p.add(stem, listed)
	}
	return nil
}

// expand appends done followed by each spelling that pattern stands for.
func (p *parser) expand(done, pattern string, limit int) error {
	before, group, found := strings.Cut(pattern, "(")
	if !found {
		p.spellings = append(p.spellings, done+pattern)
		if len(p.spellings) > limit {
			return fmt.Errorf("a pattern gives more than %d spellings", maxSpellings)
		}
		return nil
	}
	choices, after, closed := strings.Cut(group, ")")
	if !closed {
		return errors.New("a bracket is not closed")
	}
	for choice := range strings.SplitSeq(choices, "|") {
		if err := p.expand(done+before+choice, after, limit); err != nil {
			return err
		}
	}
	return nil
}

// addLiteral lists a user's text as it stands, and as the words that a comment's
// copy of it would be cut into.
func (l *Lexicon) addLiteral(text string, listed entry) {
	text = Compose(strings.ToLower(strings.ReplaceAll(text, "’", "'")))
	text = strings.ReplaceAll(text, "\ufe0f", "")
	l.add(strings.Join(strings.Fields(text), " "), listed)
	words := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" \t\u00a0-_.,?\"#", r) })
	l.add(strings.Join(words, " "), listed)
}

func (l *Lexicon) add(spelling string, listed entry) {
	if old := l.entries[spelling]; spelling == "" || old.rank > listed.rank || old == listed {
		return
	}
	l.entries[spelling] = listed
	if !strings.Contains(spelling, " ") {
		if listed.term != nil {
			l.indexLoosely(spelling, listed)
		}
		return
	}
	for i := range len(spelling) {
		if spelling[i] == ' ' {
			l.openings[spelling[:i]] = true
		}
	}
}

// Compose gives a word one encoding: NFC, with Malayalam's old chillus (consonant,
// virama, zero-width joiner) as atomic letters, and the other joiners gone.
func Compose(word string) string {
	if strings.ContainsAny(word, "\u200c\u200d") {
		word = joiners.Replace(word)
	}
	return norm.NFC.String(word)
}

var joiners = strings.NewReplacer(
	"ണ്\u200d", "ൺ", "ന്\u200d", "ൻ", "ര്\u200d", "ർ", "ല്\u200d", "ൽ", "ള്\u200d", "ൾ", "ക്\u200d", "ൿ",
	"\u200c", "", "\u200d", "",
)
