package catalog

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tameez/tameez/internal/classifier/ensemble"
	"github.com/tameez/tameez/internal/hub/safetensors"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/model/dataset"
	"github.com/tameez/tameez/internal/text/lexicon"
	"github.com/tameez/tameez/internal/text/normalize"
)

// committee is the predictor of an ensemble.
type committee struct {
	members  []Member
	combiner ensemble.Combiner
}

func validateEnsemble(r Recipe) error {
	if r.Text != normalize.DefaultSteps() || r.Train.ClassWeights != "none" || r.Train.DropDuplicates || r.Train.DropEmpty {
		return errors.New("each member of an ensemble has its own text steps and training rows: change them in the member's recipe")
	}
	return r.Ensemble.Validate()
}

// trainEnsemble joins t.Members. It learns from the rows that none of them was trained on.
func (t Training) trainEnsemble(ctx context.Context) (*Model, error) {
	m := &Model{Manifest: Manifest{Format: formatVersion, Task: t.Task, Recipe: t.Recipe.clone(), Seed: t.Seed}, History: []model.Trial{}, lexicon: t.Lexicon}
	var prints []uint64
	s := m.Recipe.Ensemble
	s.Members, s.Columns, s.Reversed = nil, nil, nil
	for _, member := range t.Members {
		if member.ContextColumn != "" && !hasContext(t.Val.Comments) {
			return nil, fmt.Errorf("%s reads each comment with its context, and these rows have none: give --context-column", member.Name)
		}
		prints, m.Scripts, m.TrainRows = append(prints, member.Seen...), union(m.Scripts, member.Scripts), max(m.TrainRows, member.TrainRows)
		s.Members, s.Columns = append(s.Members, member.Name), union(s.Columns, member.Recipe.FeatureColumns())
		if s.Reversed = append(s.Reversed, member.reversed); member.Pretrained() {
			m.Scripts = union(m.Scripts, learntScripts(t.Train.Comments))
		}
	}

	held, opinions, learnt, err := t.heldFromMembers(ctx, dataset.NewSeen(prints))
	if err != nil {
		return nil, err
	}
	fitted, err := ensemble.Fit(ctx, t.Task, *t.Recipe.Ensemble, t.Recipe.Train.ThresholdGoal, opinions, held)
	if err != nil {
		return nil, err
	}
	m.Seen, m.TrainRows = dataset.NewSeen(append(prints, learnt...)), m.TrainRows+len(learnt)
	m.predictor, m.Calibration, m.Decision = &committee{t.Members, fitted.Combiner}, fitted.Calibration, fitted.Decision
	m.text, m.scripts = normalize.New(m.Recipe.Text, m.lexicon), newScriptSet(m.Scripts)
	t.Tell(fmt.Sprintf("joined %s by %s, on %s that none of them was trained on", strings.Join(m.Shares(), ", "), fitted.Method, dataset.Count(held.Len(), "row")))
	return m, nil
}

func union(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}

func hasContext(comments []model.Comment) bool {
	return slices.ContainsFunc(comments, func(c model.Comment) bool { return c.Context != "" })
}

// FewestToJoinOn is the held-out rows that an ensemble needs.
const FewestToJoinOn = 10

// heldFromMembers gives the rows that are new to every member, with the members' opinions of them: a member is
// surer of its own training rows than it has a right to be. learnt has the fingerprints of those from t.Train.
func (t Training) heldFromMembers(ctx context.Context, seen dataset.Seen) (held model.Examples, opinions []ensemble.Opinion, learnt []uint64, err error) {
	const plenty = 20_000
	val, _ := seen.Lacks(t.Val.Comments, t.Threads)
	more, learnt := seen.Lacks(t.Train.Comments, t.Threads)
	room := min(len(more), max(plenty-len(val), 0))
	if slices.ContainsFunc(t.Members, func(m Member) bool { return m.TrainedHere }) {
		room = 0 // what such a member has not seen are the repeats that its recipe dropped
	}
	more, learnt = spread(more, room), spread(learnt, room)
	if rows := t.Val.Len() + room; rows < FewestToJoinOn {
		return held, nil, nil, fmt.Errorf("an ensemble needs %d held-out rows or more to learn from, and has %d: add rows", FewestToJoinOn, rows)
	} else if len(val)+len(more) < FewestToJoinOn {
		return held, nil, nil, errors.New("the members were trained on all or nearly all of these rows, so nothing shows how far to trust each: give new rows, or the same --val or --seed that they had")
	}
	rest := t.Train.Select(more)
	for _, member := range t.Members {
		o, unscored := member.Opinion(model.Matrix{}), slices.Concat(model.Pick(t.Val.Comments, val), rest.Comments)
		if member.ValScores.Rows() > 0 {
			o.Scores, unscored = member.ValScores.Select(val), rest.Comments
		}
		own, err := member.ScoreInSteps(ctx, t.Job, "scoring with "+member.Name, unscored)
		if err != nil {
			return held, nil, nil, err
		}
		o.Scores.Data = append(o.Scores.Data, member.Opinion(own).Scores.Data...)
		opinions = append(opinions, o)
	}
	held = t.Val.Select(val)
	held.Comments, held.Targets.Data = append(held.Comments, rest.Comments...), append(held.Targets.Data, rest.Targets.Data...)
	return held, opinions, learnt, nil
}

