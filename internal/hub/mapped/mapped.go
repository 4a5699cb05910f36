// Package mapped gives a file as bytes, mapped into memory where it can be.
package mapped

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"os"
	"runtime"

	"github.com/edsrzf/mmap-go"
)

// faultSpan is the most that one page fault maps: Linux maps the whole of a large folio.
const faultSpan = 2 << 20

// File is a file's contents. A mapping is released some time after its File becomes unreachable.
type File struct {
	data   []byte
	onDisk *os.File // nil if data is a copy on the heap
	info   fs.FileInfo
}

// Open maps a file that is an *os.File, shares one that came from Reader, and reads any other whole.
func Open(folder fs.FS, name string) (*File, error) {
	file, err := folder.Open(name)
	if err != nil {
		return nil, err
	}
	if shared, ok := file.(reader); ok {
		return shared.file, nil
	}
	info, err := file.Stat()
	if err != nil {
		file.Close()
		return nil, err
	}
	onDisk, ok := file.(*os.File)
	if !ok || !info.Mode().IsRegular() || info.Size() == 0 {
		defer file.Close()
		whole := bytes.NewBuffer(make([]byte, 0, info.Size()+bytes.MinRead))
		if _, err := whole.ReadFrom(file); err != nil {
			return nil, err
		}
		return &File{data: whole.Bytes(), info: info}, nil
	}
	data, err := mmap.Map(onDisk, mmap.RDONLY, 0)
	if err != nil {
		file.Close()
		return nil, fmt.Errorf("%s cannot be mapped into memory: %w; raise the limit on memory, or copy the model to a local disk", name, err)
	}
	f := &File{data, onDisk, info}
	runtime.AddCleanup(f, func(data mmap.MMap) {
		_ = data.Unmap() // fails only for a range that is not mapped
		onDisk.Close()
	}, data)
	return f, nil
}

// Bytes returns the contents, which are read-only and valid only while f is reachable:
// keep f beside any slice of them, and call runtime.KeepAlive(f) after the last use.
func (f *File) Bytes() []byte { return f.data }

// Reader opens the contents afresh, without copying them.
func (f *File) Reader() fs.File { return reader{io.NewSectionReader(f, 0, int64(len(f.data))), f} }

type reader struct {
	*io.SectionReader
	file *File
}

func (r reader) Stat() (fs.FileInfo, error) { return r.file.info, nil }
func (reader) Close() error                 { return nil }

// ReadAt copies part of the file without making any of the mapping resident.
func (f *File) ReadAt(dst []byte, offset int64) (int, error) {
	if f.onDisk == nil {
		return bytes.NewReader(f.data).ReadAt(dst, offset)
	}
	defer runtime.KeepAlive(f)
	return f.onDisk.ReadAt(dst, offset)
}

// Evict gives back the pages of Bytes()[from:to], and those that faults may have mapped along
// with them. All stay readable.
func (f *File) Evict(from, to int) {
	if f.onDisk != nil && from < to {
		evict(f.data[from/faultSpan*faultSpan : min((to+faultSpan-1)/faultSpan*faultSpan, len(f.data))])
		runtime.KeepAlive(f)
	}
}
