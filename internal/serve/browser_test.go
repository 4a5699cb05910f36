//go:build browser

package serve

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/tameez/tameez"
	"github.com/tameez/tameez/internal/catalog"
	"github.com/tameez/tameez/internal/lab/browsertest"
	"github.com/tameez/tameez/internal/model"
	"github.com/tameez/tameez/internal/model/modeltest"
	"github.com/tameez/tameez/internal/serve/roster"
	"github.com/tameez/tameez/internal/table"
)

const markup = `<img src=x onerror="document.title='ran'"><script>document.title='ran'</script>&amp;`

type tab struct {
	*browsertest.Page
	t *testing.T
}

func visit(t *testing.T, s *running) tab { return tab{browsertest.Open(t, s.URL()), t} }

// js formats a script, in which $ finds an element and each %s is a value as JSON.
func js(format string, values ...string) string {
	for _, value := range values {
		quoted, _ := json.Marshal(value)
		format = strings.Replace(format, "%s", string(quoted), 1)
	}
	return "(async $ => " + format + ")(selector => document.querySelector(selector))"
}

func (p tab) run(script string, values ...string) {
	p.t.Helper()
	browsertest.Eval[bool](p.Page, js("{"+script+"; return true}", values...))
}

// sees waits for an expression to be true.
func (p tab) sees(expression string, values ...string) {
	p.t.Helper()
	for deadline := time.Now().Add(20 * time.Second); !browsertest.Eval[bool](p.Page, js("!!("+expression+")", values...)); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			p.t.Fatalf("not so: %s %q\nThe page says:\n%.3000s", expression, values, browsertest.Eval[string](p.Page, "document.body.innerText"))
		}
	}
}

func (p tab) reads(selector, text string) {
	p.t.Helper()
	p.sees(`$(%s)?.checkVisibility() && $(%s).textContent.includes(%s)`, selector, selector, text)
}

func (p tab) set(selector, value string) {
	p.t.Helper()
	p.run(`const field = $(%s); field.value = %s; for (const kind of ["input", "change"]) field.dispatchEvent(new Event(kind, {bubbles: true}))`, selector, value)
}

func (p tab) press(selector, keys string) {
	p.t.Helper()
	p.Do(chromedp.Focus(chromedp.CSS(selector)), chromedp.KeyEvent(keys))
}

func (p tab) choose(content string) {
	p.t.Helper()
	p.Do(chromedp.SetUploadFiles(chromedp.CSS("#file"), []string{write(p.t, content)}))
}

// refused takes the console's errors, each of which must be of the given kind.
func (p tab) refused(kind string) {
	p.t.Helper()
	for _, problem := range p.Problems() {
		if !strings.Contains(problem, kind) {
			p.t.Error(problem)
		}
	}
}

func (p tab) download() string {
	p.t.Helper()
	dir := p.t.TempDir()
	_, err := chromedp.CallBrowser(p.Context, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{Behavior: "allow", DownloadPath: dir})
	must(p.t, err)
	p.press("#download", kb.Enter)
	for ; ; time.Sleep(20 * time.Millisecond) {
		must(p.t, p.Context.Err())
		if saved, _ := os.ReadFile(filepath.Join(dir, "file-scored.csv")); len(saved) > 0 {
			return string(saved)
		}
	}
}

// photograph saves the page in the folder that TAMEEZ_SCREENSHOTS names, if any.
func (p tab) photograph(name string) {
	if dir := os.Getenv("TAMEEZ_SCREENSHOTS"); dir != "" {
		must(p.t, os.WriteFile(filepath.Join(dir, name+".png"), browsertest.Get(p.Page, chromedp.FullScreenshot(100)), 0o600))
	}
}

// scoredCSV is what "tameez score --threshold" writes for rows whose text is in the second column, after a byte order mark.
func scoredCSV(t *testing.T, m *catalog.Model, threshold float64, rows [][]string) string {
	m, err := m.WithThreshold(threshold)
	must(t, err)
	several := m.Kind == model.SeveralLabels
	ours := []string{"tameez_label"}
	if several {
		ours = append(ours, "tameez_labels")
	}
	for _, name := range append(m.ScoreNames(), "warning") {
		ours = append(ours, "tameez_"+name)
	}
	out, _ := table.AppendCSV([]byte("\ufeff"), slices.Concat(rows[0], table.UniqueNames(rows[0], ours)))
	for _, row := range rows[1:] {
		comment := model.Comment{Text: row[1]}
		scores, err := m.Score(t.Context(), []model.Comment{comment}, 1)
		must(t, err)
		cells := append(slices.Clone(row), m.LabelOf(scores.Data))
		if several {
			cells = append(cells, strings.Join(m.LabelsOf(scores.Data), ";"))
		}
		for k := range m.ScoreNames() {
			cells = append(cells, fmt.Sprintf("%.6f", m.Task.Score(scores.Data, k)))
		}
		out, _ = table.AppendCSV(out, append(cells, string(m.Warn(&comment))))
	}
	return string(out)
}

