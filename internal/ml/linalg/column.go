package linalg

import (
	"slices"

	"github.com/virga/virga/internal/data/vector"
)

// The fields of the two types' structs.
const (
	formField                                                                      = 0
	sizeField, indicesField, valuesField                                           = 1, 2, 3
	rowsField, columnsField, startsField, placesField, entriesField, isByRowsField = 1, 2, 3, 4, 5, 6
)

// The values of formField.
const sparseForm, denseForm int8 = 0, 1

// Elements returns those of one row of a flat column of arrays. They share its memory.
func Elements[T any](list *vector.Vector, row int) []T {
	r := vector.Values[vector.Range](list)[row]
	return vector.Values[T](list.Children[0])[r.Start:][:r.Len:r.Len]
}

// NewElements gives a row of a flat column of arrays n elements, for the caller to fill before it adds more.
func NewElements[T any](list *vector.Vector, row, n int) []T {
	elements := list.Children[0]
	start := elements.Len()
	elements.Resize(start + n)
	vector.Values[vector.Range](list)[row] = elements.RangeFrom(start)
	return vector.Values[T](elements)[start:]
}

// VectorAt returns a row, which is not NULL, of a flat column of vectors. It shares the column's memory.
func VectorAt(column *vector.Vector, row int) (Vector, error) {
	fields := column.Children
	values := Elements[float64](fields[valuesField], row)
	if vector.Values[int8](fields[formField])[row] != sparseForm {
		return Dense(values), nil
	}
	v := Sparse(int(vector.Values[int32](fields[sizeField])[row]), Elements[int32](fields[indicesField], row), values)
	return v, CheckVector(v)
}

// SetVector copies v to a row of a flat column of vectors that has been reset.
func SetVector(column *vector.Vector, row int, v Vector) {
	if !v.IsSparse() {
		copy(NewDense(column, row, v.Size), v.Values)
		return
	}
	fields := column.Children
	vector.Values[int8](fields[formField])[row], vector.Values[int32](fields[sizeField])[row] = sparseForm, int32(v.Size)
	copy(NewElements[int32](fields[indicesField], row, len(v.Indices)), v.Indices)
	copy(NewElements[float64](fields[valuesField], row, len(v.Values)), v.Values)
}

// NewDense is SetVector for a dense one, all of whose numbers the caller sets before it makes the next.
func NewDense(column *vector.Vector, row, size int) []float64 {
	fields := column.Children
	vector.Values[int8](fields[formField])[row] = denseForm
	fields[sizeField].SetNull(row)
	fields[indicesField].SetNull(row)
	return NewElements[float64](fields[valuesField], row, size)
}

// MatrixAt returns a copy of a row, which is not NULL, of a flat column of matrices.
func MatrixAt(column *vector.Vector, row int) (Matrix, error) {
	fields := column.Children
	m := Matrix{
		Rows: int(vector.Values[int32](fields[rowsField])[row]), Columns: int(vector.Values[int32](fields[columnsField])[row]),
		Values: slices.Clone(Elements[float64](fields[entriesField], row)), ByRows: vector.Values[bool](fields[isByRowsField])[row],
	}
	if vector.Values[int8](fields[formField])[row] == sparseForm {
		m.Starts, m.Indices = slices.Clone(Elements[int32](fields[startsField], row)), slices.Clone(Elements[int32](fields[placesField], row))
	}
	return m, CheckMatrix(m)
}

// SetMatrix copies m to a row of a flat column of matrices that has been reset.
func SetMatrix(column *vector.Vector, row int, m Matrix) {
	fields, form := column.Children, denseForm
	if m.IsSparse() {
		form = sparseForm
		copy(NewElements[int32](fields[startsField], row, len(m.Starts)), m.Starts)
		copy(NewElements[int32](fields[placesField], row, len(m.Indices)), m.Indices)
	} else {
		fields[startsField].SetNull(row)
		fields[placesField].SetNull(row)
	}
	vector.Values[int8](fields[formField])[row], vector.Values[bool](fields[isByRowsField])[row] = form, m.ByRows
	vector.Values[int32](fields[rowsField])[row], vector.Values[int32](fields[columnsField])[row] = int32(m.Rows), int32(m.Columns)
	copy(NewElements[float64](fields[entriesField], row, len(m.Values)), m.Values)
}
