// Package catalog makes models from recipes, and keeps them in folders.
package catalog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/tameez/tameez/internal/encoder/meta"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/model/dataset"
	"github.com/tameez/tameez/internal/model/metric"
	"github.com/tameez/tameez/internal/text/lexicon"
	"github.com/tameez/tameez/internal/text/normalize"
	"github.com/tameez/tameez/internal/train"
)

// Manifest is what model.json says about a model.
type Manifest struct {
	Format int `json:"format"`
	model.Task
	LabelMap dataset.Map `json:"label_map,omitempty"`
	model.Decision
	Calibration train.Calibration `json:"calibration"`
	// Perspective holds, by attribute, the scales that were fitted to a user's old scores.
	Perspective map[string]OldScale `json:"perspective,omitempty"`
	Passages    Passages            `json:"passages,omitzero"`
	// ContextColumn is set for a model that learnt from comments with context.
	ContextColumn string `json:"context_column,omitempty"`
	// Meta lists the feature columns, which meta encodes.
	Meta []meta.Column `json:"meta,omitempty"`
	meta *meta.Encoder
	// Scripts lists, as ISO 15924 codes, the scripts that it learnt from.
	Scripts   []string `json:"scripts"`
	TrainRows int      `json:"train_rows"`
	// EarlierRows counts the training rows of the models that it went on from.
	EarlierRows int                 `json:"earlier_rows,omitempty"`
	Seed        uint64              `json:"seed"`
	Metrics     map[string]Measured `json:"metrics,omitempty"`
	// Changes tells what was done to the model after its metrics were measured.
	Changes []string `json:"changes,omitempty"`
	Recipe  Recipe   `json:"recipe"`
	// Checksums covers every file but model.json and the card.
	Checksums map[string]string `json:"checksums"`
}

// Measured is how a model did on one part of its data.
type Measured struct {
	Rows int `json:"rows"`
	metric.Summary
}

// Model is a predictor with all that turns its logits into scores and labels.
// It is safe for concurrent use; a method that changes it returns a copy.
type Model struct {
	Manifest
	History []model.Trial
	// Seen holds the fingerprints of the training rows.
	Seen dataset.Seen

	predictor model.Predictor
	lexicon   *lexicon.Lexicon
	text      *normalize.Normalizer
	scripts   reader
}

// Score gives each comment's calibrated probability for each output.
func (m *Model) Score(ctx context.Context, comments []model.Comment, threads int) (model.Matrix, error) {
	scores, err := m.Unsilenced(ctx, comments, threads)
	if err != nil {
		return model.Matrix{}, cmp.Or(ctx.Err(), m.CheckMeta(comments...), err) // the check says which comment is at fault
	}
	m.silenceEmpty(comments, scores)
	return scores, nil
}

// Unsilenced is Score without the rule that an empty text raises no alarm. An explanation
// starts from what the model itself makes of no words, or every word would share the jump.
func (m *Model) Unsilenced(ctx context.Context, comments []model.Comment, threads int) (model.Matrix, error) {
	scores, err := m.scoreWhole(ctx, comments, threads)
	for i := 0; err == nil && i < len(comments); i++ {
		if spans := m.Passages.Cut(comments[i].Text); spans != nil {
			var passages model.Matrix
			if passages, err = m.ScorePassages(ctx, comments[i], spans, threads); err == nil {
				m.takeWorst(scores.Row(i), passages)
			}
		}
	}
	return scores, err
}

func (m *Model) scoreWhole(ctx context.Context, comments []model.Comment, threads int) (model.Matrix, error) {
	scores := model.NewMatrix(len(comments), len(m.Calibration))
	if err := m.predictor.Logits(ctx, comments, scores, threads); err != nil {
		return model.Matrix{}, err
	}
	m.Calibration.Apply(m.Kind, scores)
	return scores, nil
}

// ScoreInSteps is Score for many comments, and reports how far it is under the name of a stage.
// With an error, it gives the scores of the steps before.
func (m *Model) ScoreInSteps(ctx context.Context, job model.Job, stage string, comments []model.Comment) (model.Matrix, error) {
	all := model.Matrix{Columns: len(m.Calibration)}
	for all.Rows() < len(comments) {
		rest := comments[all.Rows():]
		scores, err := m.Score(ctx, rest[:m.Cost().Step(rest)], job.Threads)
		if err != nil {
			return all, err
		}
		all.Data = append(all.Data, scores.Data...)
		job.Report(stage, all.Rows(), len(comments))
	}
	return all, nil
}

func (m *Model) silenceEmpty(comments []model.Comment, scores model.Matrix) {
	for i := range comments {
		if !visible(comments[i].Text) {
			m.silence(scores.Row(i))
		}
	}
}

// silence keeps a comment with no text from raising an alarm, as the intercepts alone might.
func (m *Model) silence(scores []float64) {
	if m.Alarms() == nil {
		return
	}
	clear(scores)
	if m.Kind == model.ManyClasses {
		scores[slices.Index(m.Labels, m.Harmless)] = 1
	} else if m.Kind == model.TwoClasses && dataset.NamesHarmless(m.Labels[0]) && !m.Recipe.isHarm(m.Labels[0]) {
		scores[0] = 1
	}
}

// LabelOf names the label for a row of scores.
func (m *Model) LabelOf(scores []float64) string {
	if label := m.Label(m.Task, scores); label >= 0 {
		return m.Labels[label]
	}
	return model.NoLabel
}

// LabelsOf names each of several labels that passes its threshold.
func (m *Model) LabelsOf(scores []float64) []string {
	passed := []string{}
	for i, label := range m.Labels {
		if m.Passes(scores, i) {
			passed = append(passed, label)
		}
	}
	return passed
}

