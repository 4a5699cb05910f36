package study

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/model/dataset"
	"github.com/tameez/tameez/internal/parallel"
	"github.com/tameez/tameez/internal/text/lexicon"
	"github.com/tameez/tameez/internal/text/normalize"
)

// The parts of a round.
const (
	trainPart = iota
	valPart
	testPart
)

// round is one repeat of the whole study: a seed, or a fold.
type round struct {
	// name is empty where there is only one.
	name  string
	parts [3]dataset.Set
	seed  uint64
	// digest names the rows of all three parts.
	digest string
}

// divide gives the task and the rounds.
func (r Request) divide() (task model.Task, rounds []round, err error) {
	plan := r.Train.Plan
	task, parts, err := r.Train.Divide()
	if err != nil {
		return task, nil, err
	}
	splits := [][3]dataset.Set{parts}
	if r.Folds > 1 {
		if plan.Shares == (dataset.Shares{}) {
			plan.Shares = dataset.Shares{90, 10}
		}
		if splits, err = dataset.Folds(dataset.Join(parts[:]...), task, plan, r.Folds); err != nil {
			return task, nil, err
		}
	}
	for fold, parts := range splits {
		if parts[valPart].Len() == 0 {
			return task, nil, fmt.Errorf("fold %d leaves no rows to choose settings on: ask for fewer folds", fold+1)
		}
		parts[trainPart] = sample(parts[trainPart], r.TrainRows, plan.Seed)
		digest := dataset.Digest(parts[0].Examples, parts[1].Examples, parts[2].Examples)
		for seed := plan.Seed; seed < plan.Seed+uint64(max(r.Seeds, 1)); seed++ {
			next := round{parts: parts, seed: seed, digest: digest}
			if r.Folds > 1 {
				next.name = fmt.Sprintf("fold-%d", fold+1)
			} else if r.Seeds > 1 {
				next.name = fmt.Sprintf("seed-%d", seed)
			}
			rounds = append(rounds, next)
		}
	}
	return task, rounds, nil
}

// sample keeps so many rows at random, or with zero all.
func sample(s dataset.Set, rows int, seed uint64) dataset.Set {
	if rows == 0 || rows >= s.Len() {
		return s
	}
	return s.Select(slices.Sorted(slices.Values(rand.New(rand.NewPCG(seed, 0x5a4d)).Perm(s.Len())[:rows])))
}

// reported is the part that figures are given on: test, if there is one.
func (r round) reported() int {
	if r.parts[testPart].Len() == 0 {
		return valPart
	}
	return testPart
}

const (
	enoughOfALanguage = 50
	unstatedLanguage  = "unstated"
)

// languageName is the form in which languages are compared. It is never a letter that stands for any.
func languageName(written string) string {
	if name := strings.ToLower(strings.TrimSpace(written)); name != "" && name != allLanguages {
		return name
	}
	return unstatedLanguage
}

// languages knows each row's: the one that it states or, where no row states any, the one that its text reads as.
type languages struct {
	of         map[*dataset.Row]string
	identified bool
}

// findLanguages covers the given parts, so that a study with no stages spares itself the training rows.
func findLanguages(parts []dataset.Set, threads int) languages {
	l := languages{of: map[*dataset.Row]string{}, identified: true}
	var rows []*dataset.Row
	for _, part := range parts {
		for _, row := range part.Rows {
			if _, met := l.of[row]; !met {
				rows, l.of[row] = append(rows, row), languageName(row.Language)
				l.identified = l.identified && l.of[row] == unstatedLanguage
			}
		}
	}
	if !l.identified {
		return l
	}
	text, found := normalize.New(normalize.DefaultSteps(), lexicon.Builtin()), make([]string, len(rows))
	parallel.For(threads, len(rows), 256, func(from, to int) {
		for i := from; i < to; i++ {
			found[i] = languageName(string(text.Normalize(rows[i].Text).Language))
		}
	})
	for i, row := range rows {
		l.of[row] = found[i]
	}
	return l
}

// commonest lists the languages that have so many rows in a set, the commonest first.
func (l languages) commonest(s dataset.Set, fewest int) []string {
	counts := map[string]int{}
	for _, row := range s.Rows {
		counts[l.of[row]]++
	}
	return slices.DeleteFunc(dataset.Commonest(counts), func(name string) bool {
		return counts[name] < fewest || name == unstatedLanguage || l.identified && name == "und"
	})
}

// rows gives the places in a set of one language's rows.
func (l languages) rows(s dataset.Set, language string) (at []int) {
	for i, row := range s.Rows {
		if l.of[row] == language {
			at = append(at, i)
		}
	}
	return at
}

// partsFor gives the rows that an entry learns and chooses its settings on: those of its language, if it has one.
func (s *session) partsFor(e *entry, in round) [3]dataset.Set {
	parts := in.parts
	for part := trainPart; e.language != "" && part <= valPart; part++ {
		if own := s.languages.rows(parts[part], e.language); len(own) > 0 {
			parts[part] = parts[part].Select(own)
		}
	}
	return parts
}
