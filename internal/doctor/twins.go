package doctor

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/model/dataset"
)

// twins holds the repeated texts of a data set.
type twins struct {
	parts  []Part
	rows   []*dataset.Row // those of every part, end to end
	partOf []int
	groups [][]int
}

func findTwins(parts []Part, threads int) twins {
	t := twins{parts: parts}
	for i, part := range parts {
		t.rows, t.partOf = append(t.rows, part.Rows...), append(t.partOf, slices.Repeat([]int{i}, len(part.Rows))...)
	}
	t.groups = twinsOf(t.rows, threads)
	return t
}

// byPart cuts a group into its copies in each part.
func (t twins) byPart(group []int) (runs [][]int) {
	start := 0
	for end := 1; end <= len(group); end++ {
		if end == len(group) || t.partOf[group[end]] != t.partOf[group[start]] {
			runs, start = append(runs, group[start:end]), end
		}
	}
	return runs
}

// duplicates counts the copies within a part; those between parts are for shared to tell of.
func (t twins) duplicates() []Finding {
	var copies int
	var commonest []int
	for _, group := range t.groups {
		for _, run := range t.byPart(group) {
			if copies += len(run) - 1; len(run) > len(commonest) {
				commonest = run
			}
		}
	}
	if copies == 0 {
		return nil
	}
	return []Finding{{Check: "duplicates", Rows: copies,
		Problem: fmt.Sprintf("%s, ignoring case and spacing (the commonest text stands %s times, first at %s)",
			dataset.Count(copies, "duplicate row"), dataset.Thousands(len(commonest)), t.rows[commonest[0]].Place()),
		Remedy: "each copy counts again, so remove them, or train with --set train.drop_duplicates=true"}}
}

// shared tells of each two parts that have texts in common, the largest overlaps first.
func (t twins) shared() (found []Finding) {
	const mostPairs = 10
	type pair struct{ part, other int }
	inOther := map[pair]int{}
	for _, group := range t.groups {
		runs := t.byPart(group)
		for _, run := range runs {
			for _, other := range runs {
				inOther[pair{t.partOf[run[0]], t.partOf[other[0]]}] += len(run)
			}
		}
	}
	// Each overlap is told from the side of the held-out part, or else of the later one.
	pairs := slices.DeleteFunc(slices.Collect(maps.Keys(inOther)), func(p pair) bool {
		if held := t.parts[p.part].HeldOut; held != t.parts[p.other].HeldOut {
			return !held
		}
		return p.part <= p.other
	})
	slices.SortFunc(pairs, func(a, b pair) int { return cmp.Or(inOther[b]-inOther[a], a.part-b.part, a.other-b.other) })
	for _, p := range pairs[:min(len(pairs), mostPairs)] {
		part, other := t.parts[p.part], t.parts[p.other]
		problem := fmt.Sprintf("%s shares %s of its %s with %s", part.Name, dataset.Thousands(inOther[p]), dataset.Count(len(part.Rows), "row"), other.Name)
		if there := inOther[pair{p.other, p.part}]; there != inOther[p] {
			problem += fmt.Sprintf(" (%s there)", dataset.Count(there, "row"))
		}
		found = append(found, Finding{Check: "shared_rows", Rows: inOther[p], Problem: problem,
			Remedy: "a model made from one is flattered by the other, so remove the shared rows from one of them"})
	}
	if more := len(pairs) - mostPairs; more > 0 {
		found = append(found, Finding{Check: "shared_rows", Remedy: "inspect fewer at a time to see them",
			Problem: dataset.Count(more, "more pair") + " of files or splits with shared rows"})
	}
	return found
}

// leaked tells of the validation rows that are trained on.
func leaked(shared, val int) []Finding {
	const seriousOneIn = 10
	if shared == 0 {
		return nil
	}
	return []Finding{{Check: "shared_rows", Rows: shared, serious: shared*seriousOneIn >= val,
		Problem: fmt.Sprintf("%s of the %s also stand among the training rows", dataset.Thousands(shared), dataset.Count(val, "val row")),
		Remedy:  "settings and thresholds are then chosen on what the model remembers, so remove them, or leave out --val"}}
}

// conflicts finds twins that are labelled in opposite ways.
func conflicts(s dataset.Set, groups [][]int) []Finding {
	const seriousOneIn = 50
	var texts, rows int
	var example [2]*dataset.Row
	for _, group := range groups {
		if a, b := opposed(s.Targets, group); a != b {
			if texts, rows = texts+1, rows+len(group); texts == 1 {
				example = [2]*dataset.Row{s.Rows[a], s.Rows[b]}
			}
		}
	}
	if texts == 0 {
		return nil
	}
	second := example[1].Place()
	if example[0].File == example[1].File {
		second = fmt.Sprint("row ", example[1].Number)
	}
	return []Finding{{Check: "conflicting_labels", Rows: rows, serious: rows*seriousOneIn >= s.Len(),
		Problem: fmt.Sprintf("%s with conflicting labels, in %s (first: %s against %s)",
			dataset.Count(texts, "text"), dataset.Count(rows, "row"), example[0].Place(), second),
		Remedy: "give each text one label, or a share of votes"}}
}

// opposed returns two of the rows whose targets are more than half apart, or the same row twice.
func opposed(targets model.Matrix, rows []int) (a, b int) {
	for output := range targets.Columns {
		known := slices.DeleteFunc(slices.Clone(rows), func(row int) bool { return !model.Known(targets.At(row, output)) })
		if len(known) == 0 {
			continue
		}
		byTarget := func(a, b int) int { return cmp.Compare(targets.At(a, output), targets.At(b, output)) }
		low, high := slices.MinFunc(known, byTarget), slices.MaxFunc(known, byTarget)
		if targets.At(high, output)-targets.At(low, output) > 0.5 {
			return min(low, high), max(low, high)
		}
	}
	return 0, 0
}
