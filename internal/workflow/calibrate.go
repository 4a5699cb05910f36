package workflow

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/tameez/tameez/internal/catalog"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/model/dataset"
	"github.com/tameez/tameez/internal/model/metric"
	"github.com/tameez/tameez/internal/train"
)

// CalibrateRequest asks for thresholds that meet one goal on a user's rows. With no goal
// they are chosen as in training or, given only a prevalence, moved with the scores.
type CalibrateRequest struct {
	EvalRequest
	MaxFalseAlarms, MinPrecision float64
}

// Setting is one threshold that was set, and what it does on the user's rows.
type Setting struct {
	Threshold
	FalseAlarmInterval metric.Interval `json:"false_alarms_interval"`
	RecallInterval     metric.Interval `json:"recall_interval"`
}

// A false-alarm rate is known to within a factor of two or so once the rows allow this many.
const enoughFalseAlarms = 10

// scoreResolution is the step in which scores are printed.
const scoreResolution = 1e-6

// Calibrate returns a copy of m with new thresholds.
func Calibrate(ctx context.Context, m *catalog.Model, r CalibrateRequest) (*catalog.Model, []Setting, error) {
	hasGoal := r.MaxFalseAlarms != 0 || r.MinPrecision != 0
	if hasGoal && m.Alarms() == nil {
		return nil, nil, model.ErrNoAlarm
	}
	all, err := r.score(ctx, m)
	if err != nil {
		return nil, nil, err
	}
	s := all.unseen(r.Threads)
	if s.Set.Len() == 0 {
		return nil, nil, fmt.Errorf("the model was trained on every row of %s, so they say nothing of new comments: give other rows", r.Data.Name)
	} else if seen := all.Set.Len() - s.Set.Len(); seen > 0 {
		r.warn(dataset.Count(seen, "row") + " set aside: the model was trained on them")
	}

	changed := *s.Model
	if r.Prevalence != 0 && m.Perspective != nil {
		r.warn("the scores move, so the copy loses its fit to Perspective's: fit it again with --perspective")
	}
	if m.Pretrained() { // its thresholds hold only for comments that are read in the same way
		changed.ContextColumn = r.Data.ContextColumn
	}
	if !hasGoal && r.Prevalence == 0 {
		if changed.Decision, err = r.rechoose(s); err != nil {
			return nil, nil, err
		}
	}
	settings := []Setting{}
	for _, alarm := range m.Alarms() {
		cuts := s.cuts(alarm)
		if len(cuts) == 1 {
			r.warn(fmt.Sprintf("no row says anything about %q, so its threshold stays", alarm.Name))
			continue
		}
		if hasGoal {
			threshold, err := r.meetGoal(alarm.Name, cuts)
			if err != nil {
				return nil, nil, fmt.Errorf("%s: %w", r.Data.Name, err)
			}
			changed.Decision = changed.With(alarm, threshold)
		}
		if threshold := changed.Threshold(alarm); threshold > 0 {
			rows := cutAt(cuts, threshold)
			settings = append(settings, newSetting(newThreshold(alarm.Name, threshold, rows.At(r.Prevalence)), rows))
		}
	}
	if s.Model = &changed; m.Kind == model.ManyClasses && changed.AnyHarm == 0 {
		settings = s.raceSettings(r.Prevalence)
	}
	changed.Changes = append(slices.Clone(m.Changes), r.describe(s.Set.Len()))
	return &changed, settings, nil
}

func newSetting(t Threshold, rows metric.Counts) Setting {
	return Setting{t, metric.Wilson(rows.FalsePositives, rows.Negatives()), metric.Wilson(rows.TruePositives, rows.Positives())}
}

// raceSettings tells how each of many classes fares against the others.
func (s Scored) raceSettings(prevalence float64) (settings []Setting) {
	plain, restated := s.sheet(0), s.sheet(prevalence)
	for class, name := range s.Model.Labels {
		settings = append(settings, newSetting(newThreshold(name, s.Model.Thresholds[class], restated.Counts(class)), plain.Counts(class)))
	}
	return settings
}

