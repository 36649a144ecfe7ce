package tree

import (
	"iter"
	"math"
	"math/bits"
	"slices"

	"github.com/virga/virga/internal/function/draw"
	"github.com/virga/virga/internal/ml/dataset"
)

// binned is a run of rows with the bin of each column.
type binned struct {
	Rows            int
	Bins            []uint16 // column by column
	Labels, Weights []float64
	// Draws says, tree by tree, how often each row counts. It is nil if each does once.
	Draws []uint8
}

func (b *binned) column(c int) []uint16 { return b.Bins[c*b.Rows:][:b.Rows] }

// A run is long, so that a deep node's rows still outnumber its bins, but its bins fit the processor's second cache.
const (
	runRows = 1 << 14
	runBins = 1 << 19
)

type binning struct {
	Columns []column
	Bagging bagging
}

func (g binning) binner() func(int, iter.Seq[dataset.Block]) iter.Seq[binned] {
	searches := make([][]float64, len(g.Columns))
	for c, column := range g.Columns {
		padding := 1<<bits.Len(uint(len(column.Thresholds))) - len(column.Thresholds)
		searches[c] = append(slices.Clone(column.Thresholds), slices.Repeat([]float64{math.Inf(1)}, padding)...)
	}
	return func(part int, blocks iter.Seq[dataset.Block]) iter.Seq[binned] {
		return func(yield func(binned) bool) {
			draws := g.Bagging.drawer(part)
			var run []dataset.Block
			rows := 0
			for b := range blocks {
				if run, rows = append(run, b), rows+b.Rows; rows < runRows && rows*len(g.Columns) < runBins {
					continue
				}
				if !yield(g.bin(run, rows, searches, draws(rows))) {
					return
				}
				run, rows = run[:0], 0
			}
			if rows > 0 {
				yield(g.bin(run, rows, searches, draws(rows)))
			}
		}
	}
}

func (g binning) bin(run []dataset.Block, rows int, searches [][]float64, draws []uint8) binned {
	out := binned{Rows: rows, Bins: make([]uint16, rows*len(g.Columns)), Labels: make([]float64, 0, rows), Draws: draws}
	for _, b := range run {
		binsOf := func(c int) []uint16 { return out.column(c)[len(out.Labels):][:b.Rows] }
		if b.IsSparse() {
			g.binSparse(&b, searches, binsOf)
		} else {
			for c, column := range g.Columns {
				column.find(binsOf(c), b.Column(column.Feature), searches[c])
			}
		}
		out.Labels, out.Weights = append(out.Labels, b.Labels...), append(out.Weights, b.Weights...)
	}
	return out
}

func (g binning) binSparse(b *dataset.Block, searches [][]float64, binsOf func(c int) []uint16) {
	for c, column := range g.Columns {
		if ofZero, _ := slices.BinarySearch(column.Thresholds, 0); ofZero != 0 {
			bins := binsOf(c)
			for row := range bins {
				bins[row] = uint16(ofZero)
			}
		}
	}
	b.Each(func(row, feature int, value float64) {
		if c, ok := columnOf(g.Columns, feature); ok {
			g.Columns[c].find(binsOf(c)[row:row+1], []float64{value}, searches[c])
		}
	})
}

func columnOf(columns []column, feature int) (int, bool) {
	return slices.BinarySearchFunc(columns, feature, func(c column, feature int) int { return c.Feature - feature })
}

// find sets the bins of some values. Search is the thresholds, padded to a power of two.
func (c column) find(bins []uint16, values, search []float64) {
	bins = bins[:len(values)]
	if c.Thresholds == nil {
		for row, value := range values {
			if bins[row] = uint16(value); float64(bins[row]) != value || value >= float64(c.Bins) {
				dataset.Fail(dataset.Invalid("Feature %d is categorical, with values from 0 to %d, but a row has %v.", c.Feature, c.Bins-1, value))
			}
		}
		return
	}
	// All rows take each step of the binary search together, with no branch, so that their loads overlap.
	clear(bins)
	for step := len(search) / 2; step > 0; step /= 2 {
		probes := search[step-1:]
		for row, value := range values {
			bins[row] += uint16(step & -oneIf(probes[bins[row]] < value))
		}
	}
}

func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

// bagging draws each tree's rows as Spark does.
type bagging struct {
	Trees           int
	Rate            float64
	WithReplacement bool
	Seed            int64
}

// drawer returns the function that gives the Draws of each run of a partition, in turn.
func (g bagging) drawer(part int) func(rows int) []uint8 {
	if g.Trees == 0 || g.Rate == 1 && !g.WithReplacement {
		return func(int) []uint8 { return nil }
	}
	seed := g.Seed + int64(part) + 1
	uniform, poisson := draw.NewXORShift(seed), draw.NewPoisson(seed, g.Rate)
	return func(rows int) []uint8 {
		draws := make([]uint8, rows*g.Trees)
		for row := range rows {
			for i := row; i < len(draws); i += rows {
				if g.WithReplacement {
					draws[i] = uint8(poisson.Next())
				} else {
					draws[i] = uint8(oneIf(uniform.Double() < g.Rate))
				}
			}
		}
		return draws
	}
}
