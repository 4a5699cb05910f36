package study

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/tameez/tameez/internal/catalog"
	"github.com/tameez/tameez/internal/lab/report"
	"github.com/tameez/tameez/internal/model/dataset"
)

// The files that sum a study up.
const (
	ReportFile  = "report.html"
	resultsFile = "results.json"
)

// conclude ranks the entries, and writes all that follows from them.
func (s *session) conclude(ctx context.Context) (*Results, error) {
	best, err := s.openBest(ctx)
	if err != nil {
		return nil, err
	}
	s.prune(nil, false)
	slices.SortStableFunc(s.entries, s.byVal)
	s.shownLanguages = s.reportedLanguages()
	r := &Results{Study: s.Name, Metric: s.Metric, Part: s.partName(), Best: s.entries[0].name, LeftOut: append([]Failure{}, s.failures...)}
	if r.Models, err = s.rank(ctx); err != nil {
		return nil, err
	}
	s.warnOfResults(r)
	r.Verdict, r.Warnings, r.Tables = s.verdict(r), s.allWarnings(), s.tables(r)
	s.folder.clearOutputs() // only now, so that a run that fails leaves the last one's
	if err := cmp.Or(s.offerModels(), s.writeSplits(), s.writePredictions()); err != nil {
		return nil, err
	}
	data, err := json.MarshalIndent(r, "", "  ")
	if err == nil {
		err = s.writeFiles(map[string][]byte{resultsFile: append(data, '\n')})
	}
	if err != nil {
		return nil, err
	}
	if err := s.writeReport(ctx, r, best); err != nil {
		return nil, fmt.Errorf("the results are in %s, but no report was written: %w", s.folder.path(resultsFile), err)
	}
	return r, nil
}

// openBest makes sure that the best has its folder. It gives nil if that is another tool.
func (s *session) openBest(ctx context.Context) (*catalog.Model, error) {
	for {
		e := s.best()
		if e.recipe.Encoder == "" && e.given == "" {
			return nil, nil
		}
		// Under a time budget, a model that is trained again may come out worse.
		if m, err := s.open(ctx, e, 0); err != nil || e == s.best() {
			return m, err
		}
	}
}

// offerModels notes that the user now knows of the models that are kept.
func (s *session) offerModels() error {
	for _, e := range s.entries {
		if r := e.records[0]; e.trained() && !r.Offered && s.hasModel(e, 0) {
			r.Offered = true
			if err := remember(s.folder, r.Key, r); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *session) warnOfResults(r *Results) {
	const fewRows = 200
	in := s.rounds[0]
	if in.reported() == valPart {
		s.warn("", "these figures are from the rows that the models were chosen on, so they flatter them; --test gives fair ones")
	} else if rows := in.parts[testPart].Len() * max(s.Folds, 1); rows < fewRows {
		s.warn("", fmt.Sprintf("with only %s, only a large difference can be told from a tie; --folds 5 tests on every row", dataset.Count(rows, "test row")))
	}
	for _, m := range r.Models {
		if m.OutOfTime {
			s.warn(m.Name, "the time budget cut training short, so a second run would differ a little, and a longer --max-time may do better")
		}
	}
	others, _ := os.ReadDir(s.folder.path(modelsFolder))
	var earlier []string
	for _, other := range others {
		if !slices.ContainsFunc(r.Models, func(m Standing) bool { return m.Folder == s.folder.path(modelsFolder, other.Name()) }) && other.IsDir() {
			earlier = append(earlier, other.Name())
		}
	}
	if earlier != nil {
		s.Train.Note(fmt.Sprintf("%s also holds %s, from an earlier run and no part of these results", s.folder.path(modelsFolder), dataset.Quoted(earlier...)))
	}
}

// allWarnings names the models that a warning is about, unless that is all that were trained.
func (s *session) allWarnings() []string {
	lines := []string{}
	trained := len(slices.DeleteFunc(slices.Clone(s.entries), func(e *entry) bool { return !e.trained() }))
	for _, f := range s.failures {
		lines = append(lines, fmt.Sprintf("%s is left out: %s", f.Name, f.Cause))
	}
	for _, w := range s.warnings {
		if len(w.models) > 0 && len(w.models) < trained {
			w.line = list(w.models) + ": " + w.line
		}
		lines = append(lines, w.line)
	}
	return lines
}

func (s *session) writeReport(ctx context.Context, r *Results, best *catalog.Model) error {
	in := s.rounds[0]
	page := report.Page{Title: s.Title, Verdict: r.Verdict, Method: s.method(), Tables: r.Tables, Task: s.task, Rows: in.parts[in.reported()],
		Part: r.Part, Threads: s.threads(), Progress: s.Train.Progress}
	for _, line := range r.Warnings { // a page is passed on, and should not tell of this machine's folders
		page.Warnings = append(page.Warnings, strings.ReplaceAll(line, s.folder.path()+string(os.PathSeparator), ""))
	}
	for i, e := range s.entries {
		if e.members != nil && slices.ContainsFunc(s.entries[:i], func(better *entry) bool { return better.members != nil }) {
			continue // ensembles are so alike that they would crowd the other models out of the plots
		}
		first := e.records[0]
		drawn := report.Entry{Name: e.name, Decision: first.Decision, Scores: first.Scores[in.reported()], History: first.History}
		if drawn.Intervals = r.Models[i].Intervals; len(s.rounds) > 1 { // those are of the mean, and the plots are of one round
			drawn.Intervals = nil
		}
		page.Entries = append(page.Entries, drawn)
	}
	if best != nil && slices.Equal(best.ScoreNames(), s.task.ScoreNames()) {
		page.Entries[0].Model = best
	}
	look, err := s.Look(ctx)
	if err != nil {
		return err
	}
	page.Data = &look
	output, err := page.Build(ctx)
	if err != nil {
		return err
	}
	return cmp.Or(s.writeFiles(output.Files), s.writeFiles(map[string][]byte{ReportFile: output.HTML}))
}

func (s *session) writeFiles(files map[string][]byte) error {
	names := slices.Sorted(maps.Keys(files))
	if err := s.folder.claim(names...); err != nil {
		return err
	}
	for _, name := range names {
		err := s.folder.write(name, func(w io.Writer) error {
			_, err := w.Write(files[name])
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}
