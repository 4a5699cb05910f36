// Package inspect describes a data set, and says what is wrong with it.
package inspect

import (
	"context"
	"slices"
	"strings"

	"github.com/tameez/tameez/internal/catalog"
	"github.com/tameez/tameez/internal/doctor"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/model/dataset"
	"github.com/tameez/tameez/internal/table"
	"github.com/tameez/tameez/internal/text/lexicon"
	"github.com/tameez/tameez/internal/text/normalize"
)

// Request is a data set as table.LoadWhole gives it, and how to read its labels.
type Request struct {
	Table   dataset.Table
	Files   []table.File
	Map     dataset.Map
	Threads int
	// Progress may be nil.
	Progress func(stage string, done, total int)
}

// Report is the look at a data set. Its Columns are those of the first file.
type Report struct {
	Figures
	// Kind is empty where the labels pose no task.
	Kind model.Kind `json:"kind,omitempty"`
	// SetAside counts the rows that training would leave out for their label.
	SetAside int `json:"set_aside"`
	// Sources has the figures of each file, where there are several.
	Sources      []Source         `json:"sources,omitempty"`
	Words        []Words          `json:"words"`
	Correlations []Correlation    `json:"correlations"`
	Suspects     []Suspect        `json:"suspects"`
	Findings     []doctor.Finding `json:"findings"`
	// Warnings has each finding as a sentence.
	Warnings []string `json:"warnings"`

	// The rest is for plots. Variables names what Correlations pairs: labels, then lengths, then columns.
	Variables                         []string  `json:"-"`
	CharacterHistogram, WordHistogram Histogram `json:"-"`
	// Set holds the rows that have a label of Task or, where there are no labels, every comment.
	Task model.Task  `json:"-"`
	Set  dataset.Set `json:"-"`
}

// Source is the figures of one file.
type Source struct {
	File string `json:"file"`
	Figures
}

// Columns names the columns that were read. Several label columns are joined by commas.
type Columns struct {
	Text     string `json:"text"`
	Label    string `json:"label"`
	Context  string `json:"context,omitempty"`
	Language string `json:"language,omitempty"`
}

func columnsOf(f table.File) Columns {
	return Columns{f.TextColumn, strings.Join(f.LabelColumns, ","), f.ContextColumn, f.LanguageColumn}
}

// subject is a data set with what has been worked out about each row.
type subject struct {
	Request
	dataset.Survey
	job    model.Job
	recipe catalog.Recipe
	rows   []*dataset.Row
	// example has each row's place in Set, or -1.
	example []int
	traits  []traits
}

// Inspect looks at a data set. The same rows always give the same report.
func Inspect(ctx context.Context, r Request) (Report, error) {
	s, err := newSubject(r)
	if err != nil {
		return Report{}, err
	}
	vocabulary := s.read(ctx, normalize.New(s.recipe.Text, lexicon.Builtin()))
	if err := ctx.Err(); err != nil {
		return Report{}, err
	}
	report := Report{
		Figures:  s.figures(0, len(s.rows), columnsOf(r.Files[0])),
		Findings: append([]doctor.Finding{}, doctor.Examine(s.forDoctor(), r.Threads)...),
		Suspects: []Suspect{},
		Warnings: []string{},
		Task:     s.Task,
		Set:      s.Set,
	}
	report.Variables, report.Correlations = s.correlations()
	report.CharacterHistogram = histogramOf(s.traits, report.Lengths.Characters, func(t traits) int { return t.characters })
	report.WordHistogram = histogramOf(s.traits, report.Lengths.Words, func(t traits) int { return t.words })
	report.Words = vocabulary.words(s.Task.Labels, report.Figures)
	for _, finding := range report.Findings {
		report.Warnings = append(report.Warnings, finding.String())
	}
	if len(r.Files) > 1 {
		for _, f := range r.Files {
			report.Sources = append(report.Sources, Source{f.Name, s.figures(f.From, f.To, columnsOf(f))})
		}
	}
	if len(s.Task.Labels) > 0 {
		report.SetAside = len(s.rows) - s.Set.Len()
	} else {
		report.Set.Comments = r.Table.Comments()
	}
	if len(s.Task.Labels) > 0 && s.Unfit == nil {
		report.Kind = s.Task.Kind
		report.Suspects, err = s.suspects(ctx)
	}
	return report, err
}

func newSubject(r Request) (s *subject, err error) {
	s = &subject{Request: r, rows: make([]*dataset.Row, len(r.Table.Rows)), example: slices.Repeat([]int{-1}, len(r.Table.Rows))}
	if s.Survey, err = dataset.NewSurvey(r.Table, r.Map); err != nil {
		return nil, err
	}
	s.job = model.Job{Task: s.Task, Threads: r.Threads, Progress: r.Progress}
	next := 0
	for i := range s.rows {
		if s.rows[i] = &r.Table.Rows[i]; next < s.Set.Len() && s.Set.Rows[next] == s.rows[i] {
			s.example[i], next = next, next+1
		}
	}
	// One setting of C spares the search.
	s.recipe, err = catalog.ResolveRecipe("ngram", []string{"linear.c=0.45"})
	return s, err
}

// appendLabels appends the index of each label that a row has.
func (s *subject) appendLabels(dst []int, row int) []int {
	if s.example[row] < 0 {
		return dst
	}
	targets := s.Set.Targets.Row(s.example[row])
	if s.Task.Kind != model.SeveralLabels {
		return append(dst, s.Task.Class(targets))
	}
	for label := range targets {
		if s.Task.Holds(targets, label) {
			dst = append(dst, label)
		}
	}
	return dst
}
