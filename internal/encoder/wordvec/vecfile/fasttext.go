package vecfile

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
)

const fastTextMagic = "\xba\x16\x4f\x2f"

// fastTextHeader is a model's settings and the sizes of its dictionary.
type fastTextHeader struct {
	Magic, Version                   int32
	Width                            int32
	_                                [6]int32
	Kind, Buckets, Shortest, Longest int32
	_                                int32
	_                                float64
	Entries, Words, Labels           int32
	_                                int64
	// Pruned is the number of buckets that quantising kept, or -1.
	Pruned int64
}

// matrixHeader comes before the input matrix, and again before the output matrix.
type matrixHeader struct {
	Quantised     bool
	Rows, Columns int64
}

var errQuantised = errors.New("is a quantised fastText model (.ftz), which holds only approximate vectors; name the .bin or .vec that it was made from")

func (r *reader) readFastText() error {
	r.place = "word"
	h, err := r.readFastTextHeader()
	if err != nil {
		return err
	}
	var kept []bool
	for number := 1; number <= int(h.Entries); number++ {
		word, err := r.in.ReadSlice(0)
		if err == nil {
			if number <= int(h.Words) { // the rest are labels
				kept = append(kept, r.admit(word[:len(word)-1], number))
			}
			const countAndKind = 8 + 1
			_, err = r.in.Discard(countAndKind)
		}
		if err != nil {
			return fmt.Errorf("word %d: %w", number, cutShort(err))
		}
	}
	var input matrixHeader
	switch err := binary.Read(r.in, binary.LittleEndian, &input); {
	case err != nil:
		return fmt.Errorf("after the words: %w", cutShort(err))
	case input.Quantised:
		return errQuantised
	case input.Rows != int64(h.Words)+int64(h.Buckets) || input.Columns != int64(h.Width):
		return fmt.Errorf("the header gives %d words and %d buckets of %d values, but the table is %d by %d; %s",
			h.Words, h.Buckets, h.Width, input.Rows, input.Columns, fetchAgain)
	}
	if err := r.readFastTextRows(kept, int(h.Buckets)); err != nil {
		return err
	}
	// The output matrix is of no use here, but a file that lacks some of it is damaged.
	var output matrixHeader
	if err = binary.Read(r.in, binary.LittleEndian, &output); err == nil {
		var size int64
		if size, err = io.Copy(io.Discard, r.in); err == nil && size < 4*output.Rows*output.Columns {
			err = io.EOF
		}
	}
	if err != nil {
		return fmt.Errorf("after the vectors: %w", cutShort(err))
	}
	return nil
}

func (r *reader) readFastTextHeader() (h fastTextHeader, err error) {
	const oldest, newest, supervised = 11, 12, 3
	switch err := binary.Read(r.in, binary.LittleEndian, &h); {
	case err != nil:
		return h, fmt.Errorf("the header: %w", cutShort(err))
	case h.Version < oldest || h.Version > newest:
		return h, fmt.Errorf("is a fastText model of version %d, and only %d and %d can be read; name its .vec file", h.Version, oldest, newest)
	case h.Pruned >= 0:
		return h, errQuantised
	case h.Buckets < 0 || h.Labels < 0 || int64(h.Entries) != int64(h.Words)+int64(h.Labels) || int64(h.Words)+int64(h.Buckets) > maxRows:
		return h, errors.New("the sizes in the header contradict each other; " + fetchAgain)
	case h.Longest > MaxSubword:
		return h, fmt.Errorf("the header gives subwords of up to %d characters, and the limit is %d; name the model's .vec file", h.Longest, MaxSubword)
	}
	// Without subwords, buckets hold a classifier's word n-grams. The oldest classifiers have none, whatever they say.
	if shortest := max(h.Shortest, 1); h.Buckets > 0 && shortest <= h.Longest && (h.Version > oldest || h.Kind != supervised) {
		r.Buckets, r.Shortest, r.Longest = int(h.Buckets), int(shortest), int(h.Longest)
	}
	return h, r.promise(int(h.Words), int(h.Width))
}

// readFastTextRows reads a row for each word of the dictionary, and then for each bucket.
func (r *reader) readFastTextRows(kept []bool, buckets int) error {
	// Room is made at once if the file is large enough to fill it. Sound vectors hardly compress.
	rows, filled := len(r.Words)+r.Buckets, 0
	if r.promised = rows; int64(rows)*int64(r.Width) <= r.size {
		if err := r.resize(rows); err != nil {
			return err
		}
	}
	for i := range len(kept) + buckets {
		var err error
		if isWord := i < len(kept); isWord && !kept[i] || !isWord && r.Buckets == 0 {
			_, err = r.in.Discard(4 * r.Width)
		} else if err = r.resize(filled + 1); err == nil {
			err = r.readValues(r.row(filled))
			filled++
		}
		if err != nil && i < len(kept) {
			return fmt.Errorf("word %d: %w", i+1, cutShort(err))
		} else if err != nil {
			return fmt.Errorf("bucket %d of subwords: %w", i+1-len(kept), cutShort(err))
		}
	}
	return nil
}
