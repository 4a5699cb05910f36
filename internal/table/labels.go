package table

import (
	"fmt"
	"slices"
	"strings"
)

// findLabels returns the label columns among free, or none. Predictions never
// count, and columns that the user wants for something else only if their name says label.
func findLabels(free columns, extra []int, want Want) ([]int, error) {
	free = free.where(func(c column) bool { return !predictionWords.occursIn(c.given) })
	if slices.ContainsFunc(free, func(c column) bool { return strings.HasPrefix(c.given, "scores.") }) {
		// In the output of "tameez score" the label is the model's, and a kept one is label_2.
		free = free.where(func(c column) bool {
			return c.given != "label" && c.given != "labels" && !strings.HasPrefix(c.given, "scores.")
		})
	}
	if named := free.named(labelNames); len(named) > 0 {
		return onlyLabel(named)
	}
	candidates := labelCandidates(free, extra, want)
	likely := candidates.where(soundsLikeLabel)
	if holders := holdersOf(free, want.LabelHints); len(holders) == 1 {
		if soundsLikeLabel(holders[0]) {
			return holders.indexes(), nil
		}
		return onlyLabel(append(likely, holders...)) // its name leaves open that a model filled it
	}
	if hinted := free.where(func(c column) bool {
		return hasName(want.LabelHints, c.given) && (c.isShare() || c.filled == 0)
	}); len(hinted) > 0 {
		return hinted.indexes(), nil
	}
	return chooseLabels(candidates, likely, want)
}

// labelCandidates returns the columns whose values could be labels.
func labelCandidates(free columns, extra []int, want Want) columns {
	candidates := free.where(func(c column) bool {
		return soundsLikeLabel(c) && c.isTerse() && len(c.values) <= maxClasses || c.isShare() || c.isCategorical()
	}).where(func(c column) bool { return !isMetadata(c.given) })
	if others := candidates.without(extra...); len(others) > 0 {
		candidates = others
	}
	if len(candidates) == 0 && want.NeedLabels {
		// In a file of a few rows, no label need repeat.
		candidates = free.where(func(c column) bool {
			return c.filled < 10 && c.isTerse() && c.withDigit == 0 && !isMetadata(c.given)
		})
	}
	return candidates.where(func(c column) bool { return len(c.values) > 1 || soundsLikeLabel(c) })
}

// chooseLabels decides among candidates, of which likely are named like labels.
func chooseLabels(candidates, likely columns, want Want) ([]int, error) {
	shares := candidates.where(column.isShare)
	switch {
	case len(likely) == 1 && classNames.names(likely[0].given):
		return likely.indexes(), nil
	case len(likely) == 0 && slices.ContainsFunc(shares, func(c column) bool { return flagWords.occursIn(c.given) }):
		return nil, nil
	case len(likely) == 0 && len(shares) == len(candidates):
		return shares.indexes(), nil
	case len(likely) > 0 && len(likely.where(column.isShare)) == len(likely):
		if len(shares) > len(likely) {
			return onlyLabel(shares) // the others may be labels too, or flags
		}
		return shares.indexes(), nil
	case len(likely) > 0:
		return onlyLabel(likely)
	case !want.NeedLabels && len(candidates) > 1 && candidates[0].given != "":
		return nil, nil // an export with a few categories, and nothing says one is a label
	}
	return onlyLabel(candidates)
}

func soundsLikeLabel(c column) bool {
	return classNames.names(c.given) || labelWords.occursIn(c.given)
}

func onlyLabel(candidates columns) ([]int, error) {
	if len(candidates) > 1 {
		return nil, fmt.Errorf("the labels could be any of %s; choose with --label-column", candidates)
	}
	return candidates.indexes(), nil
}

// holdersOf returns the columns whose values are a model's labels.
func holdersOf(free columns, hints []string) columns {
	return free.where(func(c column) bool {
		held := 0
		for _, hint := range hints {
			held += c.values[strings.ToLower(hint)]
		}
		// Zeros and ones say nothing about which column is meant.
		return held*10 > c.filled*9 && !c.isNumeric() && !isMetadata(c.given)
	})
}
