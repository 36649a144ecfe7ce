package feature

import (
	"fmt"
	"math"
	"slices"

	"github.com/virga/virga/internal/data/types"
	"github.com/virga/virga/internal/data/vector"
	"github.com/virga/virga/internal/ml"
)

const wantedSplits = "three or more numbers that strictly ascend"

var (
	splits      = ml.Param[[]float64]{Name: "splits", Optional: true, Check: ml.Must(wantedSplits, areSplits)}
	splitsArray = ml.Param[[][]float64]{Name: "splitsArray", Optional: true, Check: ml.Must("lists of "+wantedSplits, func(all [][]float64) bool {
		return !slices.ContainsFunc(all, func(splits []float64) bool { return !areSplits(splits) })
	})}
)

func areSplits(splits []float64) bool {
	for i := 1; i < len(splits); i++ {
		if !(splits[i-1] < splits[i]) {
			return false
		}
	}
	return len(splits) >= 3
}

func bucketizer() *ml.Class {
	return transformer("Bucketizer", bucketize, withColumns(splits, splitsArray, handleInvalid)...)
}

func bucketize(p ml.Params, rows *ml.Frame) error {
	all := splitsArray.In(p)
	if splits.IsSet(p) == splitsArray.IsSet(p) {
		return ml.InvalidParam.New("%s needs exactly one of the params `splits` and `splitsArray`.", rows.Owner)
	} else if splits.IsSet(p) {
		all = [][]float64{splits.In(p)}
	}
	return eachColumn(p, len(all), "splits", func(i int, name, output string) error {
		input, err := rows.Doubles(name)
		if err != nil {
			return err
		}
		if handleInvalid.In(p) == skip {
			rows.Keep(isPresent(input))
		}
		attribute := ml.Attribute{Kind: ml.Nominal, IsOrdered: true}
		for at, end := range all[i][1:] {
			attribute.Values = append(attribute.Values, ml.Double(all[i][at])+", "+ml.Double(end))
		}
		return rows.Add(output, ml.Apply(bucketing{rows.Owner, name, all[i], handleInvalid.In(p) == keep}, types.Double, input.Expr), attribute.Metadata())
	})
}

type bucketing struct {
	Owner, Column string
	Splits        []float64
	Keeps         bool
}

func (k bucketing) Compute(args []*vector.Vector, out *vector.Vector) error {
	buckets, last := vector.Values[float64](out), len(k.Splits)-1
	for row, value := range vector.Values[float64](args[0])[:out.Len()] {
		switch {
		case args[0].IsNull(row):
			out.SetNull(row)
		case value >= k.Splits[0] && value <= k.Splits[last]:
			above, isSplit := slices.BinarySearch(k.Splits, value)
			buckets[row] = float64(min(above+vector.Bit(isSplit), last) - 1) // The last bucket has its end too.
		case !math.IsNaN(value):
			return ml.Found(k.Owner, ml.Double(value), k.Column, fmt.Sprintf("Its splits reach only from %s to %s.", ml.Double(k.Splits[0]), ml.Double(k.Splits[last])))
		case k.Keeps:
			buckets[row] = float64(last)
		default:
			return ml.Found(k.Owner, "NaN", k.Column, skipOrKeep)
		}
	}
	return nil
}
