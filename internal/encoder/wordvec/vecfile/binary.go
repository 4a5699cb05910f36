package vecfile

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"unicode/utf8"
)

func isControl(r rune) bool { return r < ' ' && r != '\t' && r != '\r' && r != '\n' }

// looksBinary judges what follows a header. A first line that ends in two numbers is text in any encoding.
func looksBinary(rows []byte) bool {
	line, _, _ := bytes.Cut(bytes.TrimLeft(rows, blanks+"\n"), []byte("\n"))
	if parts := fields(line); len(parts) > 2 && isNumber(parts[len(parts)-1]) && isNumber(parts[len(parts)-2]) {
		return false
	}
	sample := rows[:min(len(rows), 4096)]
	// Its end may fall within a character.
	return bytes.ContainsFunc(sample, isControl) || len(bytes.ToValidUTF8(sample, nil)) <= len(sample)-utf8.UTFMax
}

// readBinary reads word2vec's rows: a word, a space, its values and, from most writers, a line break.
func (r *reader) readBinary() error {
	r.place = "word"
	misplaced := fmt.Errorf("it does not begin where the header's width of %d puts it; correct the header, or %s", r.Width, fetchAgain)
	breaks := false
	for number := 1; number <= r.promised; number++ {
		word, err := r.in.ReadSlice(' ')
		word, broken := bytes.CutPrefix(bytes.TrimSuffix(word, space), []byte("\n"))
		if number == 2 {
			breaks = broken
		}
		switch {
		case errors.Is(err, io.EOF) && len(word) == 0:
			err = fmt.Errorf("the file ends here, but its header gives %d words; if it is cut short, %s, or else correct the header", r.promised, fetchAgain)
		case len(word) > maxWord, number > 2 && broken != breaks, bytes.ContainsFunc(word, isControl), bytes.Contains(word, []byte("\n")):
			err = misplaced
		case err == nil && r.admit(word, number):
			if err = r.resize(len(r.Words)); err == nil {
				err = r.readValues(r.row(len(r.Words) - 1))
			}
		case err == nil:
			_, err = r.in.Discard(4 * r.Width)
		}
		if err != nil {
			return fmt.Errorf("word %d: %w", number, cutShort(err))
		}
	}
	rest, err := r.in.Peek(len("\r\n") + 1)
	if len(bytes.TrimLeft(rest, "\r\n")) > 0 {
		return fmt.Errorf("word %d: the file goes on past the %d words of %d values that its header gives; correct the header", r.promised+1, r.promised, r.Width)
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// readValues fills a row from little-endian floats.
func (r *reader) readValues(row []float32) error {
	data, err := r.in.Peek(4 * len(row))
	if err != nil {
		return err
	}
	for i := range row {
		if row[i] = math.Float32frombits(binary.LittleEndian.Uint32(data[4*i:])); !isFinite(row[i]) {
			return fmt.Errorf("value %d is %v, not a finite number; %s", i+1, row[i], fetchAgain)
		}
	}
	_, err = r.in.Discard(len(data))
	return err
}

// cutShort words an early end, and passes other errors on.
func cutShort(err error) error {
	switch {
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return errors.New("the file is cut short; " + fetchAgain)
	case errors.Is(err, bufio.ErrBufferFull):
		return errors.New("the word has no end, so the file is damaged; " + fetchAgain)
	}
	return err
}
