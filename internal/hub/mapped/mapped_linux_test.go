package mapped

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"
)

// resident reports whether a file is mapped, and how many kilobytes of the mapping are in memory.
func resident(t *testing.T, path string) (kilobytes int, isMapped bool) {
	maps, err := os.ReadFile("/proc/self/smaps")
	if err != nil {
		t.Fatal(err)
	}
	_, entry, isMapped := strings.Cut(string(maps), path)
	if _, rss, ok := strings.Cut(entry, "Rss:"); ok {
		if _, err := fmt.Sscan(rss, &kilobytes); err != nil {
			t.Fatal(err)
		}
	}
	return kilobytes, isMapped
}

func TestAMappingIsResidentOnlyWhileItIsNeeded(t *testing.T) {
	path, want := filepath.Join(t.TempDir(), "weights"), bytes.Repeat([]byte("0123456"), 1<<20)
	if err := os.WriteFile(path, want, 0o600); err != nil {
		t.Fatal(err)
	}
	f, err := Open(os.DirFS(filepath.Dir(path)), "weights")
	if err != nil {
		t.Fatal(err)
	}
	expect := func(step string, isRight bool, kilobytes int) {
		if got, isMapped := resident(t, path); !isRight || !isMapped || got != kilobytes {
			t.Errorf("%s: right %v, mapped %v, %d kB resident", step, isRight, isMapped, got)
		}
	}
	runtime.GC()
	got := make([]byte, len(want))
	_, err = f.ReadAt(got, 0)
	expect("ReadAt", err == nil && bytes.Equal(got, want), 0)
	expect("Bytes", bytes.Equal(f.Bytes(), want), len(want)>>10)
	f.Evict(1, len(want)-1)
	expect("Evict", true, 0)
	expect("Bytes again", bytes.Equal(f.Bytes(), want), len(want)>>10)
	runtime.KeepAlive(f)

	for range 1000 {
		runtime.GC()
		if _, isMapped := resident(t, path); !isMapped {
			return
		}
		time.Sleep(10 * time.Millisecond)
	}
	t.Error("the mapping outlives its File")
}
