package study

import (
	"context"
	"slices"
	"strings"

	"github.com/tameez/tameez/internal/lab/inspect"
	"github.com/tameez/tameez/internal/model/dataset"
	"github.com/tameez/tameez/internal/text/langid"
)

// enoughOfALanguage is the training rows that a stage needs.
const enoughOfALanguage = 50

// languages knows each row's: the one that it states or, where that tells none apart, the one that its text reads as.
type languages struct {
	of         map[*dataset.Row]string
	identified bool
}

func findLanguages(ctx context.Context, rows dataset.Set, threads int) (languages, error) {
	names := inspect.StatedLanguages(rows.Comments)
	l := languages{make(map[*dataset.Row]string, rows.Len()), names == nil}
	if l.identified {
		tags, err := inspect.Identify(ctx, rows.Comments, threads)
		if err != nil {
			return l, err
		}
		for _, tag := range tags {
			names = append(names, tag.Name())
		}
	}
	for i, row := range rows.Rows {
		l.of[row] = names[i]
	}
	return l, nil
}

// commonest lists the languages that have so many rows in a set, the commonest first.
func (l languages) commonest(s dataset.Set, fewest int) []string {
	counts := map[string]int{}
	for _, row := range s.Rows {
		counts[l.of[row]]++
	}
	return slices.DeleteFunc(dataset.Commonest(counts), func(name string) bool {
		return counts[name] < fewest || slices.Contains([]string{inspect.NotStated, langid.Unknown.Name(), allLanguages}, name)
	})
}

// rows gives the places in a set of one language's rows, whatever the case of its name.
func (l languages) rows(s dataset.Set, language string) (at []int) {
	for i, row := range s.Rows {
		if strings.EqualFold(l.of[row], language) {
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
