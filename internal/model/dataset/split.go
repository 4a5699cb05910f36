package dataset

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/tameez/tameez/internal/model"
)

// Shares are the relative sizes of the training, validation and test parts.
type Shares [3]float64

// ParseShares reads "60/10/30", or "80/20" for no test part.
func ParseShares(text string) (Shares, error) {
	var shares Shares
	fields := strings.Split(text, "/")
	ok, total := len(fields) == 2 || len(fields) == 3, 0.0
	for i := 0; ok && i < len(fields); i++ {
		var err error
		shares[i], err = strconv.ParseFloat(strings.TrimSpace(fields[i]), 64)
		ok, total = err == nil && shares[i] >= 0, total+shares[i]
	}
	if !ok || shares[0] == 0 || total < 99 || total > 101 {
		return shares, fmt.Errorf("--split %q must be train/val or train/val/test in percentages that add up to 100, such as 60/10/30", text)
	}
	if shares[1] == 0 {
		return shares, fmt.Errorf("--split %q leaves no val rows to choose settings on: give them a share, as in 90/10", text)
	}
	return shares, nil
}

// Plan says how to split.
type Plan struct {
	Shares  Shares
	Seed    uint64
	ByTime  bool
	Threads int
}

// Split divides a set into training, validation and test parts. Duplicates, and rows of one
// group, always land in one part. Each label and language is shared out evenly, unless
// the split is by time, when the oldest rows train and the newest test.
func Split(s Set, task model.Task, plan Plan) (parts [3]Set, err error) {
	bundles := Bundles(s, plan.Threads)
	var members [3][]int
	if plan.ByTime {
		members, err = cutByTime(s, bundles, plan.Shares)
	} else {
		members = [3][]int(stratify(s, task, bundles, plan.Shares[:], plan.Seed))
	}
	for i, rows := range members {
		slices.Sort(rows)
		parts[i] = s.Select(rows)
	}
	return parts, err
}

// Folds divides a set into k even parts by the rules of Split, and gives each in turn as the test
// part, with the rest split for training and validation.
func Folds(s Set, task model.Task, plan Plan, k int) (folds [][3]Set, err error) {
	members := stratify(s, task, Bundles(s, plan.Threads), slices.Repeat([]float64{1}, k), plan.Seed)
	plan.Shares[2] = 0
	for fold, rows := range members {
		rest := slices.Concat(slices.Concat(members[:fold], members[fold+1:])...)
		if len(rows) == 0 || len(rest) == 0 {
			return nil, fmt.Errorf("there are too few different rows (or groups) for %d folds", k)
		}
		slices.Sort(rest)
		slices.Sort(rows)
		parts, err := Split(s.Select(rest), task, plan)
		if err != nil {
			return nil, err
		}
		parts[2] = s.Select(rows)
		folds = append(folds, parts)
	}
	return folds, nil
}

// Bundles gathers the rows that must stay together, in order of their first row.
func Bundles(s Set, threads int) [][]int {
	leaders := make([]int, s.Len())
	leader := func(row int) int {
		for leaders[row] != row {
			leaders[row] = leaders[leaders[row]]
			row = leaders[row]
		}
		return row
	}
	join := func(a, b int) {
		a, b = leader(a), leader(b)
		leaders[max(a, b)] = min(a, b)
	}
	byText, byGroup := make(map[uint64]int, s.Len()), map[string]int{}
	for row, text := range Fingerprints(s.Comments, threads) {
		leaders[row] = row
		join(row, firstWith(byText, text, row))
		if group := strings.TrimSpace(s.Rows[row].Group); group != "" {
			join(row, firstWith(byGroup, group, row))
		}
	}
	bundles := make([][]int, s.Len())
	for row := range bundles {
		bundles[leader(row)] = append(bundles[leader(row)], row)
	}
	return slices.DeleteFunc(bundles, func(rows []int) bool { return rows == nil })
}

// firstWith returns the value that a key was first given.
func firstWith[K comparable, V any](firsts map[K]V, key K, value V) V {
	if first, ok := firsts[key]; ok {
		return first
	}
	firsts[key] = value
	return value
}

// strata numbers each row's label (of several, its rarest) and language.
func strata(s Set, task model.Task) (ofRow []int, sizes []float64) {
	type stratum struct {
		label    int
		language string
	}
	counts, numbers := s.Counts(task), map[stratum]int{}
	for row := range s.Len() {
		rarest := -1
		for label := range counts {
			if task.Holds(s.Targets.Row(row), label) && (rarest < 0 || counts[label] < counts[rarest]) {
				rarest = label
			}
		}
		number := firstWith(numbers, stratum{rarest, s.Comments[row].Language}, len(sizes))
		if ofRow = append(ofRow, number); number == len(sizes) {
			sizes = append(sizes, 0)
		}
		sizes[number]++
	}
	return ofRow, sizes
}

// stratify hands each bundle to the part that is least full in the bundle's strata.
func stratify(s Set, task model.Task, bundles [][]int, shares []float64, seed uint64) [][]int {
	rand.New(rand.NewPCG(seed, 0)).Shuffle(len(bundles), func(i, j int) { bundles[i], bundles[j] = bundles[j], bundles[i] })
	// Bundles that could swamp a part go first, while small ones remain to even things out.
	bulk := func(rows []int) int { return 200 * (len(rows) - 1) / s.Len() }
	slices.SortStableFunc(bundles, func(a, b []int) int { return cmp.Compare(bulk(b), bulk(a)) })

	stratumOf, sizes := strata(s, task)
	members, held := make([][]int, len(shares)), model.NewMatrix(len(sizes), len(shares))
	for _, rows := range bundles {
		best, bestFill := 0, 0.0
		for part, share := range shares {
			if share == 0 {
				continue
			}
			fill := 0.0
			for _, row := range rows {
				// Counting the bundle at a fifth gives even a rare class a row in each part.
				fill += (held.At(stratumOf[row], part) + float64(len(rows))/5) / (share * sizes[stratumOf[row]])
			}
			if part == 0 || fill < bestFill {
				best, bestFill = part, fill
			}
		}
		for _, row := range rows {
			held.Row(stratumOf[row])[best]++
		}
		members[best] = append(members[best], rows...)
	}
	return members
}
