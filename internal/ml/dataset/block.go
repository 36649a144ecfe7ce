// Package dataset holds the rows that a model is fitted to, in blocks on the workers, and adds up sums over them.
package dataset

import (
	"slices"

	"github.com/virga/virga/internal/ml/linalg"
)

// Block is a run of rows. A dense one has its values column by column, and a sparse one row by row.
type Block struct {
	Rows, Features int
	// Labels is nil if the rows have none, and Weights if each weighs 1.
	Labels, Weights []float64
	Values          []float64
	// Starts has the place of each sparse row in Indices and Values, and their end.
	Starts  []int
	Indices []int32
}

// IsSparse reports whether the block leaves zeros out.
func (b *Block) IsSparse() bool { return b.Starts != nil }

// Weight returns a row's weight.
func (b *Block) Weight(row int) float64 {
	if b.Weights == nil {
		return 1
	}
	return b.Weights[row]
}

// Column returns a feature's values in a dense block.
func (b *Block) Column(feature int) []float64 { return b.Values[feature*b.Rows:][:b.Rows] }

// Stored returns the entries of a row of a sparse block.
func (b *Block) Stored(row int) ([]int32, []float64) {
	from, to := b.Starts[row], b.Starts[row+1]
	return b.Indices[from:to], b.Values[from:to]
}

// Row returns a row's features, which may lie in buffer.
func (b *Block) Row(row int, buffer *[]float64) linalg.Vector {
	if b.IsSparse() {
		indices, values := b.Stored(row)
		return linalg.Sparse(b.Features, indices, values)
	}
	values := Resize(buffer, b.Features)
	for j := range values {
		values[j] = b.Values[j*b.Rows+row]
	}
	return linalg.Dense(values)
}

// Each visits all values but the zeros that are left out.
func (b *Block) Each(visit func(row, feature int, value float64)) {
	if b.IsSparse() {
		for row := range b.Rows {
			indices, values := b.Stored(row)
			for i, j := range indices {
				visit(row, int(j), values[i])
			}
		}
		return
	}
	for j := range b.Features {
		for row, value := range b.Column(j) {
			visit(row, j, value)
		}
	}
}

// Resize gives a buffer a length, and returns it. What it then holds is undefined.
func Resize[T any](buffer *[]T, length int) []T {
	*buffer = slices.Grow((*buffer)[:0], length)[:length]
	return *buffer
}
