package study

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"

	"github.com/tameez/tameez/internal/lab/report"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/model/dataset"
	"github.com/tameez/tameez/internal/model/metric"
)

// Results is the outcome of a study.
type Results struct {
	Study string `json:"study"`
	// Metric is the figure on val that Best was chosen by, and Part the rows that it is reported on.
	Metric string `json:"metric"`
	Part   string `json:"part"`
	Best   string `json:"best"`
	// Models has the best first, and the rest by their figure on val.
	Models   []Standing `json:"models"`
	LeftOut  []Failure  `json:"left_out"`
	Verdict  []string   `json:"verdict"`
	Warnings []string   `json:"warnings"`
	// Tables sets all of that out for a reader.
	Tables []report.Table `json:"-"`
}

// Standing is how one model did. With several seeds or folds, each figure is their mean.
type Standing struct {
	Name string `json:"name"`
	// Folder is where the model is, if it is kept.
	Folder string `json:"folder,omitempty"`
	// Settings lists what tells it from the other variants of its recipe or, of an ensemble, its members.
	Settings []string `json:"settings,omitempty"`
	// Val is nil for another tool that gave no scores for it.
	Val *metric.Summary `json:"val"`
	metric.Summary
	Intervals map[string]metric.Interval `json:"intervals"`
	// Repeats has the study's metric for each seed or fold, if there are several.
	Repeats    []metric.Figure           `json:"repeats,omitempty"`
	ByLanguage map[string]metric.Summary `json:"by_language,omitempty"`

	// Against is the paired test of the study's metric against the best's, and is nil for the best.
	Against *metric.Difference `json:"against_best,omitempty"`
	Rank    Rank               `json:"rank"`
	// Barred says why it could not have been chosen, if it could not.
	Barred string `json:"barred,omitempty"`
	Cost
	OutOfTime bool `json:"out_of_time,omitempty"`
}

// Rank is what the paired test makes of a model.
type Rank string

// The ranks. A model can be Ahead on the reported rows, and yet not have been chosen on val.
const (
	Best   Rank = "best"
	Tie    Rank = "tie"
	Behind Rank = "behind"
	Ahead  Rank = "ahead"
)

// Cost is what a model takes. A figure that is not known is zero.
type Cost struct {
	TrainingSeconds float64 `json:"training_seconds,omitempty"`
	RowsPerSecond   float64 `json:"rows_per_second,omitempty"`
	Bytes           int64   `json:"bytes,omitempty"`
}

// cost counts the training of the stages that an entry went on from too.
func (e *entry) cost() Cost {
	c := Cost{Bytes: e.records[0].Bytes}
	for _, r := range e.records {
		c.TrainingSeconds += r.Training.Seconds() / float64(len(e.records))
		c.RowsPerSecond += r.RowsPerSecond / float64(len(e.records))
	}
	if e.before != nil {
		c.TrainingSeconds += e.before.cost().TrainingSeconds
	}
	if slices.ContainsFunc(slices.Concat(e.members...), func(m *entry) bool { return m.given != "" }) {
		c.TrainingSeconds = 0
	}
	return c
}

func (s *session) sheet(r record, in round, part int) *metric.Sheet {
	return metric.NewSheet(s.task, r.Decision, r.Scores[part], in.parts[part].Targets, 0)
}

// val is nil for an entry that lacks scores for it.
func (s *session) val(e *entry) *metric.Summary {
	if e.val == nil && !slices.ContainsFunc(e.records, func(r record) bool { return r.Scores[valPart].Rows() == 0 }) {
		var byRound []metric.Summary
		for i, in := range s.rounds {
			if r := e.records[i]; r.fair != nil {
				byRound = append(byRound, *r.fair)
			} else {
				byRound = append(byRound, s.sheet(r, in, valPart).Summary())
			}
		}
		e.val = new(metric.MeanOf(byRound))
	}
	return e.val
}

func (s *session) valFigure(e *entry) metric.Figure {
	if s.val(e) == nil {
		return metric.Undefined
	}
	return e.val.Of(s.Metric)
}

// byVal puts the better on val first, of equals one that the study trained, and those that cannot be chosen last. Nothing here looks at test.
func (s *session) byVal(a, b *entry) int {
	return cmp.Or(first(a.barred == "", b.barred == ""), cmp.Compare(s.valFigure(b), s.valFigure(a)), first(a.trained(), b.trained()))
}

// first orders true before false.
func first(a, b bool) int {
	if a == b {
		return 0
	} else if a {
		return -1
	}
	return 1
}

