package ml

import (
	"github.com/virga/virga"
	"github.com/virga/virga/internal/ml/linalg"
)

// Vector is the value of a column of features, in a [virga.Dataset], a [virga.Row] or a Go function.
// A dense one has all its Size numbers in Values. A sparse one has those at Indices, which ascend, and the others are 0.
//
//	struct {
//		Size    int
//		Indices []int32
//		Values  []float64
//	}
//
// Its methods are At(i), Slice(), Stored(), IsSparse(), Clone() and String().
type Vector = linalg.Vector

// Matrix is a table of Rows by Columns numbers, such as the coefficients of several classes. At(row, column) reads it in any form.
type Matrix = linalg.Matrix

// Dense returns the vector of some numbers.
func Dense(values ...float64) Vector { return linalg.Dense(values) }

// Sparse returns a vector that is 0 but at some indices, which ascend.
func Sparse(size int, indices []int32, values []float64) Vector {
	return linalg.Sparse(size, indices, values)
}

// VectorToArray returns a column of vectors as arrays of doubles.
func VectorToArray(vectors virga.Column) virga.Column {
	return virga.Call("vector_to_array", vectors, virga.Lit("float64"))
}

// ArrayToVector returns a column of arrays of numbers as dense vectors.
func ArrayToVector(arrays virga.Column) virga.Column { return virga.Call("array_to_vector", arrays) }
