package main

// How many rows of each kind are made, and what each counts for. A public row's weight is its source's.
const (
	writtenWeight = 4

	// A written row with a slot gives this many rows about groups, and about others.
	fills, otherFills = 24, 3
	mentionWeight     = 6
	hostileWeight     = 1.5
	otherWeight       = 1

	// Rows for each spelling in the lexicon.
	rowsPerSpelling = 4
	spellingWeight  = 0.5
	lookAlikeWeight = 2

	// Rows of each kind for each name of a group. More weight on hate finds more of it,
	// and flags more mere mentions and plain swearing.
	rowsPerName    = 30
	namedWeight    = 2
	twoNamesWeight = 0.9
	hateWeight     = 5
	plainWeight    = 8

	// Short excerpts of harmless rows, for each language.
	excerpts      = 3000
	excerptWeight = 0.5

	// romanizedShare is the weight of a copy in Latin letters, as a multiple of its original's.
	romanizedShare = 1.2
	// Tamil sources call much mere criticism offensive, so such a row counts for less without a listed word.
	doubtedShare = 0.6
	// Only one public Malayalam row in thirty is abusive, so each counts for more.
	rareShare = 4
)
