// Package vecfile reads the files of word vectors that word2vec, GloVe and fastText write.
package vecfile

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/text/encoding/unicode"

	"github.com/tameez/tameez/internal/model"
)

// The limits of what a file may hold.
const (
	MaxWidth   = 16384
	MaxSubword = 32
	maxWord    = 1 << 16
	maxRows    = math.MaxInt32
)

// File is the words that were kept, and their vectors.
type File struct {
	Words []string
	// Index gives each word's row.
	Index map[string]int32
	Width int
	// Table has a row for each word, and then one for each bucket of subwords.
	// If there are buckets, a word's row is only one of the parts of its vector.
	Table                      []float32
	Buckets, Shortest, Longest int
}

const (
	fetchAgain = "fetch or write the file again"
	formats    = "name a file of word2vec (text or binary), GloVe (text) or fastText (.vec or .bin)"
)

// Read tells a file's format from its content, and reads the words that keep, which may be nil, accepts.
func Read(ctx context.Context, job model.Job, path string, keep func(rank int, word string) bool) (*File, error) {
	r := newReader(job, keep)
	err := r.readPath(ctx, path)
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		err = e.Err
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	r.cautionOfOddWords(path)
	return &r.File, nil
}

func (r *reader) readPath(ctx context.Context, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if info.IsDir() {
		return errors.New("is a folder; " + formats)
	}
	if info.Mode().IsRegular() {
		r.size = info.Size()
	}
	if err := r.readAny(&source{ctx: ctx, job: r.job, file: file, size: r.size}); ctx.Err() == nil {
		return err
	}
	return ctx.Err()
}

// bufferSize lets a row of a binary file be seen whole.
const bufferSize = 2 * (maxWord + 4*MaxWidth)

func (r *reader) startsWith(magic string) bool {
	head, _ := r.in.Peek(len(magic)) // an error comes again at the next read
	return string(head) == magic
}

func (r *reader) readAny(in io.Reader) error {
	r.in = bufio.NewReaderSize(in, bufferSize)
	if r.startsWith("\x1f\x8b") {
		unpacked, err := gzip.NewReader(r.in)
		if err != nil {
			return damagedArchive(err)
		}
		r.in = bufio.NewReaderSize(archive{unpacked}, bufferSize)
	}
	switch {
	case r.startsWith(fastTextMagic):
		return r.readFastText()
	case r.startsWith("PK\x03\x04"):
		return errors.New("is a zip archive; unpack it, and name the file of vectors in it")
	case r.startsWith("\x80\x02"), r.startsWith("\x80\x03"), r.startsWith("\x80\x04"), r.startsWith("\x80\x05"):
		return errors.New("is a Python pickle; if gensim wrote it, write it again with save_word2vec_format")
	case r.startsWith("\xff\xfe"), r.startsWith("\xfe\xff"):
		r.in = bufio.NewReaderSize(unicode.UTF16(unicode.LittleEndian, unicode.ExpectBOM).NewDecoder().Reader(r.in), bufferSize)
	case r.startsWith(byteOrderMark):
		_, _ = r.in.Discard(len(byteOrderMark)) // it is in the buffer
	}
	head, err := r.in.Peek(bufferSize)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	start := bytes.TrimLeft(head, blanks+"\n")
	if len(start) == 0 {
		return errors.New("is empty; " + formats)
	}
	first, rest, _ := bytes.Cut(start, []byte("\n"))
	if len(rest) == 0 && bytes.ContainsRune(bytes.TrimSpace(first), '\r') && !bytes.ContainsFunc(first, isControl) {
		return errors.New("its lines end in carriage returns alone; save it with LF or CRLF line endings")
	}
	line := 1 + bytes.Count(head[:len(head)-len(start)], []byte("\n"))
	if found, err := r.readHeader(first); err != nil {
		return fmt.Errorf("line %d: %w", line, err)
	} else if !found {
		return r.readText(1)
	}
	binary := looksBinary(rest)
	_, _ = r.in.Discard(len(head) - len(rest)) // it is in the buffer
	if binary {
		return r.readBinary()
	}
	return r.readText(line + 1)
}

const byteOrderMark = "\xef\xbb\xbf"

// source is a file that reports progress, and stops with its context.
type source struct {
	ctx        context.Context
	job        model.Job
	file       *os.File
	size, done int64
}

func (s *source) Read(p []byte) (int, error) {
	if err := s.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := s.file.Read(p)
	if s.done += int64(n); n > 0 && s.done <= s.size {
		s.job.Report("reading word vectors", int(s.done), int(s.size))
	}
	return n, err
}

// archive words the errors of a decompressor, so that none passes for the end of the file.
type archive struct{ io.Reader }

func (a archive) Read(p []byte) (int, error) {
	n, err := a.Reader.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = damagedArchive(err)
	}
	return n, err
}

func damagedArchive(err error) error {
	return fmt.Errorf("the compressed data is cut short or damaged (%s); %s", err.Error(), fetchAgain)
}
