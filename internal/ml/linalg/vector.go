// Package linalg has the vectors and matrices of machine learning, and their columns.
// The methods of its two types are public API, through package ml.
package linalg

import (
	"iter"
	"math"
	"slices"

	"github.com/virga/virga/internal/data/sqlerr"
	"github.com/virga/virga/internal/data/text"
	"github.com/virga/virga/internal/data/types"
	"github.com/virga/virga/internal/data/vector"
)

var malformed = sqlerr.Condition{Name: "ML_MALFORMED_VALUE", SQLState: "22000"}

// Vector is Size numbers. A dense one has them all in Values. A sparse one has those at Indices, which ascend, and the others are 0.
type Vector struct {
	Size    int
	Indices []int32
	Values  []float64
}

// Dense returns the vector of some values, which it does not copy.
func Dense(values []float64) Vector { return Vector{Size: len(values), Values: values} }

// Sparse returns a sparse vector, which does not copy its parts.
func Sparse(size int, indices []int32, values []float64) Vector {
	if indices == nil {
		indices = []int32{}
	}
	return Vector{size, indices, values}
}

// IsSparse reports whether Values goes with Indices.
func (v Vector) IsSparse() bool { return v.Indices != nil || len(v.Values) != v.Size }

// At returns the number at an index.
func (v Vector) At(i int) float64 {
	if !v.IsSparse() {
		return v.Values[i]
	}
	if at, ok := slices.BinarySearch(v.Indices, int32(i)); ok {
		return v.Values[at]
	}
	return 0
}

// Stored yields the indices and the numbers that are in Values.
func (v Vector) Stored() iter.Seq2[int, float64] {
	return func(yield func(int, float64) bool) {
		for i, value := range v.Values {
			if v.Indices != nil {
				i = int(v.Indices[i])
			}
			if !yield(i, value) {
				return
			}
		}
	}
}

// Slice returns a copy of all Size numbers.
func (v Vector) Slice() []float64 {
	all := make([]float64, v.Size)
	Scatter(all, v)
	return all
}

// Clone returns a vector that shares nothing with v.
func (v Vector) Clone() Vector {
	return Vector{v.Size, slices.Clone(v.Indices), slices.Clone(v.Values)}
}

// String returns the vector as a table shows it: [1.0,0.0] or (2,[0],[1.0]).
func (v Vector) String() string {
	column := vector.New(types.Vector)
	column.Reset(1)
	SetVector(column, 0, v)
	return string(text.Append(nil, column, 0, nil))
}

// CheckVector says what is wrong with a vector that came from outside, or returns nil.
func CheckVector(v Vector) error {
	switch {
	case !v.IsSparse():
		return nil
	case v.Size < 0 || v.Size > math.MaxInt32 || len(v.Indices) != len(v.Values):
		return malformed.New("A vector of the size %d cannot have %d indices and %d values.", v.Size, len(v.Indices), len(v.Values))
	}
	last := int32(-1)
	for _, i := range v.Indices {
		if i <= last || int(i) >= v.Size {
			return malformed.New("The indices of a sparse vector must ascend from 0 and be below its size, %d, but %d is among them after %d.", v.Size, i, last)
		}
		last = i
	}
	return nil
}

// Scatter sets dst, which has the vector's size, to all its numbers.
func Scatter(dst []float64, v Vector) {
	if !v.IsSparse() {
		copy(dst, v.Values)
		return
	}
	clear(dst)
	for at, i := range v.Indices {
		dst[i] = v.Values[at]
	}
}

// Dot returns the product of v with as many weights.
func Dot(v Vector, weights []float64) (sum float64) {
	for i, value := range v.Stored() {
		sum += value * weights[i]
	}
	return sum
}

// IsSmallerSparse reports whether Spark holds a vector with that many numbers other than 0 in the sparse form.
func IsSmallerSparse(size, nonZeros int) bool { return 1.5*float64(nonZeros+1) < float64(size) }

// Compressed returns a copy of v in the form that is smaller.
func Compressed(v Vector) Vector {
	sparse := Sparse(v.Size, nil, nil)
	for i, value := range v.Stored() {
		if value != 0 {
			sparse.Indices, sparse.Values = append(sparse.Indices, int32(i)), append(sparse.Values, value)
		}
	}
	if IsSmallerSparse(v.Size, len(sparse.Values)) {
		return sparse
	}
	return Dense(v.Slice())
}
