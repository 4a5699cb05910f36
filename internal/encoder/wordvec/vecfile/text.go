package vecfile

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/tameez/tameez/internal/parallel"
)

const (
	// blockSize is the text that is parsed at a time, and so the longest line.
	blockSize = 2 << 20
	// linesEach is a thread's share of a block at a time.
	linesEach = 32
)

// block is some whole lines, and then maybe the start of another.
type block struct {
	data  []byte
	whole int
	last  bool
	err   error
}

func (b *block) fill(in io.Reader, start []byte) {
	buffer := bytes.NewBuffer(append(b.data[:0], start...))
	_, err := io.CopyN(buffer, in, int64(blockSize-len(start)))
	b.data, b.last = buffer.Bytes(), errors.Is(err, io.EOF)
	if b.whole = len(b.data); !b.last {
		b.whole, b.err = bytes.LastIndexByte(b.data, '\n')+1, err
	}
}

// pendingRow is the values of a word that was kept, yet to be parsed.
type pendingRow struct {
	values []byte
	line   int
}

// textReader reads rows of a word and its values, with or without a header before them.
type textReader struct {
	*reader
	line int
	// firstRow is the line of the first row.
	firstRow int
	pending  []pendingRow
}

// readText finds the words of a block on one thread. Then all parse its values, while one fetches the next.
func (r *reader) readText(line int) error {
	t := &textReader{reader: r, line: line}
	current, next := new(block), new(block)
	for current.fill(r.in, nil); ; current, next = next, current {
		if current.err != nil {
			return current.err
		}
		if current.whole == 0 && !current.last {
			return fmt.Errorf("line %d is longer than %d MB, so these are not word vectors; %s", t.line, blockSize>>20, formats)
		}
		splitErr := t.split(current.data[:current.whole])
		if err := r.resize(len(r.Words)); err != nil {
			return err
		}
		errs := make([]error, parallel.Ranges(len(t.pending), linesEach))
		parallel.For(r.job.Threads, 1+len(errs), 1, func(i, _ int) {
			if i > 0 {
				errs[i-1] = t.parse((i-1)*linesEach, min(i*linesEach, len(t.pending)))
			} else if !current.last {
				next.fill(r.in, current.data[current.whole:])
			}
		})
		if err := cmp.Or(cmp.Or(errs...), splitErr); err != nil {
			return err
		}
		if current.last {
			break
		}
	}
	switch {
	case r.met < r.promised:
		return fmt.Errorf("line %d: the file ends after %d words, but its header gives %d; if it is cut short, %s, or else correct the header", t.line-1, r.met, r.promised, fetchAgain)
	case r.met == 0:
		return errors.New("is empty; " + formats)
	}
	return nil
}

func (t *textReader) split(text []byte) error {
	t.pending = t.pending[:0]
	for whole := range bytes.Lines(text) {
		if line := bytes.TrimRight(whole, blanks+"\n"); len(line) > 0 {
			if err := t.splitRow(line, whole[len(whole)-1] == '\n'); err != nil {
				return fmt.Errorf("line %d: %w", t.line, err)
			}
		}
		t.line++
	}
	return nil
}

func (t *textReader) splitRow(line []byte, ended bool) error {
	if t.met == 0 {
		t.firstRow = t.line
	}
	if t.Width == 0 {
		// Words with one number each are counts or grades, such as GloVe's vocabulary file.
		if t.Width = valuesIn(line); t.Width < 2 || t.Width > MaxWidth {
			return errors.New("this is neither a header nor a word and its values with spaces between, so these are not word vectors; " + formats)
		}
	}
	if t.met == t.promised && t.promised > 0 {
		return fmt.Errorf("there are more words than the %d that the header gives; correct the header, or remove it", t.promised)
	}
	word, values, count := cutWord(line, t.Width)
	switch {
	case count == t.Width:
		if t.admit(word, t.line) {
			t.pending = append(t.pending, pendingRow{values, t.line})
		}
		return nil
	case count < t.Width && !ended && t.met > 0:
		return fmt.Errorf("the file ends after %d of this word's %d values, so it is cut short; %s", count, t.Width, fetchAgain)
	case t.met == 0:
		return fmt.Errorf("the word has %d values, but the header gives %d; correct the header, or this line", count, t.Width)
	}
	return fmt.Errorf("the word has %d values, but that of line %d has %d; correct or remove the line that is wrong", count, t.firstRow, t.Width)
}

func (t *textReader) parse(from, to int) error {
	first := len(t.Words) - len(t.pending)
	for i, p := range t.pending[from:to] {
		if err := parseValues(t.row(first+from+i), p.values); err != nil {
			return fmt.Errorf("line %d: %w", p.line, err)
		}
	}
	return nil
}

// cutWord splits a line that should have so many values, and counts those that it has.
// A word may hold spaces, but no number after one: that is taken for a value.
func cutWord(line []byte, width int) (word, values []byte, count int) {
	if bytes.Count(line, space) == width && bytes.IndexByte(line, '\t') < 0 {
		word, values, _ = bytes.Cut(line, space)
		return word, values, width
	}
	parts := fields(line)
	first := 1
	for first < len(parts)-width && !isNumber(parts[first]) && !hasDecimalComma(parts[first]) {
		first++
	}
	if first == len(parts) {
		return line, nil, 0
	}
	start := func(part []byte) int { return cap(line) - cap(part) }
	return bytes.Trim(line[:start(parts[first])], blanks), line[start(parts[first]):], len(parts) - first
}

// valuesIn counts the values of a line whose width is not known: all from the first number after the word.
// It gives zero unless most of those are numbers.
func valuesIn(line []byte) int {
	count, numbers := 0, 0
	for _, part := range fields(line)[1:] {
		if isNumber(part) || hasDecimalComma(part) {
			numbers++
		}
		if numbers > 0 {
			count++
		}
	}
	if 2*numbers <= count {
		return 0
	}
	return count
}
