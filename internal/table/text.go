package table

import "fmt"

// findText returns the column of comments among free: by its name, or else by its content.
func findText(free, all columns) (int, error) {
	if len(all) == 1 {
		return 0, nil
	}
	unlabelled := free.where(func(c column) bool { return !labelNames.names(c.given) && !classNames.names(c.given) })
	content := unlabelled.where(func(c column) bool {
		// The question of a form may hold any word.
		return !isMetadata(c.given) || len(nameWords(lastPart(c.given))) > 3 && c.isSentences()
	})
	isOuter := func(c column) bool { return lastPart(c.given) == c.given }
	found := firstOf(
		namedText(free.where(isOuter), content.where(isOuter)),
		namedText(free, content),
		farLongest(content.where(column.isProse)),
		unlabelled.where(column.isSentences),
		content.where(func(c column) bool { return c.lettered > 0 && c.withDigit < c.filled && !c.isCategorical() }),
	)
	if len(found) == 1 {
		found = challenge(found[0], content)
	}
	switch len(found) {
	case 0:
		return -1, fmt.Errorf("found no text column among %s; name it with --text-column, or pass --input-format lines if each line is a comment", all)
	case 1:
		return found[0].index, nil
	}
	return -1, fmt.Errorf("the text could be any of %s; choose with --text-column", found)
}

// namedText returns the columns whose names say most clearly that they hold text.
func namedText(free, content columns) columns {
	return firstOf(
		free.where(func(c column) bool { return textRank(lastPart(c.given)) == 2 }),
		// A column called post or comments may hold ids or counts.
		preferProse(free.where(func(c column) bool { return textRank(lastPart(c.given)) == 1 && !c.isNumeric() })),
		content.where(func(c column) bool { return textWords.occursIn(lastPart(c.given)) && (c.filled == 0 || c.isProse()) }),
	)
}

// challenge returns chosen, unless it holds no comments and other columns do.
// One of those replaces it if its name fits as well; otherwise the user must choose.
func challenge(chosen column, content columns) columns {
	const enoughRows = 5 // to tell short comments from none
	rivals := content.where(func(c column) bool {
		return c.isSentences() && c.filled*2 > chosen.filled && (c.filled >= enoughRows || chosen.mostly(chosen.links))
	})
	if chosen.isVariedProse() {
		return columns{chosen}
	}
	if named := namedText(rivals, rivals); len(named) > 0 && textRank(chosen.given) < 2 {
		return named
	}
	return append(columns{chosen}, rivals...)
}

func firstOf(choices ...columns) columns {
	for _, cs := range choices {
		if len(cs) > 0 {
			return cs
		}
	}
	return nil
}

func preferProse(cs columns) columns {
	return firstOf(cs.where(column.isProse), cs)
}

// farLongest drops names, places and the like: columns with under a third of the most words.
func farLongest(cs columns) columns {
	most := 0
	for _, c := range cs {
		most = max(most, c.words)
	}
	return cs.where(func(c column) bool { return c.words*3 > most })
}
