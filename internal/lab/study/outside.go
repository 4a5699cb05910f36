package study

import (
	"context"
	"fmt"
	"slices"

	"github.com/tameez/tameez/internal/catalog"
	"github.com/tameez/tameez/internal/classifier/ensemble"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/model/dataset"
	"github.com/tameez/tameez/internal/train"
	"github.com/tameez/tameez/internal/workflow"
)

// Outside is a file of scores that another tool made.
type Outside struct{ Name, Path, Encoding string }

// admitOutsiders comes first, so that a file that will not do is refused before any training.
func (s *session) admitOutsiders(ctx context.Context) (given []catalog.Member, err error) {
	for _, o := range s.Outside {
		e, err := s.readScores(o)
		if err != nil {
			return nil, err
		}
		s.entries = append(s.entries, e)
	}
	for _, name := range s.Models {
		member, err := s.Train.OpenMember(ctx, name, s.task)
		if err != nil {
			return nil, err
		} else if member.ContextColumn != "" && s.Train.Data.ContextColumn == "" {
			return nil, fmt.Errorf("%s reads each comment with its context, and these rows have none: give --context-column", name)
		}
		given = append(given, member)
	}
	return given, nil
}

// scoreGiven measures a model that was trained elsewhere, with the thresholds that it has.
func (s *session) scoreGiven(ctx context.Context, name string, member catalog.Member) error {
	e, hash := &entry{run: &run{name: s.names.take(joinName(member.Name))}, given: name}, member.Hash()
	s.Train.Note(e.name + ": taken as it is")
	for _, in := range s.rounds {
		key := checksum([]byte(hash + in.digest))
		made, found := recall[record](s.folder, key)
		if !found {
			if err := s.score(ctx, member.Model, in, &made); err != nil {
				return err
			} else if err := remember(s.folder, key, made); err != nil {
				return err
			}
		}
		for part := valPart; part <= in.reported(); part++ {
			o := member.Opinion(made.Scores[part])
			made.Scores[part], made.Decision = o.Scores, o.Decision
		}
		made.History, made.Bytes = member.History, sizeOf(name)
		e.records = append(e.records, made)
		s.checkLeak(e, member, in)
	}
	s.entries = append(s.entries, e)
	return nil
}

// checkLeak bars a model that was trained on rows which the study holds out. A repeat of one of the study's own training rows is no edge.
func (s *session) checkLeak(e *entry, member catalog.Member, in round) {
	const harmless = 0.005
	held := slices.Concat(in.parts[valPart].Comments, in.parts[testPart].Comments)
	_, fresh := dataset.NewSeen(dataset.Fingerprints(in.parts[trainPart].Comments, s.threads())).Lacks(held, s.threads())
	leaked := len(slices.DeleteFunc(fresh, func(fingerprint uint64) bool { return !member.Seen.Has(fingerprint) }))
	if e.barred == "" && float64(leaked) > harmless*float64(len(held)) {
		e.barred = "trained on held-out rows"
		s.warn("", fmt.Sprintf("%s was trained on %s of the %s that are held out, so its figures flatter it, and it is neither chosen nor joined with others",
			e.name, dataset.Thousands(leaked), dataset.Count(len(held), "row")))
	}
}

// readScores gives another tool's scores thresholds from val, as every model has them. Without scores for val it cannot be chosen.
func (s *session) readScores(o Outside) (*entry, error) {
	sheet, err := readSheet(o, s.task)
	if err != nil {
		return nil, err
	}
	e := &entry{run: &run{name: s.names.take(joinName(o.Name))}}
	for _, in := range s.rounds {
		made, part := record{Decision: model.Decision{Thresholds: slices.Repeat([]float64{0.5}, len(s.task.Outputs()))}}, in.reported()
		if made.Scores[part], err = sheet.lookUp(in.parts[part], workflow.PartNames[part]); err != nil {
			return nil, err
		}
		if made.Scores[valPart], err = sheet.lookUp(in.parts[valPart], workflow.PartNames[valPart]); err == nil {
			s.chooseThresholds(&made, in)
		} else if made.Scores[valPart] = (model.Matrix{}); e.barred == "" {
			e.barred = "no scores for val"
			s.warn("", fmt.Sprintf("%s is measured at a threshold of 0.5 and cannot be chosen, as %v", e.name, err))
		}
		e.records = append(e.records, made)
	}
	return e, nil
}

func (s *session) chooseThresholds(made *record, in round) {
	val, scores := in.parts[valPart].Examples, made.Scores[valPart]
	made.fair, _ = s.crossFit(in, func(fitOn, asked []int) (ensemble.Opinion, error) { // which cannot fail
		return ensemble.Opinion{Scores: scores.Select(asked), Decision: train.Redecide(s.task, s.goal(), made.Decision, scores.Select(fitOn), val.Select(fitOn))}, nil
	})
	made.Decision = train.Redecide(s.task, s.goal(), made.Decision, scores, val)
}
