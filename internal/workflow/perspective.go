package workflow

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sort"
	"strings"

	"github.com/tameez/tameez/internal/catalog"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/model/dataset"
	"github.com/tameez/tameez/internal/model/metric"
)

const (
	// A scale keeps the flag rate of each threshold that is a whole number of scaleSteps.
	scaleSteps = 100
	// Below enoughToFit rows the rates of high thresholds are known only roughly.
	fewestToFit, enoughToFit = 100, 2000
)

// OldAttribute asks for one attribute of Perspective to be fitted. With no label it takes the usual one.
type OldAttribute struct{ Name, Label string }

// PerspectiveRequest is comments with the scores that Perspective gave them.
type PerspectiveRequest struct {
	Attributes []OldAttribute
	// Data has a label column of old scores for each attribute.
	Data    dataset.Table
	Threads int
	Voice
}

// Carried is what one of a client's thresholds does on the user's rows, before the move and after.
type Carried struct {
	Attribute string        `json:"attribute"`
	Label     string        `json:"label"`
	Threshold float64       `json:"threshold"`
	Before    metric.Figure `json:"flagged_before"`
	After     metric.Figure `json:"flagged_after"`
	// Kept is the share of the old flags that are flags still.
	Kept metric.Figure `json:"kept"`
}

// FitPerspective returns a copy of m with a scale for each attribute, on which
// every threshold flags the same share of the rows as it did with the old scores.
func FitPerspective(ctx context.Context, m *catalog.Model, r PerspectiveRequest) (*catalog.Model, []Carried, error) {
	signals, err := r.signals(m)
	if err != nil {
		return nil, nil, err
	}
	set, err := r.usable(m)
	if err != nil {
		return nil, nil, err
	}
	s, err := r.Score(ctx, m, set, r.Threads)
	if err != nil {
		return nil, nil, err
	}
	if s = s.unseen(r.Threads); s.Set.Len() < set.Len() {
		r.warn(dataset.Count(set.Len()-s.Set.Len(), "row") + " set aside: the model was trained on them")
	}
	changed := *m
	changed.Perspective, changed.Changes = map[string]catalog.OldScale{}, slices.Clone(m.Changes)
	maps.Copy(changed.Perspective, m.Perspective)
	var carried []Carried
	for column, attribute := range r.Attributes {
		var old, ours []float64
		for row := range s.Set.Len() {
			if score := s.Set.Targets.At(row, column); model.Known(score) {
				old, ours = append(old, score), append(ours, signals[column].Of(s.Scores.Row(row)))
			}
		}
		rows := dataset.Count(len(old), "row")
		switch {
		case len(old) < fewestToFit:
			return nil, nil, fmt.Errorf("%s has only %s to fit %s on: give %d at least, and better %s",
				r.Data.Name, rows, attribute.Name, fewestToFit, dataset.Thousands(enoughToFit))
		case slices.Min(old) == slices.Max(old):
			return nil, nil, fmt.Errorf("%s: every score in column %q is %v, so there is nothing to fit to: name the column of the old scores", r.Data.Name, r.Data.LabelColumns[column], old[0])
		case len(old) < enoughToFit:
			r.warn(fmt.Sprintf("%s are few to place the high thresholds of %s; %s or more would do", rows, attribute.Name, dataset.Thousands(enoughToFit)))
		}
		if blank := s.Set.Len() - len(old); blank > 0 {
			r.warn(fmt.Sprintf("%s set aside for %s: no old score", dataset.Count(blank, "row"), attribute.Name))
		}
		scale := catalog.OldScale{Score: signals[column].Name, Cuts: matchRates(old, ours)}
		changed.Perspective[attribute.Name] = scale
		changed.Changes = append(changed.Changes, fmt.Sprintf("%s fitted to Perspective's scores on %s", attribute.Name, rows))
		carried = append(carried, carry(attribute.Name, scale, old, ours)...)
	}
	return &changed, carried, nil
}

func (r PerspectiveRequest) signals(m *catalog.Model) (chosen []*Signal, err error) {
	all := SignalsOf(m)
	for _, attribute := range r.Attributes {
		signal := all.ForAttribute(attribute.Name)
		if attribute.Label != "" {
			signal = all.Find(attribute.Label)
		}
		if signal == nil {
			return nil, fmt.Errorf("the model has no such score for %s: give --perspective %[1]s:LABEL=COLUMN, with one of %s", attribute.Name, all.Names())
		}
		chosen = append(chosen, signal)
	}
	return chosen, nil
}

// usable gives the rows that the server would answer, with their old scores as targets.
func (r PerspectiveRequest) usable(m *catalog.Model) (dataset.Set, error) {
	set := dataset.Set{Examples: model.Examples{Targets: model.Matrix{Columns: len(r.Attributes)}}}
	for i := range r.Data.Rows {
		row := &r.Data.Rows[i]
		if warning := m.Warn(&row.Comment); warning == catalog.Empty || warning == catalog.UnknownScript {
			continue
		}
		for column, cell := range row.Labels {
			cell = strings.TrimSpace(cell)
			score, ok := dataset.Number(cell)
			if dataset.Missing(cell) {
				score = model.Unknown
			} else if !ok || score < 0 || score > 1 {
				return set, fmt.Errorf("%s: column %q holds something that is not a score from 0 to 1: correct it, or leave it blank", row.Place(), r.Data.LabelColumns[column])
			}
			set.Targets.Data = append(set.Targets.Data, score)
		}
		set.Rows, set.Comments = append(set.Rows, row), append(set.Comments, row.Comment)
	}
	if aside := len(r.Data.Rows) - set.Len(); aside > 0 {
		r.warn(dataset.Count(aside, "row") + " set aside: no text, or a script that the model never learnt")
	}
	return set, nil
}

// matchRates finds, for each step of the old scale, the score of ours that as many rows reach.
func matchRates(old, ours []float64) []float64 {
	old, ours = slices.Sorted(slices.Values(old)), slices.Sorted(slices.Values(ours))
	// below is how many rows stay under each step. Rows that we score alike all go the nearer way.
	below := make([]int, scaleSteps)
	for step := range below {
		n := sort.SearchFloat64s(old, float64(step)/scaleSteps)
		if below[step] = n; n < len(ours) {
			first, end := sort.SearchFloat64s(ours, ours[n]), sort.Search(len(ours), func(i int) bool { return ours[i] > ours[n] })
			if below[step] = first; end-n < n-first {
				below[step] = end
			}
		}
	}
	// The steps that fall between the same two rows share that gap evenly.
	edges, cuts := slices.Concat([]float64{0}, ours, []float64{1}), []float64{0}
	for steps := below[1:]; len(steps) > 0; {
		n, sharers := steps[0], sort.SearchInts(steps, steps[0]+1)
		for i := range sharers {
			cuts = append(cuts, min(edges[n]+(edges[n+1]-edges[n])*float64(i+1)/float64(sharers+1), edges[n+1]))
		}
		steps = steps[sharers:]
	}
	return append(cuts, 1)
}

func carry(attribute string, scale catalog.OldScale, old, ours []float64) (carried []Carried) {
	for _, threshold := range []float64{0.5, 0.6, 0.7, 0.8, 0.9} {
		var before, after, both metric.Figure
		for row := range old {
			was, is := old[row] >= threshold, scale.Apply(ours[row]) >= threshold
			if was {
				before++
			}
			if is {
				after++
			}
			if was && is {
				both++
			}
		}
		rows := metric.Figure(len(old))
		carried = append(carried, Carried{attribute, scale.Score, threshold, before / rows, after / rows, both / before})
	}
	return carried
}
