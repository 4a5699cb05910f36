package table

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// A vocabulary is a list of words with a space on either side of each.
type vocabulary string

// Whole names, as nameKey gives them.
const (
	textNames vocabulary = " comment comments commenttext commentbody body message messagetext msg content tweet tweets tweettext" +
		" fulltext texts response reply post posttext sentence review reviewtext utterance caption testcase textoriginal "
	contextNames vocabulary = " context parent parentcomment parenttext parentbody parentpost parentmessage" +
		" previouscomment previousmessage contexttext "
	languageNames vocabulary = " language lang locale languagecode langcode "
	labelNames    vocabulary = " label labels gold goldlabel labelgold truelabel groundtruth "
	classNames    vocabulary = " class category target y annotation sentiment verdict "
	commonNames   vocabulary = " id index date time timestamp createdat author user username userid source split url score likes "
)

// Words within a name.
const (
	textWords  vocabulary = " text comment tweet message body content sentence review remark remarks feedback "
	labelWords vocabulary = " label labels class task subtask gold annotation toxic toxicity hate hateful hatespeech abuse abusive" +
		" offensive offence offense sarcasm sarcastic irony sentiment insult obscene threat sexist sexism racist racism" +
		" aggression aggressive profanity harassment spam gendered explicit misogyny misogynous homophobia" +
		" transphobia violence bullying "
	// predictionWords mark a model's answers, which must not pass for the truth.
	predictionWords vocabulary = " tameez pred preds predict predicted prediction predictions yhat model classifier prob proba guess "
	// flagWords mark a fact about the record, as in has_media, unless a label word stands beside them.
	flagWords vocabulary = " is has was can over stickied locked archived collapsed saved hidden spoiler liked favorited truncated protected "
	// countWords mark metadata even beside a label word, as in hate_count.
	countWords    vocabulary = " id ids idx index uuid count counts num n number len length "
	metadataWords vocabulary = " unnamed row no line key language lang locale script source dataset corpus origin platform split fold" +
		" set subset partition train test date time timestamp created updated utc year month day hour author user username" +
		" annotator annotators rater worker subreddit channel thread url link score rating rank ups downs likes upvotes downvotes" +
		" votes replies retweets shares views followers verified retweet retweeted deleted edited pinned gilded reply" +
		" controversiality weight confidence agreement country region city gender age version batch role sender "
)

func (v vocabulary) has(word string) bool {
	return word != "" && strings.Contains(string(v), " "+word+" ")
}

// names reports whether v holds the whole of a column's name.
func (v vocabulary) names(column string) bool { return v.has(nameKey(column)) }

// occursIn reports whether v holds a word of a column's name.
func (v vocabulary) occursIn(column string) bool {
	return slices.ContainsFunc(nameWords(column), v.has)
}

// maxNameBytes keeps comments from being searched for names.
const maxNameBytes = 200

// nameKey drops case, spaces and the marks that join words: "Comment Text" is comment_text.
func nameKey(name string) string {
	if len(name) > maxNameBytes {
		return name
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || r == '_' || r == '-' || r == '\ufeff' {
			return -1
		}
		return unicode.ToLower(r)
	}, name)
}

// nameWords splits tweetID, tweet_id and "Tweet id" alike.
func nameWords(name string) []string {
	var spaced strings.Builder
	previous := ' '
	for _, r := range name {
		if unicode.IsUpper(r) && unicode.IsLower(previous) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		previous = r
	}
	return strings.FieldsFunc(spaced.String(), func(r rune) bool { return !unicode.IsLetter(r) })
}

func hasName(names []string, name string) bool {
	if len(names) == 0 {
		return false
	}
	key := nameKey(name)
	return key != "" && slices.ContainsFunc(names, func(n string) bool { return nameKey(n) == key })
}

// textRank is 2 for "text", 1 for its synonyms, and 0 for other names.
func textRank(name string) int {
	switch key := nameKey(name); {
	case key == "text":
		return 2
	case textNames.has(key):
		return 1
	}
	return 0
}

// namesText also accepts names such as user_comment, which no comment resembles.
func namesText(name string) bool {
	return textRank(name) > 0 || isSnakeCase(name) && textWords.occursIn(name) && !isMetadata(name)
}

func isSnakeCase(name string) bool {
	return len(name) <= maxNameBytes && strings.Contains(name, "_") && !strings.ContainsFunc(name, func(r rune) bool {
		return r != '_' && !unicode.IsLetter(r)
	})
}

// isFamiliar reports whether a cell is a name that headers often hold.
func isFamiliar(cell string) bool {
	const all = contextNames + languageNames + labelNames + classNames + commonNames
	key := nameKey(cell)
	return len(key) > 1 && all.has(key) || namesText(cell) || isSnakeCase(cell) && strings.HasSuffix(cell, "_id")
}

func isMetadata(name string) bool {
	words := nameWords(name)
	describesText := len(words) > 1 && textWords.has(words[len(words)-1]) // as in user_comment
	return countWords.occursIn(name) || metadataWords.occursIn(name) && !labelWords.occursIn(name) && !describesText
}

// lastPart returns body for the nested field data.body, and other names whole.
func lastPart(name string) string {
	if strings.Contains(name, " ") {
		return name
	}
	return name[strings.LastIndexByte(name, '.')+1:]
}

// columnNames trims a header's names, fills the blank ones and numbers the repeats.
func columnNames(header []string) []string {
	names := make([]string, len(header))
	for i, name := range header {
		if names[i] = strings.Clone(strings.TrimSpace(name)); names[i] == "" {
			names[i] = "column " + strconv.Itoa(i+1)
		}
	}
	return UniqueNames(nil, names)
}

// UniqueNames returns added, with _2, _3 and so on after each name that would
// repeat an existing or an earlier one, ignoring case.
func UniqueNames(existing, added []string) []string {
	suffix := map[string]int{} // the last one tried, for each name that is taken
	for _, name := range existing {
		suffix[strings.ToLower(name)] = 1
	}
	unique := make([]string, len(added))
	for i, base := range added {
		name, key := base, strings.ToLower(base)
		for suffix[strings.ToLower(name)] > 0 {
			suffix[key]++
			name = base + "_" + strconv.Itoa(suffix[key])
		}
		unique[i], suffix[strings.ToLower(name)] = name, 1
	}
	return unique
}

// quoteName makes a name from a file safe and short enough for a terminal.
func quoteName(name string) string {
	const longest = 64
	if runes := []rune(name); len(runes) > longest {
		name = string(runes[:longest]) + "…"
	}
	return strconv.Quote(name)
}

func quoteNames(names []string) string {
	const most = 30
	quoted := make([]string, 0, most+1)
	for _, name := range names[:min(len(names), most)] {
		quoted = append(quoted, quoteName(name))
	}
	if len(names) > most {
		quoted = append(quoted, "and "+strconv.Itoa(len(names)-most)+" more")
	}
	return strings.Join(quoted, ", ")
}
