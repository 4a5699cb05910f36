package dataset

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/tameez/tameez/internal/model"
)

var threeClasses = model.Task{Kind: model.ManyClasses, Labels: []string{"a", "b", "c"}}

// drawSplit splits rows of random classes and languages, which describe completes.
func drawSplit(t *rapid.T, byTime bool, describe func(*Row)) (rows []Row, plan Plan, parts [3]Set) {
	rows = make([]Row, rapid.IntRange(1, 300).Draw(t, "rows"))
	for i := range rows {
		rows[i] = Row{Number: i, Labels: []string{rapid.SampledFrom([]string{"a", "a", "b", "c"}).Draw(t, "class")},
			Comment: model.Comment{Text: fmt.Sprint("comment ", i), Language: rapid.SampledFrom([]string{"hi", "ta"}).Draw(t, "language")}}
		describe(&rows[i])
	}
	plan = Plan{Seed: rapid.Uint64().Draw(t, "seed"), ByTime: byTime,
		Shares: rapid.SampledFrom([]Shares{{80, 10, 10}, {60, 10, 30}, {90, 10, 0}}).Draw(t, "shares")}
	set, _, err := Bind(Table{LabelColumns: []string{"label"}, Rows: rows}, threeClasses, nil, nil)
	if err == nil {
		parts, err = Split(set, threeClasses, plan)
	}
	if err != nil {
		t.Fatal(err)
	}
	return rows, plan, parts
}

func TestRowsLandOnceAndTwinsTogether(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rows, _, parts := drawSplit(t, rapid.Bool().Draw(t, "by time"), func(row *Row) {
			row.Text = fmt.Sprintf(rapid.SampledFrom([]string{"comment %d", " Comment  %d\n"}).Draw(t, "form"), rapid.IntRange(0, 600).Draw(t, "text"))
			if row.Time = fmt.Sprint(rapid.IntRange(0, 50).Draw(t, "time")); rapid.Bool().Draw(t, "grouped") {
				row.Group = fmt.Sprint(rapid.IntRange(0, 200).Draw(t, "group"))
			}
		})
		var landed []int
		partOf := map[string]int{}
		for part, set := range parts {
			for i, row := range set.Rows {
				landed = append(landed, row.Number)
				for _, tie := range []string{strings.ToLower(fmt.Sprint(strings.Fields(row.Text))), row.Group} {
					if tie != "" && firstWith(partOf, tie, part) != part {
						t.Fatalf("%q straddles two parts", tie)
					}
				}
				if set.Comments[i].Text != row.Text || threeClasses.Labels[threeClasses.Class(set.Targets.Row(i))] != row.Labels[0] {
					t.Fatalf("row %d lost its text or its label", row.Number)
				}
			}
		}
		if slices.Sort(landed); len(landed) != len(rows) || len(slices.Compact(landed)) != len(rows) {
			t.Fatalf("of %d rows, these landed: %v", len(rows), landed)
		}
	})
}

func TestStrataAreEven(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		_, plan, parts := drawSplit(t, false, func(*Row) {})
		strata := map[string][3]float64{}
		for part, set := range parts {
			for _, row := range set.Rows {
				counts := strata[row.Labels[0]+row.Language]
				counts[part]++
				strata[row.Labels[0]+row.Language] = counts
			}
		}
		for stratum, counts := range strata {
			for part, count := range counts {
				if due := (counts[0] + counts[1] + counts[2]) * plan.Shares[part] / 100; math.Abs(count-due) > 2 || counts[0] == 0 {
					t.Fatalf("%s is split %v", stratum, counts)
				}
			}
		}
	})
}

func TestTheOldestRowsTrain(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rows, plan, parts := drawSplit(t, true, func(row *Row) { row.Time = fmt.Sprint(rapid.IntRange(1990, 2030).Draw(t, "year"), "-06-15") })
		newest := ""
		for part, set := range parts {
			before := newest
			for _, row := range set.Rows {
				if newest = max(newest, row.Time); row.Time < before {
					t.Fatalf("part %d has %s, and an earlier part %s", part, row.Time, before)
				}
			}
			if math.Abs(float64(set.Len())-float64(len(rows))*plan.Shares[part]/100) > 1 {
				t.Fatalf("part %d has %d of %d rows", part, set.Len(), len(rows))
			}
		}
	})
}

func TestReadTimes(t *testing.T) {
	for cells, problem := range map[string]string{
		"9|10|1700000000": "",
		"2024-01-02T01:00:00+05:30|2024-01-01 23:00|2 Jan 2024":         "",
		"02/01/2024|01/02/2024|13/02/2024":                              "",
		"1/2/2024 9:00 AM|1/2/2024 1:00 PM|1/13/2024":                   "",
		"01/02/2024|03/02/2024":                                         "day first or month first",
		"2024-01-01|yesterday":                                          "row 2: cannot read the time: write",
		"Sun Dec 31 23:00:00 +0000 2023|Mon Jan 01 00:00:00 +0000 2024": "",
		"Mon, 01 Jan 2024 03:00:00 +0530|Sun, 31 Dec 2023 23:00:00 GMT": "",
	} {
		var rows []*Row
		for i, cell := range strings.Split(cells, "|") {
			rows = append(rows, &Row{Time: cell, Number: i + 1})
		}
		if times, err := readTimes(rows); problem != "" {
			wantError(t, err, problem)
		} else if err != nil || !slices.IsSorted(times) {
			t.Errorf("%s: got %v, %v", cells, times, err)
		}
	}
}

func TestFoldsTestEachRowOnceAndKeepGroupsWhole(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rows, plan, parts := drawSplit(t, false, func(r *Row) { r.Group = fmt.Sprint(r.Number / 3) })
		k := rapid.IntRange(2, 6).Draw(t, "folds")
		folds, err := Folds(Join(parts[:]...), threeClasses, plan, k)
		if err != nil && len(rows) < 30*k {
			return
		} else if err != nil {
			t.Fatal(err)
		}
		tested := map[int]int{}
		for _, fold := range folds {
			partOf := map[string]int{}
			for part, set := range fold {
				for _, row := range set.Rows {
					if tested[row.Number] += part / 2; firstWith(partOf, row.Group, part) != part {
						t.Fatalf("group %s is in two parts", row.Group)
					}
				}
			}
			if got := Join(fold[:]...).Len(); got != len(rows) {
				t.Fatalf("a fold has %d of %d rows", got, len(rows))
			}
		}
		for row, times := range tested {
			if times != 1 {
				t.Fatalf("row %d is tested %d times", row, times)
			}
		}
	})
}
