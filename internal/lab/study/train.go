package study

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"slices"
	"time"

	"github.com/tameez/tameez/internal/catalog"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/model/metric"
	"github.com/tameez/tameez/internal/train/loop"
	"github.com/tameez/tameez/internal/workflow"
)

// trainAll gives each entry its records. One that fails is noted, and the rest go on.
func (s *session) trainAll(ctx context.Context, pending []*entry) error {
	limited, release := s.clock.limit(ctx)
	defer release()
	for i, e := range pending {
		err := s.trainRounds(limited, pending[i:], fmt.Sprintf("[%d/%d] %s", i+1, len(pending), e.name))
		if err != nil && limited.Err() != nil {
			err = context.Cause(limited)
		}
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case err == nil:
			s.entries = append(s.entries, e)
			s.Train.Note(fmt.Sprintf("  %s %v on val; trained in %s", metric.Title(s.Metric), s.valFigure(e), brief(e.cost().TrainingSeconds)))
		case e.optional && errors.Is(err, errOutOfTime):
		default:
			s.fail(e.name, err)
		}
		s.prune(pending[i+1:], true)
	}
	return nil
}

// trainRounds does the first of the pending entries.
func (s *session) trainRounds(ctx context.Context, pending []*entry, heading string) error {
	e := pending[0]
	if e.before != nil && !slices.Contains(s.entries, e.before) {
		if s.clock.isUp() {
			return errOutOfTime
		}
		return fmt.Errorf("it goes on from %s, which is left out", e.before.name)
	}
	e.records = make([]record, len(s.rounds))
	for i, in := range s.rounds {
		key, err := s.keyIn(ctx, e, i)
		if err != nil {
			return err
		}
		line := heading
		if in.name != "" {
			line += ", " + in.name
		}
		earlier, _ := recall[record](s.folder, key)
		if e.records[i] = earlier; earlier.Done && (!earlier.outOfTime() || earlier.Budget == s.clock.budget) && (s.Keep == "best" || i > 0 || s.hasModel(e, i)) {
			s.Train.Note(line + ": done before")
		} else if s.clock.isUp() {
			return errOutOfTime
		} else {
			s.Train.Note(line)
			if err := s.train(ctx, e, i, s.clock.allow(pending, len(s.rounds)-i, len(s.rounds))); err != nil {
				return err
			}
		}
		s.warn(e.name, e.records[i].Warnings...)
	}
	return nil
}

func (s *session) keyIn(ctx context.Context, e *entry, round int) (string, error) {
	goesOnFrom := ""
	if e.before != nil {
		goesOnFrom = e.before.records[round].Stamp
	}
	return s.keyOf(ctx, e, s.rounds[round], goesOnFrom)
}

// train makes, saves and scores an entry's model for one round, in the time allowed or, with zero, in full.
func (s *session) train(ctx context.Context, e *entry, round int, allowed time.Duration) error {
	defer debug.FreeOSMemory()
	began, dir := time.Now(), s.dirOf(e, round)
	r, err := s.requestFor(ctx, e, round)
	if err != nil {
		return err
	}
	key, err := s.keyIn(ctx, e, round)
	if err := cmp.Or(err, catalog.CheckTarget(dir)); err != nil {
		return err
	}
	made := record{Allowed: allowed, Budget: s.clock.budget}
	if r.Recipe.Resumable() {
		earlier, _ := recall[record](s.folder, key)
		var resumes bool
		state := s.folder.path(stateFolder, fmt.Sprintf("%s-%s.unfinished", key, s.clock.budget))
		if r.Folder, resumes, err = loop.OpenFolderAsItIs(state); err != nil {
			return err
		}
		defer r.Folder.Close()
		if resumes && !earlier.Done && earlier.Budget == made.Budget {
			made = earlier
		}
	}
	if limit := loop.Duration(made.Allowed); limit > 0 {
		r.Recipe.Train.MaxTime = min(limit, cmp.Or(e.recipe.Train.MaxTime, limit))
	}
	r.Began, r.Embeddings, r.Warn = began, s.embeddings(&made.Training), func(line string) { made.Warnings = append(made.Warnings, line) }
	r.Pulse = s.keepingTime(key, &made)
	if err := remember(s.folder, key, made); err != nil {
		return err
	}

	in, fitting := s.rounds[round], time.Now()
	m, err := r.Fit(ctx, s.task, s.partsFor(e, in))
	if err != nil {
		return err
	}
	made.Training += time.Since(fitting)
	made.Decision, made.History = m.Decision, m.History
	if err := s.score(ctx, m, in, &made); err != nil {
		return err
	}
	if err := s.save(m, dir, in, &made); err != nil {
		return err
	}
	made.Done, made.Key, made.Threads = true, key, s.threads()
	e.records[round], e.val = made, nil
	if err := remember(s.folder, key, made); err != nil || r.Folder == nil {
		return err
	}
	r.Folder.Clear()
	return nil
}

