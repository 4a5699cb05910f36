// Package modeltest makes up labelled comments for tests, from a few words that any model can learn.
package modeltest

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"time"

	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/model/dataset"
)

// Row holds one comment's cells, by column:
//
//	text, parent, id, author, date, language
//	label           abusive or clean
//	noisy           the label, but wrong in one row of ten
//	flag            the label as yes or no
//	votes           the label as a share of five votes
//	kind            insult, threat or clean
//	insult, threat  0 or 1; the second is blank in one row of ten
//	tone            sarcastic or sincere, which only the parent tells
type Row map[string]string

var (
	fillers = strings.Fields("yaar bhai video song aaj kal movie scene bahut this that match team wala dekho abhi phir kya nahi accha sab")
	markers = map[string][]string{
		"clean":  {"thanks", "lovely", "badhiya", "shukriya"},
		"insult": {"idiot", "moron", "gadha", "bewakoof"},
		"threat": {"stab", "strangle", "maarunga", "todunga"},
	}
	parents = map[string]string{"sarcastic": "the train is late again", "sincere": "we won the cup"}
)

// Rows gives n rows, of which about two in five are abusive.
func Rows(n int, seed uint64) []Row {
	random := rand.New(rand.NewPCG(seed, 1))
	pick := func(words ...string) string { return words[random.IntN(len(words))] }
	either := func(yes bool, a, b string) string { return map[bool]string{true: a, false: b}[yes] }
	rows := make([]Row, n)
	for i := range rows {
		kind, tone := pick("clean", "clean", "clean", "insult", "threat"), pick("sarcastic", "sincere")
		words := []string{pick(markers[kind]...)}
		for range 4 + random.IntN(3) {
			words = append(words, pick(fillers...))
		}
		random.Shuffle(len(words), func(a, b int) { words[a], words[b] = words[b], words[a] })
		abusive := kind != "clean"
		rows[i] = Row{
			"text": strings.Join(words, " "), "parent": parents[tone], "tone": tone, "kind": kind,
			"id":       strconv.Itoa(1_234_567_890_123_456_789 + i),
			"author":   fmt.Sprint("user", random.IntN(n/4+1)),
			"date":     time.Date(2024, 1, 1+i, 0, 0, 0, 0, time.UTC).Format(time.DateOnly),
			"language": pick("hi", "en"),
			"label":    either(abusive, "abusive", "clean"),
			"noisy":    either(abusive != (random.IntN(10) == 0), "abusive", "clean"),
			"flag":     either(abusive, "yes", "no"),
			"votes":    either(abusive, pick("0.6", "0.8", "1"), pick("0", "0.2", "0.4")),
			"insult":   either(kind == "insult", "1", "0"),
			"threat":   either(random.IntN(10) == 0, "", either(kind == "threat", "1", "0")),
		}
	}
	return rows
}

// Talk gives n comments without labels, in which the words of one kind keep each other company, as real words do.
func Talk(n int) []model.Comment {
	random, comments := rand.New(rand.NewPCG(0, 2)), make([]model.Comment, n)
	for i := range comments {
		kind, words := markers[[]string{"clean", "insult", "threat"}[i%3]], make([]string, 8)
		for j := range words {
			from := [][]string{kind, kind, fillers}[random.IntN(3)]
			words[j] = from[random.IntN(len(from))]
		}
		comments[i].Text = strings.Join(words, " ")
	}
	return comments
}

// CSV writes the given columns under a header. A column given as label=noisy is renamed.
func CSV(rows []Row, columns ...string) []byte {
	var out []byte
	appendLine := func(cell func(name, source string) string) {
		for _, column := range columns {
			name, source, renamed := strings.Cut(column, "=")
			if !renamed {
				source = name
			}
			out = append(out, cell(name, source)+","...)
		}
		out[len(out)-1] = '\n'
	}
	appendLine(func(name, _ string) string { return name })
	for _, row := range rows {
		appendLine(func(_, source string) string { return row[source] })
	}
	return out
}

// Table gives rows as they would be read from a file, with the given label columns.
func Table(rows []Row, labelColumns ...string) dataset.Table {
	t := dataset.Table{Name: "sample", LabelColumns: labelColumns}
	for i, row := range rows {
		read := dataset.Row{Comment: model.Comment{Text: row["text"]}, File: t.Name, Number: i + 1}
		for _, column := range labelColumns {
			read.Labels = append(read.Labels, row[column])
		}
		t.Rows = append(t.Rows, read)
	}
	return t
}
