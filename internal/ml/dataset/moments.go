package dataset

import (
	"context"
	"iter"
	"math"
)

// Moments has the weighted mean and variance of each feature, and last those of the label.
// The variance is that of a population, and is exactly 0 for a constant.
type Moments struct{ Means, Variances []float64 }

// Moments measures the features and the label, which the rows must have.
func (s *Set) Moments(ctx context.Context) (Moments, error) {
	// Gaps from any one row are small, so their squares lose little when the mean's is taken off.
	origin := append(s.Example.Slice(), s.ExampleLabel)
	sums, err := s.Sum(ctx, gaps{origin})
	if err != nil {
		return Moments{}, err
	}
	m := Moments{make([]float64, len(origin)), make([]float64, len(origin))}
	for j, from := range origin {
		sum := (*gapSums)(sums[j*len(gapSums{}):])
		if sum[rowsSeen] < sums[len(sums)-1] {
			sum.add(-from, max(s.Weight-sum[weightSeen], 0))
		}
		gap := sum[gapSum] / s.Weight
		if m.Means[j], m.Variances[j] = from+gap, max(sum[squaredGapSum]/s.Weight-gap*gap, 0); !IsFinite(m.Variances[j]) {
			return Moments{}, Invalid("The variance of a feature, or of the label, is too large for a double. Scale the values down.")
		}
	}
	return m, nil
}

// Deviations returns the unbiased standard deviations that go with some variances.
func (s *Survey) Deviations(variances []float64) []float64 {
	deviations := make([]float64, len(variances))
	if free := s.Weight - s.SquaredWeight/s.Weight; free > 0 {
		for j, variance := range variances {
			deviations[j] = math.Sqrt(variance * s.Weight / free)
		}
	}
	return deviations
}

// gapSums are about the stored values of one column.
type gapSums [4]float64

const (
	gapSum = iota
	squaredGapSum
	weightSeen
	rowsSeen // of those that have weight
)

func (s *gapSums) add(gap, weight float64) {
	if weight > 0 {
		s[gapSum] += weight * gap
		s[squaredGapSum] += weight * gap * gap
		s[weightSeen] += weight
		s[rowsSeen]++
	}
}

func (s *gapSums) addColumn(b *Block, column []float64, origin float64) {
	if b.Weights != nil {
		for row, value := range column {
			s.add(value-origin, b.Weights[row])
		}
		return
	}
	var sum, squares float64
	for _, value := range column {
		gap := value - origin
		sum, squares = sum+gap, squares+gap*gap
	}
	*s = gapSums{s[gapSum] + sum, s[squaredGapSum] + squares, s[weightSeen] + float64(b.Rows), s[rowsSeen] + float64(b.Rows)}
}

// gaps tallies a gapSums for each column. The label's is last, and has seen all rows.
type gaps struct{ Origin []float64 }

func (g gaps) Tally(blocks iter.Seq[Block]) []float64 {
	sums := make([]float64, len(g.Origin)*len(gapSums{}))
	of := func(j int) *gapSums { return (*gapSums)(sums[j*len(gapSums{}):]) }
	for b := range blocks {
		of(b.Features).addColumn(&b, b.Labels, g.Origin[b.Features])
		if b.IsSparse() {
			b.Each(func(row, j int, value float64) { of(j).add(value-g.Origin[j], b.Weight(row)) })
			continue
		}
		for j := range b.Features {
			of(j).addColumn(&b, b.Column(j), g.Origin[j])
		}
	}
	return sums
}