// requestFor settles what an entry is trained by in a round.
func (s *session) requestFor(ctx context.Context, e *entry, round int) (r workflow.TrainRequest, err error) {
	r = s.Train
	r.Recipe, r.Plan.Seed, r.Note = e.recipe, s.rounds[round].seed, nil
	if e.recipe.Resumable() { // only a long run has anything to tell
		r.Note = func(line string) { s.Train.Note("  " + line) }
	}
	if r.PartOfTheRows = e.language != ""; r.PartOfTheRows {
		r.Data.Name += ", in " + e.language
	}
	if !takesUnlabelled(e.recipe) || e.before != nil {
		r.Unlabelled = nil
	}
	if e.before != nil {
		r.From, err = s.open(ctx, e.before, round)
		if err == nil {
			r.Recipe, err = r.From.NextStage(e.recipe)
		}
	}
	return r, err
}

// keepingTime notes now and then how long a network has trained, so that a kill does not make it look quick.
func (s *session) keepingTime(key string, made *record) func(model.Pulse) {
	const every = 20 * time.Second
	began, noted := time.Now(), time.Now()
	return func(p model.Pulse) {
		if s.Train.Pulse != nil {
			s.Train.Pulse(p)
		}
		if time.Since(noted) > every {
			noted = time.Now()
			_ = remember(s.folder, key, record{Allowed: made.Allowed, Budget: made.Budget, Training: made.Training + time.Since(began)}) // only a time is at stake
		}
	}
}

// score fills in a record's scores, and its speed on those rows.
func (s *session) score(ctx context.Context, m *catalog.Model, in round, made *record) error {
	const enoughToTime = 20_000
	began, rows := time.Now(), 0
	for part, set := range in.parts {
		if part == trainPart && m.Cost() != model.Negligible {
			continue
		} else if part == trainPart { // the other parts may be gone in a millisecond
			set = sample(set, enoughToTime, 0)
			began = time.Now()
		}
		scored, err := s.Train.Score(ctx, m, set, s.threads())
		if err != nil {
			return err
		}
		if rows += set.Len(); part != trainPart {
			made.Scores[part] = scored.Scores
		}
	}
	made.RowsPerSecond = float64(rows) / max(time.Since(began).Seconds(), 1e-6)
	return nil
}

// save writes a model with its figures, and notes its size and stamp.
func (s *session) save(m *catalog.Model, dir string, in round, made *record) error {
	for part := valPart; part <= in.reported(); part++ {
		m.Metrics[workflow.PartNames[part]] = catalog.Measured{Rows: in.parts[part].Len(), Summary: s.sheet(*made, in, part).Summary()}
	}
	err := m.Save(dir)
	made.Bytes, made.Stamp = sizeOf(dir), catalog.Stamp(dir)
	return err
}

// dirOf is the place of an entry's model. Only the first round's is for the user.
func (s *session) dirOf(e *entry, round int) string {
	if round > 0 {
		return s.folder.path(stateFolder, e.name+"."+s.rounds[round].name)
	}
	return s.folder.path(modelsFolder, e.name)
}

func (s *session) hasModel(e *entry, round int) bool {
	return e.records[round].Stamp != "" && e.records[round].Stamp == catalog.Stamp(s.dirOf(e, round))
}

// open loads an entry's model. One that was removed, changed or damaged is trained again.
func (s *session) open(ctx context.Context, e *entry, round int) (*catalog.Model, error) {
	if e.given != "" {
		return catalog.Open(ctx, e.given, s.options())
	}
	if s.hasModel(e, round) {
		if m, err := catalog.Open(ctx, s.dirOf(e, round), s.options()); err == nil || ctx.Err() != nil {
			return m, err
		}
	}
	s.Train.Note(e.name + " is needed, and is trained again")
	if err := s.train(ctx, e, round, e.records[round].Allowed); err != nil {
		return nil, fmt.Errorf("%s: %w", e.name, err)
	}
	return catalog.Open(ctx, s.dirOf(e, round), s.options())
}

// prune removes the models that are not to be kept, unless a pending stage or an ensemble to come needs them.
func (s *session) prune(pending []*entry, ensemblesToCome bool) {
	if ensemblesToCome && len(s.Ensembles.Methods) > 0 {
		return
	}
	best := s.best()
	for _, e := range s.entries {
		for round := range s.rounds {
			wanted := round == 0 && (s.Keep == "all" || e == best || e.records[0].Offered) || slices.ContainsFunc(pending, func(next *entry) bool { return next.before == e })
			if dir := s.dirOf(e, round); !wanted && e.trained() && s.hasModel(e, round) && catalog.CheckTarget(dir) == nil {
				os.RemoveAll(dir)
			}
		}
	}
}
