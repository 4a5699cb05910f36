package kafka

import (
	"bytes"
	"context"
	"slices"

	"github.com/tameez/tameez/internal/catalog"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/model/dataset"
	"github.com/tameez/tameez/internal/parallel"
	"github.com/tameez/tameez/internal/serve/answer"
)

// jobsAtOnce is a thread's share of parsing, or of writing JSON.
const jobsAtOnce = 512

// scorer turns records into what is to be written for them. It knows nothing of brokers.
type scorer struct {
	*catalog.Model
	score    func(ctx context.Context, comments []model.Comment, threads int) (model.Matrix, error)
	settings Settings
	layout   *layout
	json     *answer.Writer
	hash     string
	log      *journal
	// expected lists the fields that a record should have, each with its alternatives.
	expected [][]int
}

func newScorer(m *catalog.Model, s Settings, log *journal) *scorer {
	f := s.Fields
	if f.Text == nil {
		f.Text = []string{"text"}
	}
	if f.Context == nil && m.ContextColumn != "" {
		f.Context = []string{m.ContextColumn, "context"}
	}
	if f.Language == nil && m.Recipe.Text.LanguageTag {
		f.Language = []string{"language"}
	}
	l := newLayout(f, m.Recipe.FeatureColumns(), s.MaxRecordBytes)
	sc := &scorer{Model: m, score: m.Score, settings: s, layout: l, json: answer.New(m), hash: m.Hash(), log: log}
	sc.expected = slices.AppendSeq([][]int{l.context, l.language}, slices.Chunk(l.features, 1))
	sc.expected = slices.DeleteFunc(sc.expected, func(names []int) bool { return names == nil })
	return sc
}

// read settles every job but those that have a comment to score.
func (s *scorer) read(jobs []*job) {
	parallel.For(s.settings.Threads, len(jobs), jobsAtOnce, func(from, to int) {
		p := &parser{layout: s.layout}
		for _, j := range jobs[from:to] {
			switch {
			case j.outcome == skippedBatch:
			case j.in.Attrs.IsControl():
				j.outcome = marker
			case j.in.Value == nil:
				j.outcome = tombstone
				j.forward(s.settings.Out, nil)
			default:
				s.readComment(p, j)
			}
		}
	})
}

func (s *scorer) readComment(p *parser, j *job) {
	var err error
	if j.comment, j.key, err = p.parse(j.in.Value); err == nil && j.comment.Meta != nil {
		err = s.CheckMeta(j.comment)
	}
	if err != nil {
		j.reject(s.settings.DeadLetter, letter, err.Error())
		return
	}
	for _, names := range s.expected {
		if !slices.ContainsFunc(names, func(at int) bool { return p.cells[at].seen }) {
			s.log.once(p.paths[names[0]], func() string {
				return "warning: " + place(j.in) + " has no field " + dataset.Quoted(model.Pick(p.paths, names)...) + ", which counts as missing wherever it is"
			})
		}
	}
}

// step scores the first of the jobs, as many as take the model about half a second, and says how many that is.
func (s *scorer) step(ctx context.Context, jobs []*job) (done int, err error) {
	comments, at := make([]model.Comment, 0, len(jobs)), make([]int, 0, len(jobs)+1)
	for i, j := range jobs {
		if j.outcome == scored {
			comments, at = append(comments, j.comment), append(at, i)
		}
	}
	comments, at = comments[:s.Cost().Step(comments)], append(at, len(jobs))
	scores, err := s.score(ctx, comments, s.settings.Threads)
	if err != nil {
		return 0, err
	}
	parallel.For(s.settings.Threads, len(comments), jobsAtOnce, func(from, to int) {
		var result []byte
		for i := from; i < to; i++ {
			j := jobs[at[i]]
			j.warning = s.Warn(&j.comment)
			result = s.appendResult(result[:0], j, scores.Row(i))
			// The result goes before the closing brace, so that every byte of the record is kept.
			end := bytes.LastIndexByte(j.in.Value, '}')
			j.forward(s.settings.Out, slices.Concat(j.in.Value[:end], result, j.in.Value[end:]))
		}
	})
	return at[len(comments)], nil
}

func (s *scorer) appendResult(dst []byte, j *job, scores []float64) []byte {
	dst = append(append(append(dst, `,"`...), j.key...), `":{"model":"`...)
	dst = append(append(dst, s.hash...), `",`...)
	return append(s.json.AppendFields(dst, scores, j.warning), '}')
}
