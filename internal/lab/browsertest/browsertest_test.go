//go:build browser

package browsertest

import (
	"strings"
	"testing"
)

func TestProblemsAreHeard(t *testing.T) {
	p := OpenHTML(t, []byte(`<!doctype html><meta http-equiv="Content-Security-Policy" content="style-src 'none'">
		<img src="beside.png"><p style="color: red"><script>console.error("said"); throw new Error("thrown")</script>`))
	problems := strings.Join(p.Problems(), "\n")
	for _, want := range []string{"request for file://", "said", "thrown", "Content Security Policy"} {
		if !strings.Contains(problems, want) {
			t.Errorf("%q is not among the problems:\n%s", want, problems)
		}
	}
}
