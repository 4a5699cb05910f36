package study

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/tameez/tameez/internal/catalog"
	"github.com/tameez/tameez/internal/lab/inspect"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/model/dataset"
	"github.com/tameez/tameez/internal/model/metric"
	"github.com/tameez/tameez/internal/workflow"
)

// Request is a study as a user asks for it.
type Request struct {
	*Plan
	// Train has the rows, how to split them, and the voice, whose Note and Warn must be set. Its recipe is not used.
	Train workflow.TrainRequest
	// Seeds repeats each run on one split, and Folds on several. At most one of them is above 1.
	Seeds, Folds int
	// TrainRows, if not zero, is the size of a sample of the training rows to learn from.
	TrainRows int
	// Models names trained models to compare as they are, and Outside holds the scores of other tools.
	Models  []string
	Outside []Outside
	// Title heads the report, and Look describes the data set for it.
	Title string
	Look  func(context.Context) (inspect.Report, error)
	Out   string
}

// session is one call of Run.
type session struct {
	Request
	task      model.Task
	rounds    []round
	languages languages
	// shownLanguages are those that get figures of their own.
	shownLanguages []string
	// soft says that the labels are shares, or several at once.
	soft   bool
	folder *folder
	clock  clock
	names  names

	entries  []*entry
	failures []Failure
	// warnings lists, for each one, the models that gave it.
	warnings []warning
}

// entry is a model, or another tool, with its answers.
type entry struct {
	*run
	// records has one for each round.
	records []record
	// val is its mean figures there, once they are known.
	val *metric.Summary
	// inputs is what the recipe reads besides its rows, once that is known.
	inputs *string
	// before is the entry of the stage that it goes on from.
	before *entry

	// given is the name by which a model that was trained elsewhere is opened.
	given string
	// members has, for an ensemble of other entries, those of each round.
	members [][]*entry
	// barred says why it cannot be chosen, if it cannot.
	barred string
}

// trained reports whether the study made the model from a recipe.
func (e *entry) trained() bool { return e.recipe.Encoder != "" && e.members == nil }

// FeatureColumns names those that any of the recipes or the given models reads.
func (r Request) FeatureColumns() (columns []string, err error) {
	for _, one := range r.runs {
		columns = append(columns, one.recipe.FeatureColumns()...)
	}
	for _, name := range r.Models {
		more, err := catalog.FeatureColumnsOf(name)
		if columns = append(columns, more...); err != nil {
			return nil, err
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(columns))), nil
}

// Run does whatever of a study is not yet done in r.Out, and writes the results there.
func Run(ctx context.Context, r Request) (*Results, error) {
	s := &session{Request: r, names: names{}, clock: clock{began: r.Train.Began, budget: time.Duration(r.MaxTime)}}
	pending, err := s.prepare(ctx)
	if err != nil {
		return nil, err
	}
	given, err := s.admitOutsiders(ctx)
	if err != nil {
		return nil, err
	}
	if s.folder, err = openFolder(r.Out); err != nil {
		return nil, err
	}
	defer s.folder.close()
	for i, member := range given {
		if err := s.scoreGiven(ctx, s.Models[i], member); err != nil {
			return nil, fmt.Errorf("%s: %w", s.Models[i], err)
		}
	}
	if err := s.trainAll(ctx, pending); err != nil {
		return nil, err
	}
	if err := s.joinAll(ctx); err != nil {
		return nil, err
	}
	if len(s.entries) == 0 {
		return nil, fmt.Errorf("no model could be trained; the first, %s: %s", s.failures[0].Name, s.failures[0].Cause)
	}
	return s.conclude(ctx)
}

// prepare splits the rows, and lists the models to train.
func (s *session) prepare(ctx context.Context) (pending []*entry, err error) {
	if len(s.runs)+len(s.Models)+len(s.Outside) == 0 {
		return nil, errors.New("there is nothing to compare: give --recipes, --model or --scores")
	}
	if s.task, s.rounds, err = s.divide(); err != nil {
		return nil, err
	}
	parts := s.rounds[0].parts[:]
	if s.soft = hasSoftLabels(s.task, s.rounds[0].parts); len(s.Stages) == 0 && s.Folds == 0 {
		parts = parts[valPart:] // identifying the training rows' would be slow, and of no use
	}
	for i := 1; i < s.Folds && s.TrainRows > 0; i++ { // the first fold's sample lacks some of their rows
		parts = append(slices.Clip(parts), s.rounds[i].parts[testPart])
	}
	if s.languages, err = findLanguages(ctx, dataset.Join(parts...), s.threads()); err != nil {
		return nil, err
	}
	runs, err := s.throughStages(s.runs, s.languages.commonest(s.rounds[0].parts[trainPart], enoughOfALanguage))
	if err != nil {
		return nil, err
	}
	of := map[*run]*entry{}
	for _, r := range runs {
		named := *r
		named.name = s.names.take(r.name)
		of[r] = &entry{run: &named, before: of[r.after]}
		pending = append(pending, of[r])
	}
	for _, line := range append(s.notes, s.describeRows()) {
		s.Train.Note(line)
	}
	return pending, nil
}

func (s *session) threads() int { return s.Train.Plan.Threads }

func (s *session) options() catalog.Options {
	return catalog.Options{Threads: s.threads(), Progress: s.Train.Download}
}

// Failure is a model that is missing from the results.
type Failure struct {
	Name  string `json:"name"`
	Cause string `json:"cause"`
	// OutOfTime says that nothing went wrong but that the budget was spent.
	OutOfTime bool `json:"out_of_time,omitempty"`
}

func (s *session) fail(name string, cause error) {
	s.failures = append(s.failures, Failure{name, cause.Error(), errors.Is(cause, errOutOfTime)})
	s.Train.Warn(fmt.Sprintf("%s is left out: %v", name, cause))
}

type warning struct {
	line   string
	models []string
}

// warn says a thing once, however many models give cause for it. name is empty for the study itself.
func (s *session) warn(name string, lines ...string) {
	for _, line := range lines {
		at := slices.IndexFunc(s.warnings, func(w warning) bool { return w.line == line })
		if at < 0 {
			at, s.warnings = len(s.warnings), append(s.warnings, warning{line: line})
			s.Train.Warn(line)
		}
		if w := &s.warnings[at]; name != "" && !slices.Contains(w.models, name) {
			w.models = append(w.models, name)
		}
	}
}
