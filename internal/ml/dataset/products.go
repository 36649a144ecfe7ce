package dataset

import "gonum.org/v1/gonum/floats"

// AddDots adds to out each row's dot product with a vector.
func (b *Block) AddDots(out, vector []float64) {
	if !b.IsSparse() {
		addProducts(out, b.Values, vector)
		return
	}
	for row := range out {
		indices, values := b.Stored(row)
		sum := out[row]
		for i, j := range indices {
			sum += values[i] * vector[j]
		}
		out[row] = sum
	}
}

// AddRows adds to out each row times its factor.
func (b *Block) AddRows(out, factors []float64) {
	if !b.IsSparse() {
		for j := range out {
			out[j] += floats.Dot(b.Column(j), factors)
		}
		return
	}
	for row, factor := range factors {
		indices, values := b.Stored(row)
		for i, j := range indices {
			out[j] += factor * values[i]
		}
	}
}

// SquaredDistances sets out to each row's squared distance from a point, whose own squared length is given.
func (b *Block) SquaredDistances(out, point []float64, squaredLength float64) {
	if !b.IsSparse() {
		clear(out)
		addSquaredGaps(out, b.Values, point)
		return
	}
	for row := range out {
		indices, values := b.Stored(row)
		gaps, covered := 0.0, 0.0
		for i, j := range indices {
			gap := values[i] - point[j]
			gaps, covered = gaps+gap*gap, covered+point[j]*point[j]
		}
		out[row] = gaps + max(squaredLength-covered, 0)
	}
}

// The kernels take len(vector) columns of len(out) rows, and start at a row. The conversions forbid
// fused operations, so that every processor gives the same bits.

func addProductsFrom(start int, out, columns, vector []float64) {
	for j, factor := range vector {
		column := columns[j*len(out):][:len(out)]
		for i := start; i < len(out); i++ {
			out[i] += float64(factor * column[i])
		}
	}
}

func addSquaredGapsFrom(start int, out, columns, vector []float64) {
	for j, centre := range vector {
		column := columns[j*len(out):][:len(out)]
		for i := start; i < len(out); i++ {
			gap := column[i] - centre
			out[i] += float64(gap * gap)
		}
	}
}
