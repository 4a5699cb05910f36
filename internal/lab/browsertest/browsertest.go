//go:build browser

// Package browsertest opens pages in headless Chromium, for tests behind the build tag browser.
package browsertest

import (
	"context"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
)

// Page is an open page. When its test ends, each of its Problems fails the test.
type Page struct {
	// Context is for chromedp's own functions.
	Context context.Context

	t        testing.TB
	address  *url.URL
	mu       sync.Mutex
	problems []string
}

// OpenHTML opens a page from a file of its own.
func OpenHTML(t testing.TB, html []byte) *Page {
	t.Helper()
	path := filepath.Join(t.TempDir(), "page.html")
	if err := os.WriteFile(path, html, 0o600); err != nil {
		t.Fatal(err)
	}
	return Open(t, (&url.URL{Scheme: "file", Path: filepath.ToSlash(path)}).String())
}

// Open starts the Chromium that is on PATH, and loads a file or a page of a test's server.
func Open(t testing.TB, address string) *Page {
	t.Helper()
	p := &Page{t: t}
	var err error
	if p.address, err = url.Parse(address); err != nil {
		t.Fatal(err)
	}
	// The browser looks up no name but the page's, so a test stays off the network even when it fails.
	names := "MAP * ~NOTFOUND"
	if host := p.address.Hostname(); host != "" {
		names += ", EXCLUDE " + host
	}
	limited, stop := context.WithTimeout(context.Background(), 5*time.Minute)
	allocator, release := chromedp.NewExecAllocator(limited, append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.DisableGPU, chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-proxy-server", true), chromedp.Flag("host-resolver-rules", names), chromedp.WindowSize(1200, 900))...)
	var closeTab context.CancelFunc
	p.Context, closeTab = chromedp.NewContext(allocator)
	t.Cleanup(func() {
		closeTab()
		release()
		stop()
		for _, problem := range p.Problems() {
			t.Error(problem)
		}
	})
	if err := chromedp.Listen(p.Context, p.hear); err != nil {
		t.Fatalf("starting Chromium: %v", err)
	}
	p.Do(chromedp.Navigate(address))
	return p
}

func (p *Page) hear(event any) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch e := event.(type) {
	case *network.EventRequestWillBeSent:
		if !p.owns(e.Request.URL) {
			p.problems = append(p.problems, "request for "+e.Request.URL)
		}
	case *runtime.EventExceptionThrown:
		problem := e.ExceptionDetails.Text
		if thrown := e.ExceptionDetails.Exception; thrown != nil {
			problem += " " + thrown.Description
		}
		p.problems = append(p.problems, "exception: "+problem)
	case *runtime.EventConsoleAPICalled:
		if e.Type == "error" && len(e.Args) > 0 {
			p.problems = append(p.problems, "console error: "+string(e.Args[0].Value)+e.Args[0].Description)
		}
	case *log.EventEntryAdded: // such as a breach of the page's policy, or a response with an error status
		if e.Entry.Level == "error" {
			p.problems = append(p.problems, "console error: "+e.Entry.Text)
		}
	}
}

// owns reports whether an address stays within the page's own file or server.
func (p *Page) owns(address string) bool {
	u, err := url.Parse(address)
	return err == nil && (slices.Contains([]string{"data", "blob", "about"}, u.Scheme) ||
		u.Scheme == p.address.Scheme && u.Host == p.address.Host && (u.Scheme != "file" || u.Path == p.address.Path))
}

// Problems takes the requests that left the page, and the console's errors, so far. A test that expects some calls it.
func (p *Page) Problems() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	problems := p.problems
	p.problems = nil
	return problems
}

// Do takes steps, and ends the test if one fails.
func (p *Page) Do(steps ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	if err := chromedp.Do(p.Context, steps...); err != nil {
		p.t.Fatal(err)
	}
}

// Get gives an action's result, and ends the test if it fails.
func Get[T any](p *Page, action chromedp.Action[T]) T {
	p.t.Helper()
	result, err := chromedp.Run(p.Context, action)
	if err != nil {
		p.t.Fatal(err)
	}
	return result
}

// Eval gives the value of a JavaScript expression, or of its promise.
func Eval[T any](p *Page, expression string) T {
	p.t.Helper()
	return Get(p, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise))
}
