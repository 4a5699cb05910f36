package kernel

import "unsafe"

// Matrix is a view of rows of 32-bit words that start Stride words apart.
type Matrix struct {
	Data   []float32
	Stride int
}

// SpareRows is how many rows past a matrix's last the kernels may read, to no effect.
const SpareRows = 32

// NewMatrix makes a matrix of zeros, with its spare rows.
func NewMatrix(rows, stride int) Matrix { return Matrix{Aligned((rows + SpareRows) * stride), stride} }

// Row is the whole of one row.
func (m Matrix) Row(i int) []float32 { return m.Data[i*m.Stride:][:m.Stride] }

// From is the part of m below and to the right of a cell.
func (m Matrix) From(row, column int) Matrix { return Matrix{m.Data[row*m.Stride+column:], m.Stride} }

// start points at m's first word, having checked that m holds so many rows and columns.
func (m Matrix) start(rows, columns int) *float32 {
	_ = m.Data[(rows-1)*m.Stride+columns-1]
	return &m.Data[0]
}

// Aligned makes zeros that begin on a cache line and, if they are many, lie on large pages.
func Aligned(n int) []float32 {
	const line = 16
	words := make([]float32, n+line)
	askForLargePages(words)
	skip := int(-uintptr(unsafe.Pointer(&words[0])) / 4 % line)
	return words[skip:][:n:n]
}

// Bytes is the memory of some words.
func Bytes(words []float32) []byte { return view[byte](words) }

// view reads the memory of a slice as another type.
func view[To, From any](words []From) []To {
	return unsafe.Slice((*To)(unsafe.Pointer(&words[0])), uintptr(len(words))*unsafe.Sizeof(words[0])/unsafe.Sizeof(*new(To)))
}
