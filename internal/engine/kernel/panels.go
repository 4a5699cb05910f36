package kernel

import "unsafe"

// Codes is one row's bin in each column of a Histogram.
type Codes [HistogramColumns]uint8

// Entry is a row, and what it adds to a Histogram.
type Entry struct {
	Sum Sum
	Row uint32
}

// Interleave fills dst, whose length is a multiple of 8, from a run of bytes for each column.
func (s *Set) Interleave(dst []Codes, columns *[HistogramColumns][]uint8) {
	var starts [HistogramColumns]*uint8
	for i, column := range columns {
		starts[i] = &column[:len(dst)][0]
	}
	if len(dst)%8 != 0 {
		panic("kernel: codes are not padded to 8 rows")
	}
	s.interleave(&dst[0], &starts, len(dst))
}

// CountRows adds entries to a histogram. The caller vouches that each is one of the rows.
func (s *Set) CountRows(h *Histogram, rows []Codes, entries []Entry) {
	const ahead = 24
	if n := len(entries) - ahead; n > 0 {
		s.countRows(h, &rows[0], &entries[0], &entries[ahead], n)
		entries = entries[n:]
	}
	if len(entries) > 0 {
		s.countRows(h, &rows[0], &entries[0], &entries[0], len(entries))
	}
}

func portableInterleave(dst *Codes, columns *[HistogramColumns]*uint8, n int) {
	rows := unsafe.Slice(dst, n)
	for i, column := range columns {
		for row, code := range unsafe.Slice(column, n) {
			rows[row][i] = code
		}
	}
}

func portableCountRows(bins *Histogram, rows *Codes, entries, _ *Entry, n int) {
	for _, e := range unsafe.Slice(entries, n) {
		for column, code := range &unsafe.Slice(rows, e.Row+1)[e.Row] {
			bins[code][column] += e.Sum
		}
	}
}
