package tree

import (
	"cmp"
	"context"
	"iter"
	"maps"
	"math"
	"slices"

	"github.com/virga/virga/internal/function/draw"
	"github.com/virga/virga/internal/ml/dataset"
	"github.com/virga/virga/internal/rdd"
	"github.com/virga/virga/internal/ship"
)

// MaxBins is the most bins that a feature can have.
const MaxBins = math.MaxUint16

// column is a feature that can be split. Those that are constant have none, which keeps wide and sparse rows small.
type column struct {
	Feature int
	// Thresholds has the greatest value of each bin but the last. It is nil if each category is a bin.
	Thresholds []float64
	Bins       int
	// TriesSubsets says that any set of the categories may go left. Otherwise they are put in order first.
	TriesSubsets bool
}

// columnsOf bins the features, the continuous ones at the quantiles of a sample.
func columnsOf(ctx context.Context, set *dataset.Set, o Options) (columns []column, _ error) {
	bins := int(min(int64(o.MaxBins), set.Rows))
	for _, feature := range slices.Sorted(maps.Keys(o.Categories)) {
		count := o.Categories[feature]
		switch {
		case feature >= set.Features:
			return nil, dataset.Invalid("The metadata of the features says that feature %d is categorical, but the vectors have the size %d.", feature, set.Features)
		case count > o.MaxBins:
			return nil, dataset.Invalid("Feature %d has %d categories, so maxBins must be at least that, and not %d.", feature, count, o.MaxBins)
		}
		columns = append(columns, column{Feature: feature, Bins: count, TriesSubsets: o.Classes > 2 && float64(count-1) <= math.Log2(float64(bins/2+1))})
	}
	const leastSample = 10_000
	sample := dataset.Sample{Fraction: min(float64(max(bins*bins, leastSample))/float64(set.Rows), 1), Seed: int64(draw.NewXORShift(o.Seed).Int())}
	q := quantiles{sample, sample.Fraction * set.Weight, bins}
	values := rdd.Exchange(rdd.MapPartitionsWithIndex(set.Blocks, ship.Bind(q, quantiles.sampler)), set.Parts)
	cuts, err := rdd.Collect(ctx, rdd.MapPartitions(values, ship.Bind(q, quantiles.cutter)))
	for _, cut := range cuts {
		if o.Categories[cut.Key] == 0 && len(cut.Value) > 0 {
			columns = append(columns, column{Feature: cut.Key, Thresholds: cut.Value, Bins: len(cut.Value) + 1})
		}
	}
	slices.SortFunc(columns, func(a, b column) int { return cmp.Compare(a.Feature, b.Feature) })
	return columns, err
}

type quantiles struct {
	Sample dataset.Sample
	Weight float64 // that the sample is expected to have
	Bins   int
}

// sampler gives for each feature its sampled values other than 0, each followed by its weight.
func (q quantiles) sampler() func(int, iter.Seq[dataset.Block]) iter.Seq[dataset.Keyed] {
	return func(part int, blocks iter.Seq[dataset.Block]) iter.Seq[dataset.Keyed] {
		keeps, byFeature := q.Sample.Keeper(part), map[int][]float64{}
		var buffer []float64
		for b := range blocks {
			for row := range b.Rows {
				if !keeps() {
					continue
				}
				for feature, value := range b.Row(row, &buffer).Stored() {
					if value != 0 {
						byFeature[feature] = append(byFeature[feature], value, b.Weight(row))
					}
				}
			}
		}
		return dataset.ByKey(byFeature)
	}
}

type weighted struct{ value, weight float64 }

func (q quantiles) cutter() func(iter.Seq[dataset.Keyed]) iter.Seq[dataset.Keyed] {
	return func(samples iter.Seq[dataset.Keyed]) iter.Seq[dataset.Keyed] {
		byFeature, cuts := map[int][]weighted{}, map[int][]float64{}
		for sample := range samples {
			for pair := range slices.Chunk(sample.Value, 2) {
				byFeature[sample.Key] = append(byFeature[sample.Key], weighted{pair[0], pair[1]})
			}
		}
		for feature, values := range byFeature {
			cuts[feature] = q.thresholds(q.distinct(values))
		}
		return dataset.ByKey(cuts)
	}
}

// distinct puts values in order and merges equal ones. It gives 0 the weight that the others leave.
func (q quantiles) distinct(values []weighted) (merged []weighted) {
	const rounding = 100 * 0x1p-52
	sum := 0.0
	for _, v := range values {
		sum += v.weight
	}
	if q.Weight-sum > rounding*max(q.Weight, float64(len(values))) {
		values = append(values, weighted{0, q.Weight - sum})
	}
	slices.SortFunc(values, func(a, b weighted) int { return cmp.Compare(a.value, b.value) })
	for _, v := range values {
		if last := len(merged) - 1; last >= 0 && merged[last].value == v.value {
			merged[last].weight += v.weight
		} else {
			merged = append(merged, v)
		}
	}
	return merged
}

// thresholds cuts between all values if there are bins enough, and otherwise nearest to each multiple of a bin's weight.
func (q quantiles) thresholds(values []weighted) (cuts []float64) {
	stride := q.Weight / float64(q.Bins)
	below, target := 0.0, stride
	for i, next := range values[1:] {
		below += values[i].weight
		if len(values) <= q.Bins || math.Abs(below-target) < math.Abs(below+next.weight-target) && len(cuts) < MaxBins-1 {
			cuts, target = append(cuts, values[i].value/2+next.value/2), target+stride
		}
	}
	return cuts
}