// rechoose picks thresholds for macro F1. The scores may be off on these rows, so only labels count.
func (r CalibrateRequest) rechoose(s Scored) (model.Decision, error) {
	const enoughOfALabel = 30
	counts := s.Set.Counts(s.Model.Task)
	if s.Model.Kind != model.SeveralLabels && slices.Max(counts) == s.Set.Len() {
		return model.Decision{}, fmt.Errorf("%s has new rows of only one class: add rows of another or, for harmless rows alone, give --max-false-alarms", r.Data.Name)
	}
	if fewest := slices.Min(counts); fewest < enoughOfALabel {
		r.warn(fmt.Sprintf("%s of the rarest label are too few to place a threshold well; %d or more would do",
			dataset.Count(fewest, "row"), enoughOfALabel))
	}
	return train.Redecide(s.Model.Task, train.MacroF1, s.Model.Decision, s.Scores, s.Set.Examples), nil
}

// meetGoal finds the lowest threshold, and so the highest recall, that meets the goal.
func (r CalibrateRequest) meetGoal(label string, cuts []metric.Cut) (float64, error) {
	negatives, rate, last := cuts[0].Negatives(), r.MaxFalseAlarms, -1
	if r.MinPrecision == 0 {
		// One false alarm fewer than the rate allows makes it hold for new rows too, on average.
		allowed := math.Floor(rate*(negatives+1)) - 1
		for last+1 < len(cuts) && cuts[last+1].FalsePositives <= allowed {
			last++
		}
	} else {
		best := metric.Figure(0)
		for i, cut := range cuts {
			c := cut.At(r.Prevalence)
			if best = max(best, c.Precision()); float64(c.Precision()) >= r.MinPrecision {
				// The false-alarm rate that this precision comes to.
				last, rate = i, c.TruePositives*(1/r.MinPrecision-1)/c.Negatives()
			}
		}
		if last < 0 {
			return 0, fmt.Errorf("no threshold for %q reaches a precision of %s on these rows; the best is %s",
				label, Percent(r.MinPrecision), Percent(float64(best)))
		}
	}
	if negatives == 0 {
		return 0, fmt.Errorf("too few rows: every one is %q, so false alarms cannot be counted", label)
	}
	if expected := rate * negatives; expected < enoughFalseAlarms {
		shortage := fmt.Sprintf("%s that are not %q are too few to measure false alarms of %s; about %s would do",
			dataset.Count(int(negatives), "row"), label, Percent(rate), dataset.Thousands(int(math.Ceil(enoughFalseAlarms/rate))))
		if last < 0 || expected+rate < 1 {
			return 0, errors.New(shortage)
		}
		r.warn(shortage)
	}
	threshold := cuts[last].Threshold
	if r.MinPrecision == 0 && last+1 < len(cuts) { // just above the first row past the allowance
		threshold = min(threshold, cuts[last+1].Threshold+scoreResolution)
	}
	return min(max(threshold, math.SmallestNonzeroFloat32), 1), nil // an empty comment scores zero
}

func (r CalibrateRequest) describe(rows int) string {
	change := "thresholds chosen for macro F1 on " + dataset.Count(rows, "row")
	switch {
	case r.MaxFalseAlarms != 0:
		change = fmt.Sprintf("thresholds set for false alarms of at most %s on %s", Percent(r.MaxFalseAlarms), dataset.Count(rows, "row"))
	case r.MinPrecision != 0:
		change = fmt.Sprintf("thresholds set for a precision of at least %s on %s", Percent(r.MinPrecision), dataset.Count(rows, "row"))
	case r.Prevalence != 0:
		change = "thresholds moved with the scores"
	}
	if r.Prevalence != 0 {
		change = fmt.Sprintf("scores restated for a prevalence of %s; %s", Percent(r.Prevalence), change)
	}
	return change
}

// Percent writes a share with three significant digits.
func Percent(share float64) string { return fmt.Sprintf("%.3g%%", 100*share) }
