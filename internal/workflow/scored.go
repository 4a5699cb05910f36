package workflow

import (
	"context"

	"github.com/tameez/tameez/internal/catalog"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/model/dataset"
	"github.com/tameez/tameez/internal/model/metric"
)

// Scored is labelled rows with a model's scores.
type Scored struct {
	Model  *catalog.Model
	Set    dataset.Set
	Scores model.Matrix
}

// Score runs a model over labelled rows.
func (v Voice) Score(ctx context.Context, m *catalog.Model, set dataset.Set, threads int) (Scored, error) {
	job := v.job()
	job.Threads = threads
	scores, err := m.ScoreInSteps(ctx, job, "scoring", set.Comments)
	return Scored{m, set, scores}, placed(err, set.Rows[scores.Rows():])
}

func (s Scored) subset(rows []int) Scored {
	return Scored{s.Model, s.Set.Select(rows), s.Scores.Select(rows)}
}

// unseen leaves out the rows that the model was trained on.
func (s Scored) unseen(threads int) Scored {
	fresh, _ := s.Model.Seen.Lacks(s.Set.Comments, threads)
	return s.subset(fresh)
}

func (s Scored) sheet(prevalence float64) *metric.Sheet {
	return metric.NewSheet(s.Model.Task, s.Model.Decision, s.Scores, s.Set.Targets, prevalence)
}

func (s Scored) measure(prevalence float64) catalog.Measured {
	return catalog.Measured{Rows: s.Set.Len(), Summary: s.sheet(prevalence).Summary()}
}