func plainCSV(t *testing.T, rows [][]string) string {
	var out strings.Builder
	must(t, csv.NewWriter(&out).WriteAll(rows))
	return out.String()
}

func TestPlaygroundScoresAsYouType(t *testing.T) {
	s := start(t, "limits: {comment_bytes: 500}")
	p := visit(t, s)
	p.sees(`document.activeElement.id === "text" && !$("#model").checkVisibility() && !$("#context").checkVisibility()`)
	p.Do(chromedp.KeyEvent("tu kuttaaa hai"))
	p.reads("#normalized", "hai")
	p.reads("#matches", "kuttaaa listed as kutta")
	p.reads("#languages", "Hindi in Latin letters")
	p.reads(".scores", fmt.Sprintf("abusive%.3f", s.ask(scorePath, texts("tu kuttaaa hai")).number("results.0.scores.abusive")))

	p.set("#text", "😀 "+markup+" \u202e "+abuse)
	p.reads("#comment-status", "abusive. Block")
	p.sees(`$("#weights .written").textContent === %s`, "😀 "+markup+" \ufffd "+abuse)
	p.sees(`[...document.querySelectorAll("#weights .written mark.for")].some(mark => mark.textContent === "fucking")`)
	p.sees(`!$("img") && document.scripts.length === 1 && document.title !== "ran"`)

	p.set("#text", "")
	p.reads("#comment-hint", "as you type")
	_, err := chromedp.Call(p.Context, input.ImeSetComposition, input.ImeSetCompositionParams{Text: "नमस्", SelectionStart: 4, SelectionEnd: 4})
	must(t, err)
	p.reads("#normalized", "नमस्")
	_, err = chromedp.Call(p.Context, input.InsertText, input.InsertTextParams{Text: "नमस्ते"})
	must(t, err)
	p.sees(`$("#text").value === "नमस्ते" && $("#normalized [lang=hi]")?.textContent === "नमस्ते"`)
	p.sees(`(await import("./assets/language.js")).ranges("😀किताब")({start: 2, end: 4}).join() === "2,6"`)

	p.set("#text", bengali)
	p.reads(".outcome", "not judgedSend for review")
	p.reads("#verdict .warning", "never learnt")
	p.sees(`!$("#verdict").innerText.includes("clean")`)

	// The first answer has arrived, but is held back until the second is shown.
	p.run(`const real = fetch; window.fetch = async (...request) => {
		window.fetch = real;
		const answer = await (await real(...request)).json();
		return {ok: true, json: () => new Promise(resolve => window.release = () => resolve(answer))};
	}`)
	p.set("#text", abuse)
	p.sees(`window.release`)
	p.set("#text", kind)
	p.reads(".outcome", "cleanAllow")
	p.run(`release(); await new Promise(resolve => setTimeout(resolve))`)
	p.reads(".outcome", "cleanAllow")

	for i, language := range []string{"Hindi", "Hindi", "Tamil", "Malayalam", "English"} {
		for tone, label := range []string{"clean", "abusive"} {
			p.press(fmt.Sprintf("#examples div:nth-child(%d) button:nth-of-type(%d)", tone+1, i+1), kb.Enter)
			p.sees(`$("#weights .written").textContent === $("#text").value`)
			p.reads(".outcome", label)
			p.reads("#languages .caption", language)
		}
	}

	p.set("#text", strings.Repeat("क", 200))
	p.reads("#comment-problem", "up to 500 bytes")
	p.sees(`!$(".outcome")`)
	p.run(`const real = fetch; window.fetch = async () => (window.fetch = real, new Response("", {status: 429}))`)
	p.set("#text", kind)
	p.reads("#comment-problem", "too busy")
	p.press("#comment-problem button", kb.Enter)
	p.reads(".outcome", "clean")
	s.stop()
	s.stopped.Wait()
	p.set("#text", abuse)
	p.reads("#comment-problem", "cannot be reached")
	p.refused("ERR_CONNECTION")
}

