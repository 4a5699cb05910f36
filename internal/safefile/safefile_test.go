//go:build unix

package safefile

import (
	"io/fs"
	"maps"
	"os"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// wantFiles checks every regular file below the current folder.
func wantFiles(t *testing.T, want map[string]string) {
	t.Helper()
	got := map[string]string{}
	must(t, fs.WalkDir(os.DirFS("."), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		data, err := os.ReadFile(path)
		got[path] = string(data)
		return err
	}))
	if !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func wantMode(t *testing.T, path string, want fs.FileMode) {
	t.Helper()
	info, err := os.Stat(path)
	must(t, err)
	if info.Mode().Perm() != want {
		t.Errorf("%s has the mode %v, want %v", path, info.Mode().Perm(), want)
	}
}

func TestFileReplacesOnlyOnCommit(t *testing.T) {
	for commit, want := range map[bool]string{true: "new", false: "old"} {
		t.Chdir(t.TempDir())
		must(t, os.WriteFile("private", []byte("old"), 0o600))
		must(t, os.Symlink("private", "link"))
		f, err := Create("link")
		must(t, err)
		_, err = f.Write([]byte("new"))
		if must(t, err); commit {
			must(t, f.Commit())
		}
		f.Discard()
		wantFiles(t, map[string]string{"private": want})
		wantMode(t, "private", 0o600)
	}
}

func TestFolderIsReplacedWholeOrNotAtAll(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, CheckWritable("a/m"))
	must(t, WriteFolder("a/m", map[string][]byte{"old": []byte("1")}))
	must(t, os.Chmod("a/m", 0o700))
	if err := WriteFolder("a/m", map[string][]byte{"clash": nil, "clash/below": nil}); err == nil {
		t.Error("a file and a folder of one name were written")
	}
	wantFiles(t, map[string]string{"a/m/old": "1"})
	must(t, WriteFolder("a/m/", map[string][]byte{"member/new": []byte("2")}))
	wantFiles(t, map[string]string{"a/m/member/new": "2"})
	wantMode(t, "a/m", 0o700)
}

func TestExchangeInSteps(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, WriteFolder("staged", map[string][]byte{"f": []byte("new")}))
	must(t, WriteFolder("target", map[string][]byte{"f": []byte("old")}))
	if err := exchangeInSteps("absent", "target"); err == nil {
		t.Error("a missing folder was swapped in")
	}
	must(t, exchangeInSteps("staged", "target"))
	wantFiles(t, map[string]string{"target/f": "new", "staged/f": "old"})
}
