package vecfile

import (
	"bufio"
	"errors"
	"fmt"
	"strconv"
	"unicode/utf8"

	"github.com/tameez/tameez/internal/memory"
	"github.com/tameez/tameez/internal/model"
)

// reader is what the formats share: the choice of words, and the growing table.
type reader struct {
	File
	job  model.Job
	keep func(rank int, word string) bool

	in *bufio.Reader
	// size is that of the file on disk, or zero for a pipe.
	size int64

	// promised is the number of words by the header, or zero if there is none. met is the number so far.
	promised, met int
	// place is what messages count in: lines or words.
	place             string
	repeated, garbled oddWords
}

func newReader(job model.Job, keep func(rank int, word string) bool) *reader {
	return &reader{File: File{Index: map[string]int32{}}, job: job, keep: keep, place: "line"}
}

// oddWords is how many words have some flaw, and the first of them.
type oddWords struct {
	count, place int
	word         string
}

func (o *oddWords) add(place int, word string) {
	if o.count++; o.count == 1 {
		o.place, o.word = place, word
	}
}

// readHeader reports whether a line is two whole numbers, which are then the count of words and their width.
func (r *reader) readHeader(line []byte) (bool, error) {
	parts := fields(line)
	if len(parts) != 2 {
		return false, nil
	}
	count, countErr := strconv.Atoi(string(parts[0]))
	width, widthErr := strconv.Atoi(string(parts[1]))
	if errors.Is(countErr, strconv.ErrSyntax) || errors.Is(widthErr, strconv.ErrSyntax) {
		return false, nil
	}
	return true, r.promise(count, width)
}

func (r *reader) promise(count, width int) error {
	if count < 1 || count > maxRows || width < 1 || width > MaxWidth {
		return fmt.Errorf("the header gives %d words of %d values, but there must be from 1 to %d words of 1 to %d; %s", count, width, maxRows, MaxWidth, fetchAgain)
	}
	r.promised, r.Width = count, width
	return nil
}

// admit is told of each word in turn, and reports whether it gets the next row.
func (r *reader) admit(spelling []byte, place int) bool {
	word := string(spelling)
	if r.met++; r.keep != nil && !r.keep(r.met-1, word) {
		return false
	}
	if _, seen := r.Index[word]; seen {
		r.repeated.add(place, word)
		return false
	}
	if !utf8.ValidString(word) {
		r.garbled.add(place, word)
	}
	r.Index[word], r.Words = int32(len(r.Words)), append(r.Words, word)
	return true
}

// resize gives the table so many rows, and keeps what it holds.
func (r *reader) resize(rows int) error {
	if size := rows * r.Width; size > cap(r.Table) {
		room := 2 * rows
		if r.promised > 0 {
			room = min(room, r.promised)
		}
		// A header is believed only as far as the file's size bears it out, at two bytes a value.
		if r.keep == nil && int64(r.promised)*int64(r.Width) <= r.size/2 {
			room = r.promised
		}
		room = max(room, rows) * r.Width
		if err := memory.Check("reading these word vectors", 4*int64(room)); err != nil {
			return err
		}
		r.Table = append(make([]float32, 0, room), r.Table...)
	}
	r.Table = r.Table[:rows*r.Width]
	return nil
}

func (r *reader) row(i int) []float32 { return r.Table[i*r.Width:][:r.Width] }

func (r *reader) cautionOfOddWords(path string) {
	say := func(o oddWords, flaw, outcome string) {
		if o.count == 0 {
			return
		}
		text := fmt.Sprintf("%s: %s %d: the word %.40q %s", path, r.place, o.place, o.word, flaw)
		if o.count > 1 {
			text += fmt.Sprintf(" (%d such words in all)", o.count)
		}
		r.job.Caution(text + "; " + outcome)
	}
	say(r.repeated, "is repeated", "its first vector is used, so remove the one that you do not want")
	say(r.garbled, "is not UTF-8", "it will match no text until the file is converted to UTF-8")
}
