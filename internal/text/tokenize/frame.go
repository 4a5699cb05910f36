package tokenize

import (
	"errors"
	"fmt"
	"slices"
)

// frame lays out a model's input, for one text and for two.
type frame struct{ single, pair []slot }

// slot is a special token's id, or the place of a text.
type slot struct{ id, typeID int32 }

const (
	firstText  = -1
	secondText = -2
	maxSlots   = 64
)

func (f frame) slots(pair bool) []slot {
	if pair {
		return f.pair
	}
	return f.single
}

// Frame appends one model input: the ids of a text or a pair among their special tokens, and their type ids.
func (t *Tokenizer) Frame(ids, types []int32, first, second []Token, pair bool) (_, _ []int32) {
	for _, s := range t.frame.slots(pair) {
		tokens := []Token{{ID: s.id}}
		switch s.id {
		case firstText:
			tokens = first
		case secondText:
			tokens = second
		}
		for _, token := range tokens {
			ids, types = append(ids, token.ID), append(types, s.typeID)
		}
	}
	return ids, types
}

// Overhead is how many tokens Frame adds.
func (t *Tokenizer) Overhead(pair bool) int {
	if pair {
		return len(t.frame.pair) - 2
	}
	return len(t.frame.single) - 1
}

func ofType(typeID int32, ids ...[]int32) []slot {
	var slots []slot
	for _, id := range slices.Concat(ids...) {
		slots = append(slots, slot{id, typeID})
	}
	return slots
}

// eachFramed puts the same tokens around each text of a pair, and gives the second its own type.
func eachFramed(before, after []int32) frame {
	single := ofType(0, before, []int32{firstText}, after)
	return frame{single, slices.Concat(single, ofType(1, before, []int32{secondText}, after))}
}

// bothFramed puts tokens around a pair as around one text.
func bothFramed(before, after []int32) frame {
	return frame{ofType(0, before, []int32{firstText}, after), ofType(0, before, []int32{firstText, secondText}, after)}
}

func bertFrame(class, separator int32) frame {
	single := ofType(0, []int32{class, firstText, separator})
	return frame{single, slices.Concat(single, ofType(1, []int32{secondText, separator}))}
}

func robertaFrame(class, separator int32) frame {
	single := ofType(0, []int32{class, firstText, separator})
	return frame{single, slices.Concat(single, ofType(0, []int32{separator, secondText, separator}))}
}

// check makes sure that each text stands once, and that the other ids are below size.
func (f frame) check(size int) error {
	for i, slots := range [][]slot{f.single, f.pair} {
		var texts []int32
		for _, s := range slots {
			if s.id < 0 {
				texts = append(texts, -s.id)
			} else if int(s.id) >= size {
				return fmt.Errorf("the special token %d is not in the vocabulary", s.id)
			}
		}
		if slices.Sort(texts); !slices.Equal(texts, []int32{-firstText, -secondText}[:i+1]) {
			return errors.New("a template must hold each text once")
		}
	}
	return nil
}
