// Package doctor finds the flaws of a data set that show without a model.
//
// A finding names files, rows and labels, and never quotes a comment.
package doctor

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/model/dataset"
	"github.com/tameez/tameez/internal/text/langid"
)

// Finding is one flaw, and what to do about it.
type Finding struct {
	// Check names the kind of flaw, such as "duplicates".
	Check string `json:"check"`
	// Rows counts the rows that have it.
	Rows    int    `json:"rows"`
	Problem string `json:"problem"`
	Remedy  string `json:"remedy"`

	serious bool // enough to warn of when training
}

func (f Finding) String() string { return f.Problem + "; " + f.Remedy }

// Part is rows that should share nothing with other parts: a file, or one value of a split column.
type Part struct {
	Name string
	Rows []*dataset.Row
	// HeldOut marks a part that models are measured on.
	HeldOut bool
}

// Data is a data set to examine.
type Data struct {
	dataset.Survey
	Rows  []*dataset.Row
	Parts []Part
	// Identified has each row's language, or langid.Unknown where the text is too short to tell.
	Identified []langid.Tag
}

// Examine runs every check, and lists what it finds, the weightiest kinds first.
func Examine(d Data, threads int) []Finding {
	twins := findTwins(d.Parts, threads)
	labels := d.Set
	if d.Unfit != nil {
		labels = dataset.Set{} // such as files that name one class in two ways, which would seem to conflict
	}
	return slices.Concat(
		unfit(d.Survey),
		twins.shared(),
		conflicts(labels, twinsOf(labels.Rows, threads)),
		garbled(d.Rows),
		strays(d.Survey),
		languageLabels(d.Task, d.Set),
		languageColumn(d.Rows, d.Identified),
		imbalance(d.Task, labels),
		smallClasses(d.Task, labels, d.Parts),
		twins.duplicates(),
		emptyTexts(d.Rows),
		unlabelled(d.Survey),
	)
}

// BeforeTraining tells of the serious flaws in training, validation and test rows. It leaves
// out what training reports by itself: rows set aside, and reported rows that were trained on.
func BeforeTraining(task model.Task, parts [3]dataset.Set, threads int) (warnings []string) {
	train, val, test := parts[0], parts[1], parts[2]
	groups, shared := twinsOf(slices.Concat(train.Rows, val.Rows), threads), 0
	for i, group := range groups {
		trained, _ := slices.BinarySearch(group, train.Len())
		if groups[i] = group[:trained]; trained > 0 {
			shared += len(group) - trained
		}
	}
	found := slices.Concat(conflicts(train, groups), garbled(slices.Concat(train.Rows, val.Rows, test.Rows)))
	reported, name := val, "the val part"
	if test.Len() > 0 {
		reported, name = test, "the test part"
		found = append(found, leaked(shared, val.Len())...)
	}
	// A tiny class is a rare one too, and one warning is enough.
	if small := tooSmall(task, reported, name); small != nil && small[0].serious {
		found = append(found, small...)
	} else {
		found = append(found, imbalance(task, train)...)
	}
	for _, f := range found {
		if f.serious {
			warnings = append(warnings, f.String())
		}
	}
	return warnings
}

// flawed words a finding about some rows, as in "3 rows with no text (first: a.csv, row 7)".
func flawed(check string, rows []*dataset.Row, flaw, remedy string) []Finding {
	if len(rows) == 0 {
		return nil
	}
	return []Finding{{Check: check, Rows: len(rows), Remedy: remedy,
		Problem: fmt.Sprintf("%s with %s (first: %s)", dataset.Count(len(rows), "row"), flaw, rows[0].Place())}}
}

func unfit(s dataset.Survey) (found []Finding) {
	if s.Unfit != nil {
		found = append(found, Finding{Check: "unfit_labels", Rows: s.Set.Len(), Problem: s.Unfit.Error(),
			Remedy: "until then, no model can be trained and the labels are not checked further"})
	}
	for _, problem := range s.UnusedMap {
		found = append(found, Finding{Check: "unused_map", Problem: problem, Remedy: "check its spelling"})
	}
	return found
}

func strays(s dataset.Survey) []Finding {
	const mostNamed = 8
	if len(s.Strays) == 0 {
		return nil
	}
	var named []string
	total := 0
	for _, label := range slices.Sorted(maps.Keys(s.Strays)) {
		rows := s.Strays[label]
		if total += len(rows); len(named) < mostNamed {
			named = append(named, fmt.Sprintf("%s in %s (first: %s)", dataset.Quoted(label), dataset.Count(len(rows), "row"), rows[0].Place()))
		}
	}
	return []Finding{{Check: "stray_labels", Rows: total,
		Problem: fmt.Sprintf("%s set aside for a stray label: %s", dataset.Count(total, "row"), listOf(named, len(s.Strays))),
		Remedy:  "correct them, or rename each with --map FROM=TO"}}
}

func unlabelled(s dataset.Survey) []Finding {
	return flawed("no_label", s.Blank, "no label", "label them, or training leaves them out")
}

// listOf joins the first items of a list of the given length.
func listOf(first []string, length int) string {
	list := strings.Join(first, ", ")
	if length > len(first) {
		list += fmt.Sprintf(" and %d more", length-len(first))
	}
	return list
}
