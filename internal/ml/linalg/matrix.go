package linalg

import (
	"math"
	"slices"

	"github.com/virga/virga/internal/data/text"
	"github.com/virga/virga/internal/data/types"
	"github.com/virga/virga/internal/data/vector"
)

// Matrix is a table of numbers, which lie in Values column by column, or row by row if ByRows is set.
// In a sparse one, Starts says where each of those lines begins and the last ends, and Indices where in its line each value is.
type Matrix struct {
	Rows, Columns   int
	Starts, Indices []int32
	Values          []float64
	ByRows          bool
}

// IsSparse reports whether Values goes with Starts and Indices.
func (m Matrix) IsSparse() bool { return len(m.Starts) > 0 }

// At returns the number in a row and a column.
func (m Matrix) At(row, column int) float64 {
	if m.ByRows {
		return m.line(row).At(column)
	}
	return m.line(column).At(row)
}

// shape returns the number of lines, and their length.
func (m Matrix) shape() (lines, length int) {
	if m.ByRows {
		return m.Rows, m.Columns
	}
	return m.Columns, m.Rows
}

func (m Matrix) line(i int) Vector {
	_, length := m.shape()
	if !m.IsSparse() {
		return Dense(m.Values[i*length:][:length])
	}
	start, end := m.Starts[i], m.Starts[i+1]
	return Sparse(length, m.Indices[start:end], m.Values[start:end])
}

// String returns the matrix as a table shows it.
func (m Matrix) String() string {
	column := vector.New(types.Matrix)
	column.Reset(1)
	SetMatrix(column, 0, m)
	return string(text.Append(nil, column, 0, nil))
}

// RowMajor returns a copy of all numbers of m, row by row.
func RowMajor(m Matrix) []float64 {
	all := make([]float64, 0, m.Rows*m.Columns)
	for row := range m.Rows {
		for column := range m.Columns {
			all = append(all, m.At(row, column))
		}
	}
	return all
}

// CheckMatrix says what is wrong with a matrix that came from outside, or returns nil.
func CheckMatrix(m Matrix) error {
	lines, length := m.shape()
	fits := lines*length == len(m.Values)
	if m.IsSparse() {
		fits = len(m.Starts) == lines+1 && m.Starts[0] == 0 && slices.IsSorted(m.Starts) && int(m.Starts[lines]) == len(m.Values) && len(m.Indices) == len(m.Values)
	}
	if !fits || min(lines, length) < 0 || max(lines, length) > math.MaxInt32 {
		return malformed.New("A matrix of %d by %d cannot have %d values, %d indices and these %d starts.", m.Rows, m.Columns, len(m.Values), len(m.Indices), len(m.Starts))
	}
	for i := 0; i < lines && m.IsSparse(); i++ {
		if err := CheckVector(m.line(i)); err != nil {
			return err
		}
	}
	return nil
}
