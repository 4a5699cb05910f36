package workflow

import (
	"slices"
	"strings"

	"github.com/tameez/tameez/internal/catalog"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/model/dataset"
)

// Risk names a model's overall score: that of the positive class, of all classes
// but the harmless one, or of the strongest of several labels.
const Risk = "risk"

// Signal is one number that can be read from a model's scores: a label's, an attribute's or the risk.
type Signal struct {
	Name string
	// Threshold is the model's own for it, or zero if no single one decides.
	Threshold float64
	// Of reads it from a row of scores, and Raised says whether the model takes that for a yes.
	Of     func(scores []float64) float64
	Raised func(scores []float64) bool
}

// Signals is all that a model gives.
type Signals struct {
	All []Signal
	// Harms are those that the risk is the highest of. A model that flags nothing has none, and no risk.
	Harms []Signal
}

// SignalsOf lists a model's labels, its attributes and then its risk.
func SignalsOf(m *catalog.Model) (s Signals) {
	task, decision := m.Task, m.Decision
	for i, name := range task.ScoreNames() {
		signal := Signal{Name: name,
			Of:     func(scores []float64) float64 { return task.Score(scores, i) },
			Raised: func(scores []float64) bool { return decision.Label(task, scores) == i }}
		if output := slices.Index(task.Outputs(), name); output >= 0 && task.Kind != model.ManyClasses {
			signal.Threshold = decision.Thresholds[output]
			signal.Raised = func(scores []float64) bool { return decision.Passes(scores, output) }
		}
		s.All = append(s.All, signal)
	}
	for _, alarm := range task.Alarms() {
		if own := s.All[alarm.Output]; alarm.Inverse {
			if slices.ContainsFunc(task.Labels, func(label string) bool { return label != task.Harmless && dataset.NamesNoHarm(label) }) {
				continue // "not neutral" is no risk
			}
			s.Harms = append(s.Harms, Signal{Risk, decision.AnyHarm, alarm.Of, func(scores []float64) bool { return !own.Raised(scores) }})
		} else if t := m.Recipe.Transformer; !dataset.NamesNoHarm(own.Name) || t != nil && slices.Contains(t.Harms, own.Name) {
			s.Harms = append(s.Harms, own)
		}
	}
	if task.Kind == model.TwoClasses && s.Harms == nil && slices.Contains(dataset.Harms(task), task.Labels[1]) { // as under --positive clean
		s.Harms = s.All[1:2:2]
	}
	if s.Harms != nil {
		s.All = append(s.All, highest(s.Harms))
	}
	return s
}

func highest(harms []Signal) Signal {
	risk := harms[0]
	if risk.Name = Risk; len(harms) == 1 {
		return risk
	}
	risk.Threshold = 0
	risk.Of = func(scores []float64) (top float64) {
		for _, harm := range harms {
			top = max(top, harm.Of(scores))
		}
		return top
	}
	risk.Raised = func(scores []float64) bool {
		return slices.ContainsFunc(harms, func(harm Signal) bool { return harm.Raised(scores) })
	}
	return risk
}

// Risk gives the overall signal, or nil.
func (s Signals) Risk() *Signal {
	if s.Harms == nil {
		return nil
	}
	return &s.All[len(s.All)-1]
}

// Find gives the signal for the first of the names that the model has, in any case, or nil.
func (s Signals) Find(names ...string) *Signal {
	for _, name := range names {
		if at := slices.IndexFunc(s.All, func(signal Signal) bool { return strings.EqualFold(signal.Name, name) }); at >= 0 {
			return &s.All[at]
		}
	}
	return nil
}

// Same reports whether two names mean one signal, as the risk and a model's only harm do.
func (s Signals) Same(a, b string) bool {
	own := func(name string) string {
		if name == Risk && len(s.Harms) == 1 {
			return s.Harms[0].Name
		}
		return name
	}
	return strings.EqualFold(own(a), own(b))
}

// Names lists the signals, for a message.
func (s Signals) Names() string {
	var names []string
	for _, signal := range s.All {
		names = append(names, signal.Name)
	}
	return strings.Join(names, ", ")
}

// PlainAttribute drops the endings by which Perspective's clients asked for a version of an attribute.
func PlainAttribute(attribute string) string {
	attribute, _, _ = strings.Cut(attribute, "@")
	return strings.TrimSuffix(attribute, "_EXPERIMENTAL")
}

// ForAttribute gives the signal that stands for an attribute of Perspective unless a user chooses another, or nil.
func (s Signals) ForAttribute(attribute string) *Signal {
	switch attribute {
	case "TOXICITY":
		return s.Risk()
	case "IDENTITY_ATTACK":
		return s.Find(attribute, "identity_hate")
	case "PROFANITY", "OBSCENE":
		return s.Find(attribute, "obscene", "profanity")
	case "SEVERE_TOXICITY":
		return s.Find(attribute, "severe_toxic")
	case "SEXUALLY_EXPLICIT":
		return s.Find(attribute, "sexual_explicit")
	}
	return s.Find(attribute)
}
