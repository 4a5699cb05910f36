//go:build browser

package report

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/tameez/tameez/internal/explain"
	"github.com/tameez/tameez/internal/lab/browsertest"
	"github.com/tameez/tameez/internal/model/dataset"
	"github.com/tameez/tameez/internal/model/modeltest"
	"github.com/tameez/tameez/internal/table"
	"github.com/tameez/tameez/internal/workflow"
)

const (
	markup = `</title></svg><img src=x onerror="document.title='ran'"><script>document.title='ran'</script>&amp;`
	indic  = "नमस्ते வணக்கம் നമസ്\u200cകാരം"
)

// marked puts markup and Indic text wherever a user's text can stand.
func marked(data dataset.Table) dataset.Table {
	labels := map[string]string{"clean": "clean", "insult": `<b>गाली</b>"`, "threat": "மிரட்டல்_அச்சுறுத்தல்_\u202eപ്രയോഗം"}
	for i := range data.Rows {
		r := &data.Rows[i]
		r.Text, r.Labels = indic+" "+markup+" "+r.Text, []string{labels[r.Labels[0]]}
		r.File, r.Language, r.By = "<u>.csv", []string{"<i>", "മലയാളം"}[i%2], []string{"<s>", markup}[i/2%2]
	}
	return data
}

func TestTheReportInChromium(t *testing.T) {
	data := marked(mislabelled(60, "kind"))
	page := evaluated(t, marked(modeltest.Table(modeltest.Rows(300, 1), "kind")), workflow.EvalRequest{Data: data, By: true})
	page.Title, page.By, page.Warnings = markup, "<q>", []string{markup}
	page.Data = looked(t, data, table.Column{Name: markup, Cells: slices.Repeat([]string{"1", "2", "5"}, 20)})
	out := build(t, page)
	p := browsertest.OpenHTML(t, out.HTML)
	holds := func(what, expression string) {
		t.Helper()
		if !browsertest.Eval[bool](p, expression) {
			t.Errorf("not so: %s", what)
		}
	}

	holds("markup makes no element", `!document.querySelector("img, b, i, u, s, q") && document.scripts.length === 1`)
	holds("the title is text", fmt.Sprintf(`document.title === %q`, markup))
	holds("the style sheet applies", `getComputedStyle(document.querySelector(".blocks")).display === "grid"`)
	holds("no bidi control is left", `!document.body.textContent.includes("\u202e")`)
	holds("a mistake reads as it was written", fmt.Sprintf(`document.querySelector("#mistakes .comment p").textContent.startsWith(%q)`, indic+" "+markup))
	holds("mistakes are explained", `!!document.querySelector("#mistakes mark")`)
	if clipped := browsertest.Eval[[]string](p, `[...document.querySelectorAll("svg text")].filter(text => {
		const box = text.getBoundingClientRect(), frame = text.ownerSVGElement.getBoundingClientRect();
		return box.left < frame.left - 1 || box.right > frame.right + 1 || box.top < frame.top - 1 || box.bottom > frame.bottom + 1;
	}).map(text => text.closest("figure").id + ": " + text.textContent)`); len(clipped) > 0 {
		t.Errorf("text runs out of its plot: %q", clipped)
	}

	tip := func() string {
		return browsertest.Eval[string](p, `document.querySelector(".tip:not([hidden]) bdi")?.textContent ?? ""`)
	}
	type place struct {
		X, Y float64
		Text string
	}
	spot := func(i int) place {
		return browsertest.Eval[place](p, fmt.Sprintf(`(use => {
			use.scrollIntoView({block: "center"});
			const at = new DOMPoint(use.x.baseVal.value, use.y.baseVal.value).matrixTransform(use.ownerSVGElement.getScreenCTM());
			return {X: at.x, Y: at.y, Text: use.textContent.split("\n")[1]};
		})(document.querySelectorAll("#map use")[%d])`, i))
	}
	at := spot(3)
	if p.Do(chromedp.MouseEvent("mouseMoved", at.X, at.Y)); tip() != at.Text || !strings.HasPrefix(at.Text, indic+" "+markup) {
		t.Errorf("hovering shows %q for %q", tip(), at.Text)
	}
	if p.Do(chromedp.MouseEvent("mouseMoved", 1, 1)); tip() != "" {
		t.Error("the tip stays when the pointer leaves")
	}
	if p.Do(chromedp.Focus(chromedp.CSS(".points")), chromedp.KeyEvent(kb.Enter+kb.Enter)); tip() != spot(1).Text {
		t.Errorf("Enter, twice, shows %q", tip())
	}
	ring := `document.querySelector("#map circle").cx.baseVal.value`
	p.Do(chromedp.KeyEvent(kb.ArrowLeft))
	left := browsertest.Eval[float64](p, ring)
	if p.Do(chromedp.KeyEvent(kb.ArrowRight)); browsertest.Eval[float64](p, ring) <= left {
		t.Error("the right arrow does not move right")
	}
	if p.Do(chromedp.KeyEvent(kb.Escape)); tip() != "" {
		t.Error("the tip stays after Escape")
	}

	folder := t.TempDir()
	_, err := chromedp.CallBrowser(p.Context, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{Behavior: "allow", DownloadPath: folder})
	must(t, err)
	for name, want := range map[string][]byte{"labels.csv": out.Files["tables/labels.csv"], "labels.svg": out.Files["plots/labels.svg"]} {
		p.Do(chromedp.Click(chromedp.CSS(fmt.Sprintf("a[download=%q]", name))))
		var got []byte
		for err = os.ErrNotExist; (err != nil || len(got) == 0) && p.Context.Err() == nil; time.Sleep(20 * time.Millisecond) {
			got, err = os.ReadFile(filepath.Join(folder, name))
		}
		if unquote := strings.NewReplacer("&#34;", `"`); strings.TrimSpace(unquote.Replace(string(got))) != strings.TrimSpace(unquote.Replace(string(want))) {
			t.Errorf("%s is saved as\n%s\nwant\n%s", name, got, want)
		}
	}

	p.Do(chromedp.EmulateViewport(360, 740, chromedp.EmulateMobile, chromedp.EmulateTouch))
	holds("the page fits a phone", `document.documentElement.scrollWidth <= 360`)
	at = spot(7)
	if p.Do(chromedp.TapXY(at.X, at.Y)); tip() != at.Text {
		t.Errorf("a tap shows %q for %q", tip(), at.Text)
	}
	holds("the tip fits a phone", `document.querySelector(".tip").getBoundingClientRect().right <= 360`)
}

func TestExplanationsInChromium(t *testing.T) {
	var html bytes.Buffer
	must(t, ExplanationsStart(&html, markup))
	html.Write(AppendExplanation(nil, markup, indic+markup, explain.Explanation{Words: []explain.Word{{End: len("नमस्ते"), Weight: 0.5}}}))
	must(t, ExplanationsEnd(&html))
	p := browsertest.OpenHTML(t, html.Bytes())
	got := browsertest.Eval[[]string](p, `[document.title, document.querySelector(".comment p").textContent, getComputedStyle(document.querySelector(".comment mark")).borderBottomStyle]`)
	if want := []string{markup, indic + markup, "solid"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
