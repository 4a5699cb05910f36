package model

import "math"

// Matrix holds a number for each row and output: targets, logits or scores.
type Matrix struct {
	Columns int
	Data    []float64
}

// NewMatrix returns a matrix of zeros.
func NewMatrix(rows, columns int) Matrix {
	return Matrix{columns, make([]float64, rows*columns)}
}

// Rows is the number of rows.
func (m Matrix) Rows() int { return len(m.Data) / max(m.Columns, 1) }

// Row is a view of one row.
func (m Matrix) Row(i int) []float64 { return m.Data[i*m.Columns : (i+1)*m.Columns] }

// Range is a view of some rows.
func (m Matrix) Range(from, to int) Matrix {
	return Matrix{m.Columns, m.Data[from*m.Columns : to*m.Columns]}
}

// At reads one cell.
func (m Matrix) At(row, column int) float64 { return m.Data[row*m.Columns+column] }

// Column copies one column, as a matrix.
func (m Matrix) Column(column int) Matrix {
	out := NewMatrix(m.Rows(), 1)
	for row := range out.Data {
		out.Data[row] = m.At(row, column)
	}
	return out
}

// Select copies the given rows.
func (m Matrix) Select(rows []int) Matrix {
	out := NewMatrix(len(rows), m.Columns)
	for i, row := range rows {
		copy(out.Row(i), m.Row(row))
	}
	return out
}

// Sigmoid turns a logit into a probability.
func Sigmoid(logit float64) float64 { return 1 / (1 + math.Exp(-logit)) }

// Logit is the inverse of Sigmoid.
func Logit(p float64) float64 { return math.Log(p / (1 - p)) }

// Vectors holds Width features for each row.
type Vectors struct {
	Width int
	Data  []float32
}

// NewVectors returns rows of zeros.
func NewVectors(rows, width int) Vectors { return Vectors{width, make([]float32, rows*width)} }

// Rows is the number of rows.
func (v Vectors) Rows() int { return len(v.Data) / max(v.Width, 1) }

// Row is a view of one row.
func (v Vectors) Row(i int) []float32 { return v.Data[i*v.Width : (i+1)*v.Width] }
