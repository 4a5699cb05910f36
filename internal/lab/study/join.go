package study

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/tameez/tameez/internal/catalog"
	"github.com/tameez/tameez/internal/classifier/ensemble"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/model/metric"
)

// joinAll adds the study's ensembles, and saves the one that does best on val. They learn from scores
// that are already known, so they take little time and are made afresh on every run.
func (s *session) joinAll(ctx context.Context) error {
	if len(s.Ensembles.Methods) == 0 {
		return nil
	}
	joins, err := s.chooseJoins(ctx)
	models := map[*entry]*catalog.Model{}
	for round := len(s.rounds) - 1; err == nil && round >= 0; round-- { // so that the first round's models remain
		clear(models)
		for i := 0; err == nil && i < len(joins); i++ {
			models[joins[i]], err = s.join(ctx, joins[i], round, models)
		}
	}
	if err == nil {
		best := slices.MinFunc(joins, s.byVal)
		err = s.save(models[best], s.dirOf(best, 0), s.rounds[0], &best.records[0])
	}
	if ctx.Err() != nil {
		return ctx.Err()
	} else if err != nil {
		s.fail(joinOthers, err)
		return nil
	}
	for _, e := range joins {
		s.entries = append(s.entries, e)
		s.Train.Note(fmt.Sprintf("%s: %s %v on val", e.name, metric.Title(s.Metric), s.valFigure(e)))
	}
	return nil
}

// chooseJoins lists, for each method, the ensemble of all the models and that of the best combination.
func (s *session) chooseJoins(ctx context.Context) (joins []*entry, err error) {
	able := slices.DeleteFunc(slices.Clone(s.entries), func(e *entry) bool { return e.barred != "" || !e.trained() && e.given == "" })
	if len(able) < 2 {
		return nil, errors.New("it needs two models or more to join")
	} else if rows := s.rounds[0].parts[valPart].Len(); rows < catalog.FewestToJoinOn {
		return nil, fmt.Errorf("it needs %d val rows or more to learn from, and has %d", catalog.FewestToJoinOn, rows)
	}
	slices.SortStableFunc(able, s.byVal)
	able = able[:min(len(able), ensemble.MostMembers)]
	add := func(method ensemble.Method, chooseAmong int, name ...string) error {
		e := &entry{run: &run{}, records: make([]record, len(s.rounds))}
		for round, in := range s.rounds {
			all := combining{s, method, chooseAmong, opinionsOf(able, round, valPart), in.parts[valPart].Examples}
			chosen, _, err := all.fit(ctx)
			if err != nil || round == 0 && chooseAmong > 0 && len(chosen) == len(able) { // which is there already
				return err
			}
			e.members = append(e.members, model.Pick(able, chosen))
			if e.records[round].fair, err = s.crossFit(in, func(fitOn, asked []int) (ensemble.Opinion, error) { return all.answer(ctx, fitOn, asked) }); err != nil {
				return err
			}
		}
		e.name = s.names.take(joinName(append([]string{joinOthers}, name...)...))
		e.recipe, err = catalog.ResolveRecipe(joinOthers, []string{"ensemble.method=" + string(method), "train.threshold_goal=" + string(s.goal())})
		joins = append(joins, e)
		return err
	}
	for _, method := range s.Ensembles.Methods {
		name := string(method)
		if len(s.Ensembles.Methods) == 1 && method == ensemble.Stack {
			name = ""
		}
		err := add(method, 0, name)
		if err == nil && s.Ensembles.ChooseAmong > 1 && len(able) > 2 {
			err = add(method, s.Ensembles.ChooseAmong, name, "chosen")
		}
		if err != nil {
			return nil, err
		}
	}
	return joins, nil
}

func opinionsOf(members []*entry, round, part int) (opinions []ensemble.Opinion) {
	for _, e := range members {
		opinions = append(opinions, ensemble.Opinion{Scores: e.records[round].Scores[part], Decision: e.records[round].Decision})
	}
	return opinions
}

// join makes an ensemble for one round, and fills in its record. Its costs are those of its members together.
func (s *session) join(ctx context.Context, e *entry, round int, loaded map[*entry]*catalog.Model) (_ *catalog.Model, err error) {
	r, in, made := s.Train, s.rounds[round], &e.records[round]
	r.Recipe, r.Plan.Seed, r.Note, r.Warn = e.recipe, in.seed, nil, nil
	secondsARow := 0.0
	for _, from := range e.members[round] {
		if loaded[from] == nil {
			if loaded[from], err = s.open(ctx, from, round); err != nil {
				return nil, err
			}
		}
		member, err := catalog.NewMember(from.name, loaded[from], s.task)
		if err != nil {
			return nil, err
		}
		own := from.records[round]
		member.TrainedHere, member.ValScores = true, own.Scores[valPart]
		r.Members = append(r.Members, member)
		made.Training, made.Bytes, secondsARow = made.Training+own.Training, made.Bytes+own.Bytes, secondsARow+1/own.RowsPerSecond
	}
	began := time.Now()
	m, err := r.Fit(ctx, s.task, in.parts)
	if err != nil {
		return nil, err
	}
	made.Training, made.RowsPerSecond, made.Decision = made.Training+time.Since(began), 1/secondsARow, m.Decision
	for part := valPart; part <= in.reported(); part++ {
		made.Scores[part] = m.ScoreByOpinions(in.parts[part].Comments, opinionsOf(e.members[round], round, part))
	}
	e.changes = m.Shares()
	return m, nil
}
