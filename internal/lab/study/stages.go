package study

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tameez/tameez/internal/model/dataset"
)

// allLanguages is the stage that trains on every row.
const allLanguages = "all"

func isLetter(stage string) bool { return len(stage) == 1 && 'A' <= stage[0] && stage[0] <= 'Z' }

// throughStages sends each run through each course. Courses that begin alike share those stages.
func (s Study) throughStages(runs []*run, languages []string) ([]*run, error) {
	if len(s.Stages) == 0 {
		return runs, nil
	}
	var courses [][]string
	for _, course := range s.Stages {
		for _, stage := range course {
			if !isLetter(stage) && stage != allLanguages && !slices.ContainsFunc(languages, func(name string) bool { return strings.EqualFold(name, stage) }) {
				return nil, fmt.Errorf("the study has a stage for %q, and the rows have enough of only %s", stage, dataset.Quoted(languages...))
			}
		}
		if slices.ContainsFunc(course, isLetter) && len(languages) < 2 {
			return nil, fmt.Errorf("the study %s needs two languages with %d training rows or more, and the rows have only %s: name a column of languages with --language-column",
				s.Name, enoughOfALanguage, cmp.Or(dataset.Quoted(languages...), "fewer"))
		}
		courses = fillIn(courses, course, languages[:min(len(languages), s.Languages)])
	}
	var staged []*run
	for _, base := range runs {
		made := map[string]*run{}
		for _, course := range courses {
			var before *run
			for i, stage := range course {
				sofar := strings.Join(course[:i+1], "\x00")
				if made[sofar] == nil {
					r := *base
					if r.name, r.after = base.name+"."+joinName(course[:i+1]...), before; stage != allLanguages {
						r.language = stage
					}
					made[sofar], staged = &r, append(staged, &r)
				}
				before = made[sofar]
			}
		}
	}
	if len(staged) > mostRuns || len(courses) > mostRuns {
		return nil, fmt.Errorf("the study would train more than %s: give it fewer languages or stages", dataset.Count(mostRuns, "model"))
	}
	return staged, nil
}

// fillIn appends a course for each way of giving its letters different languages. A letter that is left without one drops out.
func fillIn(courses [][]string, course, unused []string) [][]string {
	at := slices.IndexFunc(course, isLetter)
	if at < 0 || len(unused) == 0 || len(courses) > mostRuns {
		return append(courses, slices.DeleteFunc(slices.Clone(course), isLetter))
	}
	for i, language := range unused {
		filled := slices.Clone(course)
		for j := range filled {
			if filled[j] == course[at] {
				filled[j] = language
			}
		}
		courses = fillIn(courses, filled, slices.Concat(unused[:i], unused[i+1:]))
	}
	return courses
}
