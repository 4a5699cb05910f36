package vecfile

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/tameez/tameez/internal/model"
)

const rows = "the 0.5 -1.25 3e-2\n42 1 2 3\nनहीं\u00a0तो -0.125 0.0 7\n"

var words, table = []string{"the", "42", "नहीं\u00a0तो"}, []float32{0.5, -1.25, 0.03, 1, 2, 3, -0.125, 0, 7}

func binaryFile(header, afterRow string, table []float32) string {
	data := []byte(header)
	for i, word := range words {
		data, _ = binary.Append(append(data, word+" "...), binary.LittleEndian, table[3*i:3*i+3])
		data = append(data, afterRow...)
	}
	return string(data)
}

func zipped(text string) string {
	var packed strings.Builder
	w := gzip.NewWriter(&packed)
	fmt.Fprint(w, text)
	w.Close()
	return packed.String()
}

func fixture(t testing.TB, name string) string {
	data, err := os.ReadFile("../testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func write(t testing.TB, content string) string {
	path := filepath.Join(t.TempDir(), "words")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func read(t *testing.T, content string) (f *File, warnings string, err error) {
	f, err = Read(t.Context(), model.Job{Warn: func(line string) { warnings += line + "\n" }}, write(t, content), nil)
	return f, warnings, err
}

func TestFilesReadAlikeHoweverTheyWereSaved(t *testing.T) {
	utf16 := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder()
	files := map[string]string{"binary": binaryFile("3 3\n", "\n", table), "binary without breaks": binaryFile("3 3\n", "", table)}
	for _, text := range []string{rows, "3 3\n" + rows} {
		wide, _ := utf16.String(text)
		for name, content := range map[string]string{
			"plain": text, "BOM": byteOrderMark + text, "UTF-16": wide, "no last newline": strings.TrimSpace(text),
			"CRLF":            strings.ReplaceAll(text, "\n", "\r\n"),
			"trailing spaces": strings.ReplaceAll(text, "\n", " \n"),
			"empty lines":     "\n" + strings.ReplaceAll(text, "\n", "\n \n"),
			"tabs":            strings.ReplaceAll(text, " ", "\t"),
			"columns":         " " + strings.NewReplacer(" ", "   ", "\n", "\n ").Replace(text),
		} {
			files[name+", starting "+text[:3]] = content
		}
	}
	for name, content := range files {
		for _, content := range []string{content, zipped(content)} {
			if f, warnings, err := read(t, content); err != nil || warnings != "" || !slices.Equal(f.Words, words) || !slices.Equal(f.Table, table) {
				t.Errorf("%s gives %v, %q and %v", name, f, warnings, err)
			}
		}
	}
}

func TestWordsMayHoldSpaces(t *testing.T) {
	f, _, err := read(t, ". . . 1 2\n. 3 4\nat name@domain.com 5 6\n\u0085 7 8\n")
	if err != nil || !slices.Equal(f.Words, []string{". . .", ".", "at name@domain.com", "\u0085"}) || fmt.Sprint(f.Table) != "[1 2 3 4 5 6 7 8]" {
		t.Errorf("it gives %v and %v", f, err)
	}
}

func TestOddWordsAreToldOf(t *testing.T) {
	f, warnings, err := read(t, "4 2\ncaf\xe9 1 2\nb 3 4\nb 5 6\nb 7 8\n")
	if err != nil || fmt.Sprint(f.Table) != "[1 2 3 4]" {
		t.Fatalf("it gives %v and %v", f, err)
	}
	for _, want := range []string{`words: line 4: the word "b" is repeated (2 such words in all); its first`, `line 2: the word "caf\xe9" is not UTF-8`} {
		if !strings.Contains(warnings, want) {
			t.Errorf("the warnings are %q, without %q", warnings, want)
		}
	}
}

func TestDamageIsNamed(t *testing.T) {
	fastText, whole := fixture(t, "skipgram.bin"), binaryFile("3 3\n", "\n", table)
	patched := func(at int, value uint32) string {
		return fastText[:at] + string(binary.LittleEndian.AppendUint32(nil, value)) + fastText[at+4:]
	}
	for _, c := range [][2]string{
		{rows + "x 1 2\n", "line 4: the word has 2 values, but that of line 1 has 3"},
		{rows + "x 1  2\n", "line 4: the word has 2 values, not 3"},
		{rows + "x\n", "line 4: the word has 0 values"},
		{rows + "x 1 2 3 4\n", "line 4: the word has 4 values"},
		{rows + "x 1 2 3 y 4 5 6\n", "line 4: the word has 7 values"},
		{rows + "x 1 2", "line 4: the file ends after 2 of this word's 3 values, so it is cut short"},
		{rows + "x 1 nan 3\n", `line 4: value 2 is "nan", not a finite number`},
		{rows + "x 1 2 1e99\n", `line 4: value 3 is "1e99", not a finite number`},
		{"x 0,5 1,5\n", `line 1: value 1 is "0,5"; write it with a decimal point`},
		{"3 4\n" + rows, "line 2: the word has 3 values, but the header gives 4"},
		{"3 2\n" + rows, "line 2: the word has 3 values, but the header gives 2"},
		{"2 3\n" + rows, "line 4: there are more words than the 2 that the header gives"},
		{"2000000000 3\n" + rows, "line 4: the file ends after 3 words, but its header gives 2000000000"},
		{"3 99999999999999999999\n" + rows, "line 1: the header gives 3 words of"},
		{" \n", "is empty"},
		{strings.ReplaceAll(rows, "\n", "\r"), "its lines end in carriage returns alone"},
		{"text,label\nhello there,1\n", "line 1: this is neither a header nor a word and its values"},
		{"the 5012\nof 3001\n", "these are not word vectors"},
		{"we met 3 of them\n", "these are not word vectors"},
		{strings.Repeat("x", blockSize+1), "line 1 is longer than 2 MB"},
		{"PK\x03\x04", "is a zip archive; unpack it"},
		{"\x80\x04\x95", "save_word2vec_format"},
		{zipped(rows)[:40], "the compressed data is cut short"},
		{whole[:len(whole)-3], "word 3: the file is cut short"},
		{binaryFile("4 3\n", "\n", table), "word 4: the file ends here, but its header gives 4 words"},
		{binaryFile("2 3\n", "\n", table), "word 3: the file goes on past the 2 words"},
		{binaryFile("3 2\n", "\n", table), "word 2: it does not begin where the header's width of 2 puts it"},
		{binaryFile("3 4\n", "", table), "word 2: it does not begin where the header's width of 4 puts it"},
		{binaryFile("3 3\n", "", append(table[:8:8], float32(math.NaN()))), "word 3: value 3 is NaN"},
		{fixture(t, "supervised.ftz"), "is a quantised fastText model (.ftz)"},
		{fastText[:50], "the header: the file is cut short"},
		{fastText[:110], "word 2: the file is cut short"},
		{fastText[:6000], "of subwords: the file is cut short"},
		{fastText[:len(fastText)-1], "after the vectors: the file is cut short"},
		{patched(4, 13), "of version 13"},
		{patched(8, 19), "of 19 values, but the table is"},
		{patched(40, math.MaxInt32), "the sizes in the header contradict"},
		{patched(48, 1000), "subwords of up to 1000 characters"},
	} {
		if _, _, err := read(t, c[0]); err == nil || !strings.Contains(err.Error(), c[1]) || !strings.Contains(err.Error(), "words: ") {
			t.Errorf("the error is %v, and should name the file and say %q", err, c[1])
		}
	}
}

func TestAFileOfManyBlocks(t *testing.T) {
	const count = 150_000
	var text []byte
	for i := range count {
		text = fmt.Appendf(text, "word%d %d 0.123456789012 -0.5\n", i, i)
	}
	f, _, err := read(t, string(text))
	if err != nil || len(f.Words) != count || len(text) < 2*blockSize {
		t.Fatal(err)
	}
	for i, word := range f.Words {
		if word != "word"+strconv.Itoa(i) || f.Table[3*i] != float32(i) || f.Table[3*i+2] != -0.5 {
			t.Fatalf("row %d is %s %v", i, word, f.Table[3*i:][:3])
		}
	}
	damaged := strings.NewReplacer(" 140000 ", " inf ", " 140100 ", " x ", " 140200 ", " ").Replace(string(text))
	if _, _, err := read(t, damaged); err == nil || !strings.Contains(err.Error(), "line 140001: ") {
		t.Errorf("the first of three faults is told as %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if _, err := Read(ctx, model.Job{Progress: func(string, int, int) { cancel() }}, write(t, string(text)), nil); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled read gives %v", err)
	}
}

func checkDecimal(t rapid.TB, text string) {
	if got, size := plainDecimal([]byte(text)); size > 0 {
		if want, err := strconv.ParseFloat(text[:size-1], 32); err != nil || math.Float32bits(got) != math.Float32bits(float32(want)) {
			t.Fatalf("%q reads as %v, not %v", text, got, want)
		}
	}
}

func TestDecimalsGetTheBitsThatStrconvGives(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		checkDecimal(t, rapid.StringMatching(`-?[0-9]\.[0-9]{0,22} `).Draw(t, "text"))
		low := rapid.Float32Range(0, 9).Draw(t, "low")
		checkDecimal(t, fmt.Sprintf("%.14f ", (float64(low)+float64(math.Nextafter32(low, 10)))/2))
	})
}

func FuzzDecimal(f *testing.F) {
	f.Add("-0.12345 1")
	f.Fuzz(func(t *testing.T, text string) { checkDecimal(t, text) })
}

func FuzzRead(f *testing.F) {
	for _, seed := range []string{rows, "3 3\n" + rows, ". . . 1\t2\r\n", binaryFile("3 3\n", "\n", table), zipped(rows), fixture(f, "whole-words.bin")} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		r := newReader(model.Job{}, nil)
		r.size = int64(len(data))
		if r.readAny(bytes.NewReader(data)) != nil {
			return
		}
		if len(r.Words) == 0 || len(r.Index) != len(r.Words) || len(r.Table) != (len(r.Words)+r.Buckets)*r.Width {
			t.Fatalf("%d words and %d buckets of width %d have %d values", len(r.Words), r.Buckets, r.Width, len(r.Table))
		}
		if slices.ContainsFunc(r.Table, func(x float32) bool { return !isFinite(x) }) {
			t.Fatal("a value is not finite")
		}
	})
}
