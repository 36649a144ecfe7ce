package dataset

import (
	"context"
	"iter"
	"maps"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/virga/virga/internal/rdd"
	"github.com/virga/virga/internal/ship"
)

// Keyed is numbers on their way to where those of their key meet.
type Keyed = rdd.Pair[int, []float64]

// A Tally adds up numbers over the rows of a partition. It is data that package ship can carry.
type Tally interface {
	Tally(blocks iter.Seq[Block]) []float64
}

// fanIn is how many partitions' sums meet in one place.
const fanIn = 8

// Sum adds up the tallies of all partitions, always in the same order.
func (s *Set) Sum(ctx context.Context, t Tally) ([]float64, error) {
	return Total(ctx, rdd.MapPartitionsWithIndex(s.Blocks, ship.Bind(t, tallying)))
}

func tallying(t Tally) func(int, iter.Seq[Block]) iter.Seq[Keyed] {
	return func(part int, blocks iter.Seq[Block]) iter.Seq[Keyed] {
		return One(Keyed{Key: part, Value: t.Tally(blocks)})
	}
}

// Total adds up one slice from each partition, whose key is the partition's number.
func Total(ctx context.Context, sums *rdd.Data[Keyed]) ([]float64, error) {
	parts, err := sums.Partitions(ctx)
	if err != nil {
		return nil, err
	}
	for parts > fanIn {
		parts = (parts-1)/fanIn + 1
		sums = rdd.MapPartitions(rdd.Exchange(rdd.Map(sums, toGroup), parts), AddByKey)
	}
	all, err := rdd.Collect(ctx, sums)
	if err != nil {
		return nil, err
	}
	for _, part := range all[1:] {
		floats.Add(all[0].Value, part.Value)
	}
	return all[0].Value, nil
}

func toGroup(sum Keyed) Keyed { return Keyed{Key: sum.Key / fanIn, Value: sum.Value} }

// AddByKey adds up the slices of each key, and gives them in the order of the keys.
func AddByKey(in iter.Seq[Keyed]) iter.Seq[Keyed] {
	sums := map[int][]float64{}
	for p := range in {
		if sum, ok := sums[p.Key]; ok {
			floats.Add(sum, p.Value)
		} else {
			sums[p.Key] = p.Value
		}
	}
	return ByKey(sums)
}

// ByKey gives the entries of a map in the order of their keys.
func ByKey(entries map[int][]float64) iter.Seq[Keyed] {
	return func(yield func(Keyed) bool) {
		for _, key := range slices.Sorted(maps.Keys(entries)) {
			if !yield(Keyed{Key: key, Value: entries[key]}) {
				return
			}
		}
	}
}

// ClassWeights returns the weight of the rows of each class.
func (s *Set) ClassWeights(ctx context.Context, classes int) ([]float64, error) {
	return s.Sum(ctx, classWeights{classes})
}

type classWeights struct{ Classes int }

func (c classWeights) Tally(blocks iter.Seq[Block]) []float64 {
	weights := make([]float64, c.Classes)
	for b := range blocks {
		for row, label := range b.Labels {
			weights[int(label)] += b.Weight(row)
		}
	}
	return weights
}
