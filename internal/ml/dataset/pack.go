package dataset

import (
	"iter"
	"slices"

	"github.com/virga/virga/internal/ml/linalg"
)

// A dense block fits the processor's second cache, unless it would then have too few rows to be worth a loop.
const (
	denseValues  = 1 << 16
	minDenseRows = 32
)

// Pack copies some rows of one size into blocks. The labels and the weights may be nil.
func Pack(rows []linalg.Vector, labels, weights []float64) iter.Seq[Block] {
	return func(yield func(Block) bool) {
		stored, features := 0, rows[0].Size
		for _, row := range rows {
			stored += len(row.Values)
		}
		isSparse, blocks := 3*stored < len(rows)*features, 1
		if !isSparse {
			blocks += min(len(rows)*features/denseValues, len(rows)/minDenseRows)
		}
		for i := range blocks {
			if from, to := i*len(rows)/blocks, (i+1)*len(rows)/blocks; !yield(pack(rows[from:to], from, labels, weights, isSparse)) {
				return
			}
		}
	}
}

// pack makes a block of some rows, whose labels and weights start at an offset.
func pack(rows []linalg.Vector, offset int, labels, weights []float64, isSparse bool) Block {
	b := Block{Rows: len(rows), Features: rows[0].Size}
	if labels != nil {
		b.Labels = slices.Clone(labels[offset:][:b.Rows])
	}
	if weights != nil {
		b.Weights = slices.Clone(weights[offset:][:b.Rows])
	}
	if isSparse {
		packSparse(&b, rows)
	} else {
		packDense(&b, rows)
	}
	return b
}

func packDense(b *Block, rows []linalg.Vector) {
	b.Values = make([]float64, b.Rows*b.Features)
	const tile = 8 // rows, which fill a line of the cache in each column
	for i := 0; i < len(rows); {
		if len(rows)-i >= tile && !slices.ContainsFunc(rows[i:i+tile], linalg.Vector.IsSparse) {
			from := (*[tile]linalg.Vector)(rows[i:])
			for j := range b.Features {
				to := (*[tile]float64)(b.Values[j*len(rows)+i:])
				for k := range to {
					to[k] = from[k].Values[j]
				}
			}
			i += tile
			continue
		}
		for j, value := range rows[i].Stored() {
			b.Values[j*len(rows)+i] = value
		}
		i++
	}
}

func packSparse(b *Block, rows []linalg.Vector) {
	b.Starts, b.Indices = make([]int, 1, len(rows)+1), []int32{}
	for _, row := range rows {
		for j, value := range row.Stored() {
			if value != 0 {
				b.Indices, b.Values = append(b.Indices, int32(j)), append(b.Values, value)
			}
		}
		b.Starts = append(b.Starts, len(b.Values))
	}
}
