package study

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tameez/tameez/internal/model/dataset"
	"github.com/tameez/tameez/internal/model/metric"
)

// verdict says which model to ship, and why.
func (s *session) verdict(r *Results) []string {
	best, name := r.Models[0], metric.Title(s.Metric)
	scores := fmt.Sprintf("On %s its %s is %v (95%% interval %v).", r.Part, name, best.Of(s.Metric), best.Intervals[s.Metric])
	switch {
	case len(r.Models) == 1:
		return []string{fmt.Sprintf("%s is the only model. %s", best.Name, scores)}
	case best.Barred != "":
		return []string{fmt.Sprintf("No model could be chosen fairly on val, so the others are set against %s, the first. %s", best.Name, scores)}
	}
	lines := []string{fmt.Sprintf("The best of %s is %s, chosen by its %s on val. %s", dataset.Count(len(r.Models), "model"), best.Name, name, scores)}
	ranked := func(rank Rank) []Standing {
		return slices.DeleteFunc(slices.Clone(r.Models), func(m Standing) bool { return m.Rank != rank })
	}
	ties, ahead := ranked(Tie), ranked(Ahead)
	if len(ties) > 0 {
		lines = append(lines, fmt.Sprintf("It ties with %s: these rows cannot tell the difference from chance.", list(namesOf(ties))))
	} else if len(ahead) == 0 {
		lines = append(lines, "It leads every other model by more than chance would explain.")
	}
	if len(ahead) > 0 {
		lines = append(lines, fmt.Sprintf("On %s it is clearly behind %s; a choice made on %[1]s needs new rows to confirm it.", r.Part, list(namesOf(ahead))))
	}
	return append(lines, s.quicker(r)...)
}

// quicker names a model that scores much faster than the best: one that ties with it, or else the best of those that do not.
func (s *session) quicker(r *Results) []string {
	const worthTelling = 3
	best := r.Models[0]
	at := slices.IndexFunc(r.Models, func(m Standing) bool {
		return m.Barred == "" && best.RowsPerSecond > 0 && m.RowsPerSecond > worthTelling*best.RowsPerSecond
	})
	if at < 0 {
		return nil
	}
	m := slices.MaxFunc(r.Models[at:], func(a, b Standing) int { return cmp.Compare(speedIfTied(a), speedIfTied(b)) })
	if speedIfTied(m) <= worthTelling*best.RowsPerSecond {
		m = r.Models[at]
	}
	cost := fmt.Sprintf("gives up %v of %s", -m.Against.Value, metric.Title(s.Metric))
	if m.Against.Value >= 0 {
		cost = "does no worse on " + r.Part
	} else if m.Rank == Tie {
		cost += ", which may be chance"
	}
	return []string{fmt.Sprintf("If speed matters, %s scores %s times as fast, and %s.", m.Name, roughly(m.RowsPerSecond/best.RowsPerSecond), cost)}
}

func speedIfTied(m Standing) float64 {
	if m.Rank == Behind || m.Barred != "" {
		return 0
	}
	return m.RowsPerSecond
}

func namesOf(models []Standing) (names []string) {
	for _, m := range models {
		names = append(names, m.Name)
	}
	return names
}

// list joins a few names in a sentence.
func list(names []string) string {
	const most = 5
	if len(names) > most {
		names = append(names[:most-1:most-1], fmt.Sprintf("%d others", len(names)-most+1))
	}
	if last := len(names) - 1; last > 0 {
		return strings.Join(names[:last], ", ") + " and " + names[last]
	}
	return names[0]
}

func (s *session) describeRows() string {
	parts := s.rounds[0].parts
	line := fmt.Sprintf("%s to train on, %s to choose on, %s to test on", dataset.Count(parts[trainPart].Len(), "row"),
		dataset.Thousands(parts[valPart].Len()), cmp.Or(strings.TrimPrefix(dataset.Thousands(parts[testPart].Len()), "0"), "none"))
	if s.Folds > 1 {
		return fmt.Sprintf("%d folds, of which the first has %s", s.Folds, line)
	}
	return line
}

// method tells a reader of the report how its figures came about.
func (s *session) method() []string {
	lines := []string{fmt.Sprintf("Every model had the same rows: %s. The seed is %d.", s.describeRows(), s.Train.Plan.Seed)}
	add := func(holds bool, line string) {
		if holds {
			lines = append(lines, line)
		}
	}
	add(s.Description != "", fmt.Sprintf("The study is “%s”: %s.", s.Name, s.Description))
	add(len(s.sets) > 0, "These settings were given to each recipe that has them: "+strings.Join(s.sets, "; ")+".")
	add(s.TrainRows > 0, fmt.Sprintf("The training rows are a random sample of at most %s.", dataset.Thousands(s.TrainRows)))
	add(s.Train.Val == nil, "The split keeps repeats of a comment in one part. Unless it is by time, it shares each label and language out evenly.")
	add(true, "Weights were learnt on train. Settings, thresholds and the best model were chosen on val.")
	add(slices.ContainsFunc(s.entries, func(e *entry) bool { return e.records[0].fair != nil }),
		"An ensemble, or another tool's threshold, is fitted to val. So for its figure there, each quarter of val is answered by a fit to the rest.")
	add(len(s.Ensembles.Methods) > 1, "Of the ensembles, only the best is in the plots.")
	add(len(s.Stages) > 0, "A stage learns and chooses its thresholds on its own language, and is measured on all. Its training time includes the stages before it.")
	add(len(s.shownLanguages) > 0 && s.languages.identified, "The rows do not state different languages, so each one's was identified from its text.")
	add(true, "Intervals and tests come from resampling the rows (the bootstrap), with repeats and groups kept together. A difference counts if its p-value, raised by Holm's method, is under 0.05.")
	add(len(s.rounds) == 1, "They do not cover the luck of training, which --seeds or --folds would show.")
	add(s.Seeds > 1, fmt.Sprintf("Each figure is the mean of %d seeds, and the seeds are resampled with the rows.", s.Seeds))
	add(s.Folds > 1, "Each figure is the mean of the folds, whose test rows are resampled apart. Folds share training rows, so the intervals are a little narrow.")
	add(len(s.rounds) > 1, fmt.Sprintf("The plots, the mistakes and the saved models are those of %s.", s.rounds[0].name))
	add(true, "Times are those of one run on "+s.cores()+". Training includes vectors that were shared with another recipe, and an ensemble's costs are those of its members together.")
	return lines
}

// cores tells what the models were timed on, which for some may have been in an earlier run.
func (s *session) cores() string {
	var counts []int
	for _, e := range s.entries {
		if e.trained() {
			counts = append(counts, e.records[0].Threads)
		}
	}
	if counts == nil {
		counts = []int{s.threads()}
	}
	if least, most := slices.Min(counts), slices.Max(counts); least < most {
		return fmt.Sprintf("%d to %d cores", least, most)
	}
	return dataset.Count(counts[0], "core")
}
