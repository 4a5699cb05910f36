package catalog

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/tameez/tameez/internal/classifier/ensemble"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/model/dataset"
	"github.com/tameez/tameez/internal/model/recipe"
	"github.com/tameez/tameez/recipes"
)

// membersFolder holds a whole model folder for each member, numbered from 1.
const membersFolder = "members/"

func memberFolder(i int) string { return membersFolder + strconv.Itoa(i+1) }

// checkedByMember is true of a file that a member's own manifest vouches for.
func checkedByMember(name string) bool {
	return strings.HasPrefix(name, membersFolder) && path.Base(name) != manifestFile
}

// Member is a model that answers for a task which may name or order its labels otherwise.
type Member struct {
	*Model
	Name string
	// TrainedHere says that it learnt from the training rows in hand.
	TrainedHere bool
	// ValScores, if not empty, spares scoring the validation rows again. It is as Opinion gives it.
	ValScores model.Matrix

	// outputs has the model's own output for each of the task's. reversed says that its two classes are the other way round.
	outputs  []int
	reversed bool
}

// NewMember pairs a model's labels with a task's: by name or, of two classes, by what they evidently mean.
func NewMember(name string, m *Model, task model.Task) (Member, error) {
	member, paired := Member{Model: m, Name: name}, true
	if task.Kind == model.TwoClasses && m.Kind == model.TwoClasses {
		member.reversed, paired = dataset.PairClasses(task.Labels, m.Labels)
	}
	if !paired {
		return member, member.mismatch(task)
	}
	return member.align(task)
}

func (m Member) align(task model.Task) (Member, error) {
	for _, label := range task.Outputs() {
		m.outputs = append(m.outputs, dataset.IndexOf(m.Outputs(), label))
	}
	if task.Kind == model.TwoClasses {
		m.outputs = []int{0}
	}
	if task.Kind != m.Kind || slices.Contains(m.outputs, -1) || task.Kind == model.ManyClasses && len(m.Labels) != len(task.Labels) {
		return m, m.mismatch(task)
	}
	return m, nil
}

func (m Member) mismatch(task model.Task) error {
	return fmt.Errorf("%s has the labels %s, and the rows have %s: rename the rows' with --map, or train it on these rows",
		m.Name, dataset.Quoted(m.Labels...), dataset.Quoted(task.Labels...))
}

// PairsByGuess reports whether no class of the model has a name that the task has.
func (m Member) PairsByGuess(task model.Task) bool {
	return !slices.ContainsFunc(task.Labels, func(label string) bool { return dataset.IndexOf(m.Labels, label) >= 0 })
}

// Pairing tells which of the model's two classes stands for the task's first.
func (m Member) Pairing(task model.Task) string {
	own := m.Labels[0]
	if m.reversed {
		own = m.Labels[1]
	}
	return fmt.Sprintf("reading %s's %q as %q", m.Name, own, task.Labels[0])
}

// Opinion restates the model's own scores, and its thresholds, for the task.
func (m Member) Opinion(own model.Matrix) ensemble.Opinion {
	o := ensemble.Opinion{Scores: model.NewMatrix(own.Rows(), len(m.outputs)), Decision: model.Decision{AnyHarm: m.AnyHarm}}
	restate := func(p float64) float64 {
		if m.reversed {
			return 1 - p
		}
		return p
	}
	for i, output := range m.outputs {
		o.Thresholds = append(o.Thresholds, restate(m.Thresholds[output]))
		for r := range own.Rows() {
			o.Scores.Row(r)[i] = restate(own.At(r, output))
		}
	}
	return o
}

// IsRecipe tells a member that is yet to be trained from one that is a model. A folder wins over a recipe of its name.
func IsRecipe(name string) bool {
	if info, err := os.Stat(name); err == nil {
		return !info.IsDir()
	}
	return slices.Contains(recipe.Names(recipes.Book), name) || name != BuiltinName && !strings.ContainsAny(name, `/\`)
}

// FeatureColumnsOf names the feature columns of a model, without loading it. A checkpoint has none.
func FeatureColumnsOf(name string) ([]string, error) {
	if name == BuiltinName || !isSaved(name) {
		return nil, nil
	}
	from, err := onDisk(name)
	if err != nil {
		return nil, err
	}
	m, err := readManifest(from.FS)
	return m.Recipe.FeatureColumns(), from.blame(err)
}

// findColumns records the feature columns of an ensemble's members, which the rows must be read with.
func (r Recipe) findColumns() error {
	s := r.Ensemble
	s.Columns = nil
	for _, name := range s.Members {
		columns, err := columnsOfMember(name)
		if err != nil {
			return fmt.Errorf("ensemble.members: %w", err)
		}
		s.Columns = union(s.Columns, columns)
	}
	return nil
}

func columnsOfMember(name string) ([]string, error) {
	if !IsRecipe(name) {
		return FeatureColumnsOf(name)
	}
	var r Recipe
	if err := recipe.Resolve(&r, recipes.Book, name, nil); err != nil {
		return nil, fmt.Errorf("%s is no folder, and %w", name, err)
	} else if r.Ensemble != nil {
		return nil, errors.New("to put one ensemble in another, train it first and give its folder")
	}
	return r.FeatureColumns(), r.Validate()
}

// member loads one of an ensemble's.
func (s source) member(i int) (*Model, error) {
	if s.files[memberFolder(i)+"/"+manifestFile] == nil {
		return nil, damaged(fmt.Errorf("%s does not list %s", manifestFile, memberFolder(i)))
	}
	folder, err := fs.Sub(s.folder, memberFolder(i))
	if err != nil {
		return nil, err
	}
	from := origin{FS: folder, shown: memberFolder(i), hub: s.hub}
	m, err := from.model(Options{Threads: s.threads})
	return m, from.blame(err)
}
