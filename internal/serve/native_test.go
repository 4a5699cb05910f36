package serve

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/tameez/tameez"
	"github.com/tameez/tameez/internal/catalog"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/model/modeltest"
)

func TestScore(t *testing.T) {
	m, err := catalog.Builtin()
	must(t, err)
	want, err := m.Score(t.Context(), []model.Comment{{Text: abuse}}, 1)
	must(t, err)
	s := start(t, "")
	s.ask(scorePath, texts(abuse, kind, bengali, "")).has("model", `"`+m.Hash()+`"`,
		"results.0.label", `"abusive"`, "results.0.scores.abusive", fmt.Sprintf("%.6f", want.Data[0]), "results.0.action", `"block"`,
		"results.1.action", `"allow"`,
		"results.2.warning", `"unknown_script"`, "results.2.action", `"review"`, "results.2.risk", "0.500000",
		"results.3.warning", `"empty"`)
	s.ask(scorePath, `{"texts":[]}`).has("results", "[]")
	s.post(scorePath, `{"texts":["cut in half \ud83d"]}`).is(200)
	s.post(scorePath, packed(texts(kind)), "Content-Encoding", "gzip").is(200)
}

func TestDetailsAreInCodePoints(t *testing.T) {
	s := start(t, "")
	r := s.ask(scorePath, `{"comments":[{"text":"😀 tu kuttaaa hai"},{"text":""}],"include":["explanation","matches","normalized"]}`).has(
		"results.0.matches.0.term", `"kutta"`, "results.0.matches.0.start", "5", "results.0.matches.0.end", "12",
		"results.0.explanation.words.2.start", "5", "results.0.explanation.words.2.highlight", "true", "results.0.explanation.words.0.highlight", "false",
		"results.0.normalized.language", `"hi-Latn"`, "results.0.normalized.words.1.key", `"kuta"`, "results.0.normalized.words.1.end", "12",
		"results.1.matches", "[]")
	sum := r.number("results.0.explanation.base")
	for i := range 4 {
		sum += r.number(fmt.Sprintf("results.0.explanation.words.%d.weight", i))
	}
	if score := r.number("results.0.scores.abusive"); math.Abs(sum-score) > 1e-4 {
		t.Errorf("the weights come to %v, and the score is %v", sum, score)
	}
	s.ask(scorePath, `{"texts":["you idiot"],"explain":{"label":"insult"}}`).has("results.0.explanation.label", `"insult"`, "results.0.matches", "")
}

func TestNamedModelsOfEveryKind(t *testing.T) {
	s := start(t, fmt.Sprintf(`models:
  - {name: two, path: %q, policy: {abusive: {review: 0.000001}}}
  - {name: many, path: %q}
  - {name: several, path: %q}`, folder(t, modeltest.TwoClasses()), folder(t, modeltest.ManyClasses()), folder(t, modeltest.SeveralLabels())))
	list := s.get("/v1/models").is(200).has("models.0.policy", `[{"score":"abusive","review":0.000001}]`, "models.0.batched", "true",
		"models.1.harmless", `"clean"`, "models.1.policy", `[{"score":"risk","block":0.9}]`, "models.2.kind", `"several_labels"`,
		"models.0.class_thresholds", "", "models.1.class_thresholds", "[0.5,0.5,0.5]", "models.1.harms", `["risk"]`, "models.2.harms", `["threat","insult"]`)
	for i, name := range []string{"", "many", "several"} {
		s.ask(scorePath, `{"model":"`+name+`","texts":["idiot yaar"],"include":["explanation","normalized"]}`).has("model", list.at(fmt.Sprintf("models.%d.hash", i)))
	}
	alone := s.ask(scorePath, texts("idiot yaar")).has("results.0.action", `"review"`).at("results.0.scores")
	if alone == s.ask(scorePath, `{"comments":[{"text":"idiot yaar","context":"video song"}]}`).at("results.0.scores") {
		t.Error("the context changed nothing")
	}
	s.post(scorePath, `{"model":"other","texts":[]}`).is(404, "two, many, several")
	s.post(scorePath, `{"texts":["`+strings.Repeat("yaar ", 500)+`"],"include":["explanation"]}`).is(413, "2048 bytes")

	var clients sync.WaitGroup
	for i := range 8 {
		clients.Go(func() {
			response, err := client.Post(s.URL()+scorePath, "", strings.NewReader(texts(append(slices.Repeat([]string{"song"}, i), "idiot yaar")...)))
			if err != nil {
				t.Error(err)
				return
			}
			defer response.Body.Close()
			body, _ := io.ReadAll(response.Body)
			reply{t, response, string(body)}.has(fmt.Sprintf("results.%d.scores", i), alone)
		})
	}
	clients.Wait()
}

