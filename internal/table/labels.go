package table

import (
	"fmt"
	"strings"
)

// findLabels returns the label columns among free, or none. Columns that the
// user wants for something else count only if their name says label.
func findLabels(free columns, extra []int, want Want) ([]int, error) {
	named := free.named(labelNames)
	if hinted := hintedLabels(free, want.LabelHints); len(hinted) > 0 {
		return hinted.indexes(), nil
	}
	if len(named) > 0 {
		return onlyLabel(named)
	}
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
	if varied := candidates.where(func(c column) bool { return len(c.values) > 1 || soundsLikeLabel(c) }); len(varied) > 0 {
		candidates = varied
	}
	likely := candidates.where(soundsLikeLabel)
	shares := candidates.where(column.isShare)
	switch {
	case len(likely) == 1 && classNames.names(likely[0].given):
		return likely.indexes(), nil
	case len(shares) == len(candidates), len(likely) > 0 && len(likely.where(column.isShare)) == len(likely):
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

// hintedLabels returns the one column that holds a model's labels, or else the
// columns that are named after them.
func hintedLabels(free columns, hints []string) columns {
	holders := free.where(func(c column) bool {
		held := 0
		for _, hint := range hints {
			held += c.values[strings.ToLower(hint)]
		}
		// Zeros and ones say nothing about which column is meant.
		return held*10 > c.filled*9 && !c.isNumeric() && !isMetadata(c.given)
	})
	if named := holders.named(labelNames); len(named) > 0 {
		holders = named
	}
	if len(holders) == 1 {
		return holders
	}
	return free.where(func(c column) bool { return hasName(hints, c.given) && (c.isShare() || c.filled == 0) })
}