func TestPlaygroundScoresAFile(t *testing.T) {
	p := visit(t, start(t, ""))
	p.reads("#file-limits", "4 MiB")
	rows := [][]string{{"id", "comment", "<b>नाम</b>", "Tameez_Label"}}
	odd := []string{"=1+1", " @x", "-5", "-5a", "+1e-3", "+.5", "-", "a;b", "two\nlines", `say "hi"`, "-क", "007"}
	for i, text := range []string{abuse, kind, bengali, "", markup, "tu bilkul gadha hai", "चुप कर बेवकूफ", "இந்தப் பாடல் மிகவும் அருமை",
		"പോടാ പട്ടി, നീ ഒരു മണ്ടൻ ആണ്", "=you idiot", "pagal hai kya \u202e yaar", strings.Repeat("ha", 60)} {
		rows = append(rows, []string{fmt.Sprint(1234567890123456700 + i), text, odd[i], "<u>"})
	}
	p.choose(plainCSV(t, rows))
	p.reads("#file-status", "of 12 rows are flagged")
	p.reads("#file-notes", "1 row: unknown script")
	p.reads("#rows", markup)
	p.reads("#rows", "<b>नाम</b>: =1+1")
	p.reads("#rows tr.unjudged", "not judged")
	p.sees(`!$("img, b, u") && document.title !== "ran" && $("#rows [lang=ta]") && !document.body.textContent.includes("\u202e")`)
	p.press(`[aria-label="Explain row 9"]`, kb.Enter)
	p.reads("#weights", "മണ്ടൻ")
	p.photograph("desktop")

	p.run(`window.realFetch = fetch; window.fetch = () => console.error("the threshold made a request")`)
	p.press("#slider", kb.End+kb.ArrowLeft+kb.ArrowLeft)
	p.reads("#threshold-note", "--threshold 0.98.")
	m, err := catalog.Builtin()
	must(t, err)
	want := scoredCSV(t, m, 0.98, rows)
	if got := p.download(); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	flagged := fmt.Sprint(strings.Count(want, ",abusive,"))
	p.set("#show", "flagged")
	p.sees(`$("#file-status strong").textContent === %s && $("#rows").rows.length === +%s`, flagged, flagged)
	p.set("#threshold", "7")
	p.reads("#threshold-note", "still follow 0.98")
	p.set("#show", "all")
	p.press("#own-threshold", kb.Enter)
	p.run(`window.fetch = realFetch`)

	p.run(`window.missed = new Set([...document.querySelectorAll("a, button, input, select, textarea, summary")].filter(e => e.checkVisibility()));
		window.stops = missed.size;
		addEventListener("focusin", ({target}) => {
			const named = target.labels?.length || target.ariaLabel || target.textContent;
			if (named && getComputedStyle(target.closest("#drop") ?? target).outlineStyle === "solid") missed.delete(target);
		})`)
	p.press("#examples button", strings.Repeat(kb.Tab, browsertest.Eval[int](p.Page, "stops")-1))
	p.sees(`missed.size === 0`)

	p.Do(chromedp.EmulateViewport(360, 740, chromedp.EmulateMobile, chromedp.EmulateTouch))
	_, err = chromedp.Call(p.Context, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: "dark"}}})
	must(t, err)
	p.set("#text", "tu bilkul gadha hai yaar, stop this बकवास")
	p.reads("#normalized", "gadha")
	p.photograph("phone")
	p.sees(`document.documentElement.scrollWidth <= 360`)
	p.sees(`[...document.querySelectorAll("button, select, summary, #slider, #threshold")].every(e => !e.checkVisibility() || e.offsetHeight >= 43)`)

	p.choose(strings.Repeat(`{"<i>":"this is a very nice song","second":"you are a stupid idiot"}
{"<i>":"we all like it a lot","second":"go away you silly fool"}
`, 5))
	p.reads("#file-status", "Which column")
	p.refused("400")
	p.sees(`document.activeElement.id === "text-column" && $("#text-column").options[1].text === "<i>"`)
	p.Do(chromedp.KeyEvent(kb.ArrowDown))
	p.reads("#file-status", "0 of 10 rows")

	p.run(`const dataTransfer = new DataTransfer();
		dataTransfer.items.add(new File(["text\n" + "nice song\n".repeat(29999) + %s], "many.csv"));
		$("#drop").dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true, cancelable: true}))`, abuse)
	p.reads("#file-status", "1 of 30,000 rows is flagged")
	p.reads("#rows tr", "30000"+abuse)
	p.set("#order", "lowest")
	p.press("#next", kb.Enter)
	p.reads("#place", "21 to 40 of 30,000")
	p.sees(`$("#rows").rows.length === 20 && !$("#rows .flagged")`)
	p.choose(strings.Repeat("a", 5<<20))
	p.reads("#file-problem", "takes up to 4 MiB")
}