// spread picks n items at even distances.
func spread[T any](items []T, n int) []T {
	picked := make([]T, n)
	for i := range picked {
		picked[i] = items[int64(i)*int64(len(items))/int64(n)]
	}
	return picked
}

func loadEnsemble(m Manifest, from source, _ *normalize.Normalizer) (model.Predictor, error) {
	c := &committee{}
	tensors, err := safetensors.Parse(from.files[weightsFile])
	if err == nil {
		c.combiner, err = ensemble.Load(tensors, m.Task, *m.Recipe.Ensemble)
	}
	if err == nil {
		err = tensors.Done()
	}
	if err != nil {
		return nil, damagedFile(weightsFile, err)
	}
	if s := m.Recipe.Ensemble; len(s.Reversed) != len(s.Members) {
		return nil, damagedFile(manifestFile, errors.New("ensemble.reversed does not cover each member"))
	}
	for i, name := range m.Recipe.Ensemble.Members {
		loaded, err := from.member(i)
		if err != nil {
			return nil, err
		}
		member, err := Member{Model: loaded, Name: name, reversed: m.Recipe.Ensemble.Reversed[i]}.align(m.Task)
		if err != nil {
			return nil, damaged(err)
		}
		c.members = append(c.members, member)
	}
	return c, nil
}

func (c *committee) Logits(ctx context.Context, comments []model.Comment, out model.Matrix, threads int) error {
	opinions := make([]ensemble.Opinion, len(c.members))
	for i, member := range c.members {
		scores, err := member.Unsilenced(ctx, comments, threads)
		if err != nil {
			return err
		}
		opinions[i] = member.Opinion(scores)
	}
	c.combiner.Logits(opinions, out)
	return nil
}

func (c *committee) Cost() (sum model.Cost) {
	for _, member := range c.members {
		sum += member.Cost()
	}
	return sum
}

func (c *committee) Files() model.Files {
	var tensors safetensors.File
	c.combiner.Save(&tensors)
	files := model.Files{weightsFile: tensors.Bytes()}
	for i, member := range c.members {
		own, _ := member.Files() // a model that has scored is plain data
		for name, data := range own {
			files[memberFolder(i)+"/"+name] = data
		}
	}
	return files
}

// withWords gives word lists to the members that read them.
func (c *committee) withWords(terms []lexicon.Term, allow []string) (_ model.Predictor, err error) {
	changed := &committee{slices.Clone(c.members), c.combiner}
	for i, member := range c.members {
		if err == nil && member.readsWordLists() {
			changed.members[i].Model, err = member.WithWords(terms, allow)
		}
	}
	return changed, err
}

// Members lists the models that an ensemble joins. Other models have none.
func (m *Model) Members() []Member {
	if c, ok := m.predictor.(*committee); ok {
		return c.members
	}
	return nil
}

// Shares names each member of an ensemble with its weight, which for a stack is the mean over the outputs.
func (m *Model) Shares() (shares []string) {
	for i, member := range m.Members() {
		weights, sum := m.predictor.(*committee).combiner.Weights, 0.0
		for output := range weights.Rows() {
			sum += float64(weights.Row(output)[i])
		}
		shares = append(shares, fmt.Sprintf("%s (%.2f)", member.Name, sum/float64(weights.Rows())))
	}
	return shares
}

// ScoreByOpinions is Score for an ensemble whose members' opinions of the comments are known.
func (m *Model) ScoreByOpinions(comments []model.Comment, opinions []ensemble.Opinion) model.Matrix {
	scores := model.NewMatrix(len(comments), len(m.Calibration))
	m.predictor.(*committee).combiner.Logits(opinions, scores)
	m.Calibration.Apply(m.Kind, scores)
	m.silenceEmpty(comments, scores)
	return scores
}
