package checkpoint

import (
	"archive/zip"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// A legacy file starts with pickles of these two numbers.
const (
	legacyMagic   bigInt = "\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19"
	legacyVersion int    = 1001
)

const errBigEndian = unsupported("it was saved on a big-endian machine")

// parseTorch reads what torch.save writes.
func parseTorch(data []byte) (tensors, error) {
	parse := parseLegacy
	if bytes.HasPrefix(data, []byte("PK\x03\x04")) {
		parse = parseZip
	}
	state, err := parse(data)
	if err != nil {
		return nil, err
	}
	return tensorsOf(state, len(data))
}

// parseLegacy reads the format of PyTorch before 1.6: five pickles, of which the last lists
// the storages, and then each storage after its number of elements.
func parseLegacy(data []byte) (state value, err error) {
	u := newUnpickler(data)
	if len(data) == 0 || data[0] != opProto || u.load() != legacyMagic || u.load() != legacyVersion {
		return nil, cmp.Or(u.err, errors.New("it is not a file of torch.save"))
	}
	system := as[*dict](u, u.load())
	state = u.load()
	keys := as[*list](u, u.load())
	if u.err != nil {
		return nil, u.err
	}
	if at := slices.Index(system.items, "little_endian"); at%2 == 0 && system.items[at+1] == false {
		return nil, errBigEndian
	}
	at := len(data) - len(u.rest)
	for _, item := range keys.items {
		key, _ := item.(string)
		s := u.storages[key]
		if s == nil || s.isPlaced {
			return nil, errPickleInvalid
		}
		if s.length > len(data)-at-8 || le.Uint64(data[at:]) != uint64(s.length/sizeOf(s.kind)) {
			return nil, fmt.Errorf("storage %.40q is cut short", key)
		}
		s.from, s.isPlaced = at+8, true
		at = s.from + s.length
	}
	return state, nil
}

// parseZip reads the format of PyTorch since 1.6: an uncompressed archive of one folder,
// with the pickle in data.pkl and each storage in data/KEY.
func parseZip(data []byte) (state value, err error) {
	records, err := zipRecords(data)
	if err != nil {
		return nil, err
	}
	if order, ok := records["byteorder"]; ok && string(data[order.from:order.to]) != "little" {
		return nil, errBigEndian
	}
	pickle, ok := records["data.pkl"]
	if !ok {
		return nil, errors.New("its archive has no data.pkl")
	}
	u := newUnpickler(data[pickle.from:pickle.to])
	if state = u.load(); u.err != nil {
		return nil, u.err
	}
	for _, key := range slices.Sorted(maps.Keys(u.storages)) {
		s := u.storages[key]
		r, ok := records["data/"+key]
		if !ok || r.to-r.from != s.length {
			return nil, fmt.Errorf("storage %.40q is missing or cut short", key)
		}
		s.from, s.isPlaced = r.from, true
	}
	return state, nil
}

type record struct{ from, to int }

// zipRecords finds the place of each file in an archive, by its name inside the top folder.
func zipRecords(data []byte) (map[string]record, error) {
	errArchive := errors.New("its archive is cut short or inconsistent")
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, errArchive
	}
	records := make(map[string]record, len(archive.File))
	for _, file := range archive.File {
		if file.Method != zip.Store {
			return nil, unsupported("its archive is compressed, which torch.save never does")
		}
		from, err := file.DataOffset()
		if err != nil || from < 0 || from > int64(len(data)) || file.UncompressedSize64 > uint64(int64(len(data))-from) {
			return nil, errArchive
		}
		_, name, _ := strings.Cut(file.Name, "/")
		if _, isRepeated := records[name]; isRepeated {
			return nil, errArchive
		}
		records[name] = record{int(from), int(from) + int(file.UncompressedSize64)}
	}
	end := 0
	for _, r := range slices.SortedFunc(maps.Values(records), func(a, b record) int { return a.from - b.from }) {
		if r.from < end {
			return nil, errors.New("files in its archive overlap")
		}
		end = r.to
	}
	return records, nil
}