// best is nil while there are no entries. Of equals, it is the one that came first.
func (s *session) best() *entry {
	if len(s.entries) == 0 {
		return nil
	}
	return slices.MinFunc(s.entries, s.byVal)
}

// significant is the chance below which a difference is not called a tie.
const significant = 0.05

// rank measures the entries, which have the best first, and tests each against that one.
func (s *session) rank(ctx context.Context) ([]Standing, error) {
	standings := make([]Standing, len(s.entries))
	var ofBest metric.Draws
	var tests []*metric.Difference
	for i := range s.entries {
		model.Job{Progress: s.Train.Progress}.Report("measuring", i, len(s.entries))
		draws, err := s.measure(ctx, i, &standings[i])
		if err != nil {
			return nil, err
		}
		if i == 0 {
			ofBest, standings[i].Rank = draws, Best
			continue
		}
		standings[i].Against = new(metric.Paired(draws, ofBest, s.Metric, standings[i].Of(s.Metric)-standings[0].Of(s.Metric), s.disagreements(s.entries[i])))
		tests = append(tests, standings[i].Against)
	}
	metric.Holm(tests)
	for i, test := range tests {
		switch st := &standings[i+1]; {
		case !(test.P < significant):
			st.Rank = Tie
		case test.Value > 0:
			st.Rank = Ahead
		default:
			st.Rank = Behind
		}
	}
	return standings, nil
}

// disagreements counts the rows that an entry and the best answer differently, in all rounds.
func (s *session) disagreements(e *entry) (rows int) {
	for i, in := range s.rounds {
		rows += s.sheet(e.records[i], in, in.reported()).Disagreements(s.sheet(s.entries[0].records[i], in, in.reported()))
	}
	return rows
}

// measure fills in all of an entry's standing that needs no other.
func (s *session) measure(ctx context.Context, place int, st *Standing) (metric.Draws, error) {
	e := s.entries[place]
	*st = Standing{Name: e.name, Folder: e.given, Settings: e.changes, Val: s.val(e), Barred: e.barred, Cost: e.cost(),
		ByLanguage: s.byLanguage(e), OutOfTime: slices.ContainsFunc(e.records, record.outOfTime)}
	if s.hasModel(e, 0) {
		st.Folder = s.dirOf(e, 0)
	}
	var summaries []metric.Summary
	var repeats []metric.Draws
	for i, in := range s.rounds {
		sheet, stream := s.sheet(e.records[i], in, in.reported()), 0
		if s.Folds > 1 { // seeds share their rows, and so must share the resamples
			stream = i
		}
		sheet.Groups = in.bundles
		draws, err := sheet.Draw(ctx, uint64(stream), s.threads())
		if err != nil {
			return nil, err
		}
		if summaries, repeats = append(summaries, sheet.Summary()), append(repeats, draws); len(s.rounds) > 1 {
			st.Repeats = append(st.Repeats, summaries[i].Of(s.Metric))
		}
	}
	var luck *rand.Rand
	if s.Seeds > 1 {
		luck = rand.New(rand.NewPCG(uint64(place), 0x5eed5))
	}
	draws := metric.Pool(repeats, luck)
	st.Summary, st.Intervals = metric.MeanOf(summaries), draws.Intervals()
	return draws, nil
}

// reportedLanguages lists those that have rows enough for a figure, if there are two or more.
func (s *session) reportedLanguages() []string {
	const fewestRows, most = 20, 8
	var parts []dataset.Set
	for i, in := range s.rounds {
		if i == 0 || s.Folds > 1 {
			parts = append(parts, in.parts[in.reported()])
		}
	}
	found := s.languages.commonest(dataset.Join(parts...), fewestRows)
	if len(found) < 2 {
		return nil
	}
	return found[:min(len(found), max(most, s.Languages))]
}

func (s *session) byLanguage(e *entry) map[string]metric.Summary {
	figures := map[string]metric.Summary{}
	for _, language := range s.shownLanguages {
		var byRound []metric.Summary
		for i, in := range s.rounds {
			r, part := e.records[i], in.reported()
			if rows := s.languages.rows(in.parts[part], language); rows != nil {
				byRound = append(byRound, metric.NewSheet(s.task, r.Decision, r.Scores[part].Select(rows), in.parts[part].Targets.Select(rows), 0).Summary())
			}
		}
		figures[language] = metric.MeanOf(byRound)
	}
	return figures
}