func TestPlaygroundWithAKeyAndModelsOfEveryKind(t *testing.T) {
	rows := [][]string{{"id", "text"}}
	var examples []tameez.Example
	for i, row := range modeltest.Rows(300, 1) {
		if i < 30 {
			rows = append(rows, []string{fmt.Sprint(i), row["text"]})
		}
		examples = append(examples, tameez.Example{Label: []string{"abusive", "clean"}[i%2],
			Comment: tameez.Comment{Text: row["text"], Meta: map[string]string{"likes": fmt.Sprint(i%2*100 + i%7)}}})
	}
	trained, _, err := tameez.Train(t.Context(), examples, tameez.TrainOptions{FeatureColumns: []string{"likes"}, Threads: 1})
	must(t, err)
	paths := map[string]string{"likes": filepath.Join(t.TempDir(), "m"), "many": folder(t, modeltest.ManyClasses()), "several": folder(t, modeltest.SeveralLabels())}
	must(t, trained.Save(paths["likes"]))
	s := start(t, fmt.Sprintf("key_file: %q\nmodels: [{name: likes, path: %q}, {name: many, path: %q}, {name: several, path: %q}]",
		write(t, testKey), paths["likes"], paths["many"], paths["several"]))
	p := visit(t, s)

	p.sees(`document.activeElement.id === "key" && $("#tools").hidden && !$(".problem")`)
	p.Do(chromedp.KeyEvent("wrong" + kb.Enter))
	p.reads("#server-problem", "did not accept that key")
	p.Do(chromedp.KeyEvent(testKey + kb.Enter))
	p.sees(`document.activeElement.id === "text"`)
	p.sees(`localStorage.length + sessionStorage.length === 0 && !document.cookie && !location.search && !$("#key").value`)
	p.refused("401")

	p.set("#text", "idiot yaar")
	for likes, label := range map[string]string{"1": "abusive", "103": "clean"} {
		p.set("[name=likes]", likes)
		p.sees(`$("#verdict").ariaBusy === "false"`)
		p.reads(".outcome", label)
	}

	for _, name := range []string{"many", "several"} {
		p.set("#model", name)
		p.reads("#context", "")
		p.reads(".scores", "threat")
		p.sees(`$("#verdict").ariaBusy === "false" && $("#weights .caption").textContent.includes("the score for")`)
		p.choose(plainCSV(t, rows))
		p.reads("#file-status", "of 30 rows")
		p.photograph(name)
		m, err := open(t.Context(), roster.Spec{Path: paths[name]})
		must(t, err)
		for _, threshold := range []float64{0.01, 0.55, 0.986} {
			p.set("#threshold", fmt.Sprint(threshold))
			if got, want := p.download(), scoredCSV(t, m, threshold, rows); got != want {
				t.Errorf("%s at %v gave\n%s\nwant\n%s", name, threshold, got, want)
			}
		}
	}
	// A checkpoint's classes have equal thresholds, and a trained model's do not.
	p.sees(`(await import("./assets/decide.js")).decide(
		{kind: "many_classes", labels: ["a", "clean", "b"], harmless: "clean", class_thresholds: [0.5, 0.5, 0.1]},
		{label: "clean", scores: {a: 0.2, clean: 0.7, b: 0.1}}, 0.3).label === "b"`)

	hash := func() string { return strings.Trim(s.get("/v1/models", "X-Api-Key", testKey).at("models.2.hash"), `"`) }
	before := hash()
	must(t, os.RemoveAll(paths["several"]))
	must(t, os.CopyFS(paths["several"], modeltest.TwoClasses()))
	s.reload <- os.Interrupt
	s.await("the swap", func() bool { return hash() != before })
	p.set("#text", "thanks yaar")
	p.reads("#about", hash())
	p.reads(".scores", "abusive")
	p.reads("#chart-title", "abusive")
}
