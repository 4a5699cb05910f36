package doctor

import (
	"fmt"
	"slices"

	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/model/dataset"
)

// imbalance compares the rarest class with the commonest, or the rarest of several labels with its absence.
func imbalance(task model.Task, s dataset.Set) []Finding {
	const notable, severe = 9, 50
	if len(task.Labels) < 2 {
		return nil
	}
	counts := s.Counts(task)
	few, many := slices.Min(counts), slices.Max(counts)
	rarest, others := slices.Index(counts, few), "of "+dataset.Quoted(task.Labels[slices.Index(counts, many)])
	if task.Kind == model.SeveralLabels {
		many, others = -few, "without it"
		for row := range s.Len() {
			if model.Known(s.Targets.At(row, rarest)) {
				many++
			}
		}
	}
	if many == 0 || many < notable*few {
		return nil
	}
	return []Finding{{Check: "imbalance", Rows: few, serious: many >= severe*few,
		Problem: fmt.Sprintf("the labels are imbalanced: %s has %s, against %s %s",
			dataset.Quoted(task.Labels[rarest]), dataset.Count(few, "row"), dataset.Thousands(many), others),
		Remedy: "judge a model by macro F1 and not by accuracy, and add rows of the rare labels if you can"}}
}

// smallClasses looks at each held-out part or, if they show nothing, at the whole.
func smallClasses(task model.Task, s dataset.Set, parts []Part) (found []Finding) {
	for _, part := range parts {
		if !part.HeldOut {
			continue
		}
		members := make(map[*dataset.Row]bool, len(part.Rows))
		for _, row := range part.Rows {
			members[row] = true
		}
		found = append(found, tooSmall(task, s.Where(func(i int) bool { return members[s.Rows[i]] }), part.Name)...)
	}
	if found == nil {
		return tooSmall(task, s, "the data")
	}
	return found
}

// tooSmall names the classes that have too few rows in one place to be measured there.
func tooSmall(task model.Task, s dataset.Set, place string) []Finding {
	const (
		enough       = 30 // with fewer, the 95% interval of a recall near a half is wider than ±.18
		mostNamed    = 8
		seriousOneIn = 20
		smallSet     = 100 // below this every class is small, which training says by itself
	)
	if s.Len() == 0 {
		return nil
	}
	f := Finding{Check: "small_classes", Remedy: "figures for so few are noisy, and macro F1 with them, so add rows or merge classes with --map"}
	var named []string
	for i, count := range s.Counts(task) {
		if count < enough {
			named = append(named, fmt.Sprintf("%s (%d)", dataset.Quoted(task.Labels[i]), count))
			f.Rows, f.serious = f.Rows+count, f.serious || count*seriousOneIn < s.Len() && s.Len() >= smallSet
		}
	}
	if named == nil {
		return nil
	}
	f.Problem = fmt.Sprintf("too small to measure, with under %d rows in %s: %s", enough, place, listOf(named[:min(len(named), mostNamed)], len(named)))
	return []Finding{f}
}
