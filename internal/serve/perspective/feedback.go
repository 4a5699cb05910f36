package perspective

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"os"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/tameez/tameez/internal/serve/api"
	"github.com/tameez/tameez/internal/table"
	"github.com/tameez/tameez/internal/workflow"
)

// feedback keeps suggested scores as lines of JSON, with a column for each attribute.
type feedback struct {
	Settings
	mu sync.Mutex
}

// openFeedback shows at the start that the file can be written.
func (s Settings) openFeedback() (*feedback, error) {
	f := &feedback{Settings: s}
	if err := f.add(nil); err != nil && !errors.Is(err, errFull) {
		return nil, fmt.Errorf("the feedback file: %w", err)
	}
	return f, nil
}

func (f *feedback) suggest(c *api.Call) error {
	var r SuggestCommentScoreRequest
	if err := decode(c, &r); err != nil {
		return err
	}
	if err := cmp.Or(r.check(), checkScoreFields(c)); err != nil {
		return err
	}
	lines, err := f.linesOf(c, &r)
	if err != nil {
		return err
	}
	if err := f.add(lines); err != nil {
		return err
	}
	return api.Append(c, &SuggestCommentScoreResponse{r.ClientToken, r.detect(c), r.Languages})
}

// checkScoreFields refuses a score under a wrong name, which would be stored as a zero. Zero itself may be left out.
func checkScoreFields(c *api.Call) error {
	var outer struct {
		AttributeScores jsontext.Value `json:"attributeScores"`
	}
	var scores map[string]struct {
		SummaryScore *Score
		SpanScores   []struct {
			Begin, End int
			Score      *Score
		}
	}
	sound := json.Unmarshal(c.Body, &outer, anyCase) == nil &&
		(outer.AttributeScores == nil || json.Unmarshal(outer.AttributeScores, &scores, anyCase, json.RejectUnknownMembers(true)) == nil)
	for _, given := range scores {
		for _, span := range given.SpanScores {
			sound = sound && span.Score != nil
		}
	}
	if !sound {
		return api.Invalid(`attributeScores has a field that is unknown or missing: a score is {"summaryScore":{"value":1}} or {"spanScores":[{"begin":0,"end":9,"score":{"value":1}}]}`)
	}
	return nil
}

// linesOf gives a line for the comment, and one for each other span of it that has a score.
func (f *feedback) linesOf(c *api.Call, r *SuggestCommentScoreRequest) (lines []byte, err error) {
	if len(r.AttributeScores) == 0 {
		return nil, api.Invalid("Missing attribute_scores")
	}
	rows, spans := map[string]map[string]number{}, 0
	for name, scores := range r.AttributeScores {
		attribute := workflow.PlainAttribute(name)
		if !slices.Contains(known, attribute) && f.Signal(c.Models.Find(f.Attributes[attribute].Model), attribute) == nil {
			return nil, unknownAttribute(name)
		}
		given := scores.SpanScores
		if scores.SummaryScore != nil {
			given = append(given, SpanScore{Score: *scores.SummaryScore})
		}
		if spans += len(given); spans > mostSpans {
			return nil, api.TooLarge("attributeScores", mostSpans, "scores")
		} else if len(given) == 0 {
			return nil, api.Invalid(attribute + " has neither a summaryScore nor spanScores")
		}
		for _, span := range given {
			text, ok := r.Comment.Text, true
			if span.Begin != 0 || span.End != 0 {
				text, ok = between(text, span.Begin, span.End)
			}
			if !ok || !isProbability(span.Score.Type) || span.Score.Value < 0 || span.Score.Value > 1 {
				return nil, api.Invalid(attribute + " has a span outside the comment, or a score that is no probability")
			}
			if rows[text] == nil {
				rows[text] = map[string]number{}
			}
			rows[text][attribute] = span.Score.Value
		}
	}
	const longestID = 200
	community := string(r.CommunityID)
	shared := table.AppendJSONString([]byte(`,"context":`), r.parent(longestComment))
	shared = table.AppendJSONString(append(shared, `,"community_id":`...), community[:min(len(community), longestID)])
	shared = table.AppendJSONString(append(shared, `,"time":`...), time.Now().UTC().Format(time.RFC3339))
	for _, text := range slices.Sorted(maps.Keys(rows)) {
		lines = append(table.AppendJSONString(append(lines, `{"text":`...), text), shared...)
		for _, attribute := range slices.Sorted(maps.Keys(rows[text])) {
			lines = append(table.AppendJSONString(append(lines, ','), attribute), ':')
			lines = strconv.AppendFloat(lines, float64(rows[text][attribute]), 'f', -1, 32)
		}
		lines = append(lines, "}\n"...)
	}
	return lines, c.Hold(len(lines))
}

var errFull = &api.Problem{Status: http.StatusInsufficientStorage, Code: "feedback_full", Message: "the server's feedback file is full"}

// add writes all of the lines or none. It opens the file each time, so that the file can be moved away.
func (f *feedback) add(lines []byte) (err error) {
	if f.Feedback == "" {
		return nil
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	file, err := os.OpenFile(f.Feedback, os.O_RDWR|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, file.Close()) }()
	info, err := file.Stat()
	if err != nil {
		return err
	} else if info.Size()+int64(len(lines)) > f.FeedbackBytes {
		return errFull
	}
	last := []byte{'\n'}
	if _, _ = file.ReadAt(last, info.Size()-1); last[0] != '\n' { // as an editor may leave it
		lines = append([]byte{'\n'}, lines...)
	}
	if _, err = file.Write(lines); err != nil {
		_ = file.Truncate(info.Size()) // the first failure is the one to report
	}
	return err
}
