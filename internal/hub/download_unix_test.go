//go:build unix

package hub

import (
	"strings"
	"testing"
)

func TestADiskThatFillsUpIsNamedAndTheDownloadResumes(t *testing.T) {
	w := newWorld(t)
	out, _ := child(t, "sh", "-c", `ulimit -f 600 && exec "$0"`).Output()
	if line := string(out); !strings.Contains(line, "file too large; make 1 MB free") || !strings.Contains(line, w.home) {
		t.Errorf("got %q", line)
	}
	wantFile(t, weightsName)
	if ranges := w.storage.seen("Range"); len(ranges) != 2 || ranges[1] == "" {
		t.Errorf("asked for %q", ranges)
	}
}