// Cost says how the model is best given its work.
func (m *Model) Cost() model.Cost { return m.predictor.Cost() }

// ReadsContext reports whether context changes the model's scores. A checkpoint reads any that it is given.
func (m *Model) ReadsContext() bool {
	return m.ContextColumn != "" || m.Pretrained() || slices.ContainsFunc(m.Members(), Member.ReadsContext)
}

func (m *Model) readsWordLists() bool {
	if m.Recipe.Ensemble != nil {
		return slices.ContainsFunc(m.Members(), Member.readsWordLists)
	}
	return m.Recipe.Ngram != nil || m.Recipe.Text.Undisguise
}

// Text finds listed words, through the model's text steps or, for a transformer that has none, the usual ones.
func (m *Model) Text() *normalize.Normalizer {
	if m.Recipe.Transformer != nil && m.Recipe.Text == noSteps {
		return normalize.New(normalize.DefaultSteps(), m.lexicon)
	}
	return m.text
}

// Lexicon is the word list that the model reads text with.
func (m *Model) Lexicon() *lexicon.Lexicon { return m.lexicon }

// WithThreshold returns a copy that raises every alarm at one threshold.
func (m *Model) WithThreshold(threshold float64) (*Model, error) {
	if !(threshold > 0 && threshold <= 1) {
		return nil, fmt.Errorf("the threshold is %v, and must be above 0 and at most 1", threshold)
	}
	if m.Alarms() == nil {
		return nil, model.ErrNoAlarm
	}
	changed := *m
	for _, alarm := range m.Alarms() {
		changed.Decision = changed.With(alarm, threshold)
	}
	return &changed, nil
}

// AtPrevalence returns a copy whose scores are true of traffic in which the given share
// deserves an alarm. Its thresholds move with the scores, so it gives the same labels.
func (m *Model) AtPrevalence(prevalence float64) (*Model, error) {
	if !(prevalence > 0 && prevalence < 1) {
		return nil, fmt.Errorf("the prevalence is %v, and must be between 0 and 1", prevalence)
	}
	if m.Alarms() == nil {
		return nil, model.ErrNoAlarm
	}
	changed := *m
	changed.Calibration, changed.Decision = m.Calibration.Restate(m.Task, m.Decision, prevalence)
	changed.Perspective = nil // it was fitted to the scores as they were
	return &changed, nil
}

// WithWords returns a copy that also knows a user's terms, and ignores the allowed words.
func (m *Model) WithWords(terms []lexicon.Term, allow []string) (*Model, error) {
	if len(terms)+len(allow) == 0 {
		return m, nil
	}
	if !m.readsWordLists() {
		return nil, errors.New("this model reads no word lists, so --lexicon and --allow would change no score: " +
			"leave them out, and find listed words with \"tameez normalize\"")
	}
	changed := *m
	changed.lexicon = m.lexicon.With(terms, allow)
	changed.text = normalize.New(m.Recipe.Text, changed.lexicon)
	var err error
	switch c, joined := m.predictor.(*committee); {
	case joined:
		changed.predictor, err = c.withWords(terms, allow)
	case m.Recipe.Transformer != nil: // only its text steps change
		changed.predictor = withText(m.predictor, changed.text)
	default:
		err = changed.assemble(source{files: m.predictor.Files()})
	}
	if err != nil {
		return nil, err
	}
	return &changed, nil
}

// withText copies a predictor that has a transformer, which is too large to load again.
func withText(p model.Predictor, text *normalize.Normalizer) model.Predictor {
	if tuned, ok := p.(*transformerNeural); ok {
		changed := *tuned
		changed.text = text
		return &changed
	}
	changed := *p.(*dense)
	e := changed.encoder.(transformerEmbedder)
	e.text = text
	changed.encoder = e
	return &changed
}

// assemble builds what follows from the manifest, the lexicon and the predictor's files.
func (m *Model) assemble(from source) error {
	f, err := familyOf(m.Recipe)
	if err != nil {
		return err
	}
	m.text, m.scripts = normalize.New(m.Recipe.Text, m.lexicon), newScriptSet(m.Scripts)
	if m.predictor, err = f.load(m.Manifest, from, m.text); err == nil && m.Pretrained() {
		m.scripts = m.predictor.(reader) // its vocabulary is all that tells what it learnt
	}
	return err
}

// Only returns a view of one attribute, or one of several labels, as a model of two classes.
// The view is for scoring and measuring, and cannot be saved.
func (m *Model) Only(name string) (*Model, error) {
	output := slices.Index(m.Outputs(), name)
	if m.Kind == model.ManyClasses || output < 0 {
		return nil, fmt.Errorf("the model has no score of its own for %q; it has %q", name, m.ScoreNames())
	}
	view := *m
	view.Task = model.Task{Kind: model.TwoClasses, Labels: []string{name, "not_" + name}}
	view.Thresholds, view.Calibration = m.Thresholds[output:output+1], m.Calibration[output:output+1]
	if view.Passages.Harms = []string{name}; !slices.Contains(m.Passages.Harms, name) {
		if view.Passages.Harms = view.Labels[1:]; m.Kind != model.TwoClasses || output > 0 {
			view.Passages = Passages{}
		}
	}
	view.predictor = oneOutput{m.predictor, output, len(m.Calibration)}
	return &view, nil
}

type oneOutput struct {
	model.Predictor
	output, outputs int
}

func (o oneOutput) Logits(ctx context.Context, comments []model.Comment, out model.Matrix, threads int) error {
	all := model.NewMatrix(len(comments), o.outputs)
	err := o.Predictor.Logits(ctx, comments, all, threads)
	copy(out.Data, all.Column(o.output).Data)
	return err
}
