package catalog

import (
	"encoding/binary"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/model/dataset"
	"github.com/tameez/tameez/internal/text/langid"
)

// Warning says why a comment's score should not be taken at its word.
type Warning string

// The warnings.
const (
	Empty         Warning = "empty"
	UnknownScript Warning = "unknown_script"
	NoContext     Warning = "no_context"
)

// reader knows which texts are in scripts that a model has learnt.
type reader interface{ Reads(text string) bool }

// Warn gives the weightiest warning that applies to a comment, or "".
func (m *Model) Warn(c *model.Comment) Warning {
	switch {
	case !visible(c.Text):
		return Empty
	case !m.scripts.Reads(c.Text):
		return UnknownScript
	case m.ContextColumn != "" && !visible(c.Context):
		return NoContext
	}
	return ""
}

// Warnings counts comments by their warning.
type Warnings map[Warning]int

// Explain sums the counts up, a sentence for each kind.
func (w Warnings) Explain() []string {
	var sentences []string
	for _, kind := range []struct {
		Warning
		meaning string
	}{
		{Empty, "no text, so the score says nothing"},
		{UnknownScript, "a script that the model never learnt, so a low score does not mean clean"},
		{NoContext, "no context, though the model was trained or calibrated with it (give --context-column, or --context with -t)"},
	} {
		if n := w[kind.Warning]; n > 0 {
			sentences = append(sentences, dataset.Count(n, "row")+" with "+kind.meaning)
		}
	}
	return sentences
}

func visible(text string) bool {
	return strings.ContainsFunc(text, func(r rune) bool { return unicode.IsGraphic(r) && !unicode.IsSpace(r) && r != utf8.RuneError })
}

// sharedScript is the code of letters that belong to no one script, such as bold mathematical ones.
const sharedScript = "Zyyy"

// learntScripts lists the scripts that are the main one of enough comments to learn from.
func learntScripts(comments []model.Comment) []string {
	const enoughRows, enoughShare, sample = 100, 0.02, 200_000
	rows, letters := map[string]int{}, map[string]int{}
	stride := len(comments)/sample + 1
	for i := 0; i < len(comments); i += stride {
		clear(letters)
		main := ""
		for word := range strings.FieldsSeq(comments[i].Text) {
			first, _ := utf8.DecodeRuneInString(word)
			if script := langid.Script(first); script != "" && script != sharedScript {
				if letters[script] += len(word); letters[script] > letters[main] {
					main = script
				}
			}
		}
		rows[main] += stride
	}
	maps.DeleteFunc(rows, func(script string, n int) bool {
		return script == "" || n < enoughRows && float64(n) < enoughShare*float64(len(comments))
	})
	return slices.Sorted(maps.Keys(rows))
}

// scriptSet votes on each character: for a known script, against an unknown one, or neither.
type scriptSet struct {
	known []string
	ascii [utf8.RuneSelf]int8
	// indic votes for the blocks of 128 code points from U+0900, whatever the character.
	indic [9]int8
}

const firstIndic = 0x900

func newScriptSet(known []string) *scriptSet {
	s := &scriptSet{known: known}
	for r := range s.ascii {
		s.ascii[r] = s.vote(rune(r))
	}
	for block := range s.indic {
		const letterKa = 0x15
		s.indic[block] = s.vote(rune(firstIndic + block<<7 + letterKa))
	}
	return s
}

func (s *scriptSet) vote(r rune) int8 {
	switch script := langid.Script(r); {
	case script == "" || script == sharedScript:
		return 0
	case slices.Contains(s.known, script):
		return 1
	}
	return -1
}

// Reads reports whether known scripts hold at least half of the bytes of a text's letters.
func (s *scriptSet) Reads(text string) bool {
	if s.ascii['a'] > 0 && isASCII(text) {
		return true
	}
	lead := 0
	for at := 0; lead < len(text)-at; { // stop once the rest cannot overturn the lead
		if at == len(text) {
			return false
		}
		if b := text[at]; b < utf8.RuneSelf {
			lead, at = lead+int(s.ascii[b]), at+1
			continue
		}
		r, size := utf8.DecodeRuneInString(text[at:])
		if block := uint(r-firstIndic) >> 7; block < uint(len(s.indic)) {
			lead += size * int(s.indic[block])
		} else {
			lead += size * int(s.vote(r))
		}
		at += size
	}
	return true
}

func isASCII(text string) bool {
	var bits uint64
	for ; len(text) >= 8; text = text[8:] {
		bits |= binary.LittleEndian.Uint64([]byte(text[:8]))
	}
	for i := range len(text) {
		bits |= uint64(text[i])
	}
	return bits&0x8080808080808080 == 0
}