func TestFeatureColumns(t *testing.T) {
	var examples []tameez.Example
	for i := range 400 {
		examples = append(examples, tameez.Example{Label: []string{"abusive", "clean"}[i%2],
			Comment: tameez.Comment{Text: fmt.Sprint("w", i/2%20, " w", i/40), Meta: map[string]string{"likes": fmt.Sprint(i%2*100 + i%7)}}})
	}
	m, _, err := tameez.Train(t.Context(), examples, tameez.TrainOptions{FeatureColumns: []string{"likes"}, Threads: 1})
	must(t, err)
	dir := filepath.Join(t.TempDir(), "m")
	must(t, m.Save(dir))
	s := start(t, fmt.Sprintf("models: [{name: m, path: %q}]", dir))
	s.ask(scorePath, `{"comments":[{"text":"w1","meta":{"likes":1}},{"text":"w1","meta":{"likes":"103"}},{"text":"w1","meta":{"likes":null}}]}`).has(
		"results.0.label", `"abusive"`, "results.1.label", `"clean"`)
	s.post(filePath, "text,likes\nw1,1\nw1,103\n").is(200).has("results.0.label", `"abusive"`, "results.1.label", `"clean"`)
	s.post(scorePath, texts("w1")).is(400, "lacks the feature")
	s.post(scorePath, `{"comments":[{"text":"w1","meta":{"likes":"many"}}]}`).is(400, "comment 1: ", "not a number")
	s.ask(analyzePath, analysis("w1", toxicity, ""))
}

func TestBadRequestsSayWhatIsWrong(t *testing.T) {
	s := start(t, "limits: {body_bytes: 10000, comment_bytes: 50, batch: 3}")
	for _, c := range []struct {
		body   string
		status int
		says   string
	}{
		{``, 400, "not valid JSON"},
		{`{"texts":["a"]} more`, 400, "not valid JSON, at byte 16"},
		{`[]`, 400, "the body must be an object"},
		{`{}`, 400, "give either"},
		{`{"texts":[null]}`, 400, "text 1 is null"},
		{`{"texts":[],"comments":[]}`, 400, "give either"},
		{`{"texts":[],"texts":[]}`, 400, "given twice"},
		{`{"texts":"a"}`, 400, `\"texts\" must be a list`},
		{`{"comments":[{"txet":"a"}]}`, 400, `\"comments.0.txet\" is not a known field`},
		{`{"comments":[{"context":"a"}]}`, 400, "comment 1 has no"},
		{`{"comments":[{"text":"a","meta":{"likes":[]}}]}`, 400, "a value of meta"},
		{`{"texts":["a"],"include":["all"]}`, 400, "cannot be included"},
		{`{"texts":["a"],"explain":{"label":"joy"}}`, 400, "no score for"},
		{`{"texts":["a"],"explain":{"method":"ig"}}`, 400, "shap and lime"},
		{`{"texts":` + strings.Repeat("[", 40), 400, "nested deeper"},
		{texts("a", "b", "c", "d"), 413, "3 comments"},
		{texts(make([]string, 1001)...), 413, "1000 members"},
		{texts("a", strings.Repeat("b", 51)), 413, "comment 2 is past"},
		{texts(strings.Repeat("b", 10000)), 413, "the body is past"},
	} {
		s.post(scorePath, c.body).is(c.status, c.says)
	}
	s.post(scorePath, packed(texts(strings.Repeat("b", 1<<20))), "Content-Encoding", "gzip").is(413, "unpacked")
	s.get(scorePath).is(405)
	s.get("/v2/score").is(404)
	s.await("the memory to be given back", func() bool { return s.budget.Held() == 0 })
}

func packed(text string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = io.WriteString(w, text) // to memory
	w.Close()
	return out.String()
}

func TestFiles(t *testing.T) {
	s := start(t, "limits: {body_bytes: 20000, file_rows: 3}")
	file := "id,comment\n1234567890123456789," + abuse + "\n2,\"" + kind + "\"\n"
	s.post(filePath+"?text-column=id", file).is(400, "there is no parameter")
	book := excelize.NewFile()
	for i, row := range [][]string{{"id", "comment"}, {"1234567890123456789", abuse}, {"2", kind}} {
		must(t, book.SetSheetRow("Sheet1", fmt.Sprintf("A%d", i+1), &row))
	}
	workbook, err := book.WriteToBuffer()
	must(t, err)
	lines := `{"id":1234567890123456789,"comment":"` + abuse + "\"}\n" + `{"id":2,"comment":"` + kind + `"}`
	for _, body := range []string{file, packed(file), workbook.String(), lines} {
		s.post(filePath, body).is(200).has("columns", `["id","comment"]`, "text_column", `"comment"`, "rows.0.0", `"1234567890123456789"`,
			"results.0.action", `"block"`, "results.1.action", `"allow"`)
	}
	s.post(filePath, "text,label,gold\na b,x,y\nc d,y,x\n").is(200).has("rows.1.0", `"c d"`)
	s.post(filePath+"?text_column=id", file).is(200).has("text_column", `"id"`)
	s.post(filePath+"?text_column=body", file).is(400, "the file: ", "text_column").has("error.columns", `["id","comment"]`)
	s.post(filePath, "").is(400, "is empty")
	s.post(filePath, file+"3,a\n4,b\n").is(413, "3 rows")
	s.post(filePath, packed(strings.Repeat("a", 1<<20))).is(413, "unpacked")
	s.post(filePath, packed(packed(file))).is(400, "twice packed")

	var swollen bytes.Buffer
	archive := zip.NewWriter(&swollen)
	sheet, err := archive.Create("xl/worksheets/sheet1.xml")
	must(t, err)
	_, err = sheet.Write(make([]byte, 1<<20))
	must(t, err)
	must(t, archive.Close())
	s.post(filePath, swollen.String()).is(413, "unpacked workbook")
}
