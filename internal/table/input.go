package table

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

const (
	chunkSize     = 64 << 10
	maxZstdWindow = 128 << 20 // what zstd itself accepts without being told
)

// input is a file or a pipe that counts the bytes taken from it.
type input struct {
	stream    io.Reader
	file      *os.File // set when the bytes can be read in any order
	extension string   // in lower case, without that of the compression
	size      int64
	mayBlock  bool
	done      atomic.Int64
	onWait    func()
	closers   []io.Closer
}

func openInput(path string, stdin io.Reader) (*input, error) {
	in := &input{stream: stdin, mayBlock: true}
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return nil, withoutPath(err)
		}
		in.stream, in.closers = file, []io.Closer{file}
		name := strings.ToLower(path)
		for _, packed := range []string{".gz", ".gzip", ".zst", ".zstd"} {
			name = strings.TrimSuffix(name, packed)
		}
		in.extension = filepath.Ext(name)
	}
	if file, ok := in.stream.(*os.File); ok {
		info, err := file.Stat()
		if err == nil && info.IsDir() {
			err = errors.New("is a folder; name a file in it")
		}
		if err != nil {
			in.close()
			return nil, withoutPath(err)
		}
		if info.Mode().IsRegular() {
			in.file, in.size, in.mayBlock = file, info.Size(), false
		}
	}
	return in, nil
}

// withoutPath drops the path from an error, since the reader adds it.
func withoutPath(err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return e.Err
	}
	return err
}

func (in *input) Read(p []byte) (int, error) {
	if in.mayBlock && in.onWait != nil {
		in.onWait()
	}
	n, err := in.stream.Read(p)
	in.done.Add(int64(n))
	return n, err
}

func (in *input) ReadAt(p []byte, offset int64) (int, error) {
	n, err := in.file.ReadAt(p, offset)
	in.done.Add(int64(n))
	return n, err
}

func (in *input) close() (err error) {
	for _, c := range in.closers {
		err = errors.Join(err, c.Close())
	}
	in.closers = nil
	return err
}

// startsWith reports whether r begins with magic. It waits for a further byte
// only while all so far match, so that a short line in a pipe is not held up.
func startsWith(r *bufio.Reader, magic string) bool {
	for n := 1; n <= len(magic); n++ {
		if head, err := r.Peek(n); err != nil || head[n-1] != magic[n-1] {
			return false
		}
	}
	return true
}

// unpacked returns the input's bytes, decompressed if they are gzip or zstd.
func (in *input) unpacked() (*bufio.Reader, error) {
	raw := bufio.NewReaderSize(in, chunkSize)
	var stream io.ReadCloser
	switch {
	case startsWith(raw, "\x1f\x8b"):
		z, err := gzip.NewReader(raw)
		if err != nil {
			return nil, damagedArchive(err)
		}
		stream = z
	case startsWith(raw, "\x28\xb5\x2f\xfd"), startsWith(raw, "\x50\x2a\x4d\x18"):
		// One goroutine, so that onWait runs inside the caller's Read.
		z, err := zstd.NewReader(raw, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxZstdWindow))
		if err != nil {
			return nil, damagedArchive(err)
		}
		stream = z.IOReadCloser()
	default:
		return raw, nil
	}
	in.file, in.closers = nil, append(in.closers, stream)
	return bufio.NewReader(&archive{stream: stream}), nil
}

// archive words the errors of a decompressor, and repeats them so that a Peek loses none.
type archive struct {
	stream io.Reader
	err    error
}

func (a *archive) Read(p []byte) (n int, err error) {
	if a.err == nil {
		n, a.err = a.stream.Read(p)
		if a.err != nil && !errors.Is(a.err, io.EOF) {
			a.err = damagedArchive(a.err)
		}
	}
	return n, a.err
}

func damagedArchive(err error) error {
	return fileError{fmt.Errorf("the compressed data is cut short or damaged (%w); fetch or compress the file again", err)}
}

// readUpToLimit reads a format that cannot be streamed.
func readUpToLimit(r io.Reader, tooBig error) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, maxUnpacked+1))
	if len(data) > maxUnpacked {
		return nil, tooBig
	}
	return data, err
}

// recoverAs turns the panic that a damaged file causes in a library into an error.
func recoverAs(damaged func(error) error, err *error) {
	if recover() != nil {
		*err = damaged(errors.New("its parts contradict each other"))
	}
}
