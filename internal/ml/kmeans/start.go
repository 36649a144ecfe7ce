package kmeans

import (
	"context"
	"iter"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/virga/virga/internal/function/draw"
	"github.com/virga/virga/internal/ml/dataset"
	"github.com/virga/virga/internal/ml/linalg"
	"github.com/virga/virga/internal/rdd"
	"github.com/virga/virga/internal/ship"
)

// firstCentres is k-means|| of Bahmani and others (2012), with Spark's draws. As there, it takes no notice of weights.
func firstCentres(ctx context.Context, set *dataset.Set, o Options) ([][]float64, error) {
	seed, wanted := draw.NewXORShift(o.Seed).Int(), 1
	if o.InitSteps == 0 {
		wanted = o.K
	}
	rows, err := set.Take(ctx, wanted, int64(seed))
	if err != nil {
		return nil, err
	}
	points := appendDistinct(nil, rows)
	for step := range int32(o.InitSteps) {
		centres := NewCentres(points, o.IsCosine)
		sums, err := set.Sum(ctx, census{centres})
		if err != nil {
			return nil, err
		}
		round := lottery{centres, 2 * float64(o.K) / sums[len(points)], seed ^ step<<16}
		if rows, err = rdd.Collect(ctx, rdd.MapPartitionsWithIndex(set.Blocks, ship.Bind(round, lottery.drawer))); err != nil {
			return nil, err
		}
		points = appendDistinct(points, rows)
	}
	if len(points) <= o.K {
		return points, nil
	}
	sums, err := set.Sum(ctx, census{NewCentres(points, o.IsCosine)})
	if err != nil {
		return nil, err
	}
	return condense(ctx, points, sums[:len(points)], o.K)
}

func appendDistinct(points [][]float64, rows []linalg.Vector) [][]float64 {
	for _, row := range rows {
		point := row.Slice()
		if !slices.ContainsFunc(points, func(other []float64) bool { return slices.Equal(other, point) }) {
			points = append(points, point)
		}
	}
	return points
}

// census tallies the rows of each centre, and last their cost.
type census struct{ Centres Centres }

func (c census) Tally(blocks iter.Seq[dataset.Block]) []float64 {
	sums := make([]float64, len(c.Centres.Points)+1)
	var a assignment
	for b := range blocks {
		a.assign(&b, c.Centres)
		for _, centre := range a.nearest {
			sums[centre]++
		}
		sums[len(sums)-1] += floats.Sum(a.costs)
	}
	return sums
}

// lottery draws rows with a chance that is in proportion to their cost.
type lottery struct {
	Centres       Centres
	ChancePerCost float64
	Seed          int32
}

func (l lottery) drawer() func(int, iter.Seq[dataset.Block]) iter.Seq[linalg.Vector] {
	return func(part int, blocks iter.Seq[dataset.Block]) iter.Seq[linalg.Vector] {
		return func(yield func(linalg.Vector) bool) {
			random := draw.NewXORShift(int64(l.Seed ^ int32(part)))
			var a assignment
			for b := range blocks {
				a.assign(&b, l.Centres)
				for row, cost := range a.costs {
					if random.Double() < cost*l.ChancePerCost && !yield(b.Row(row, new([]float64))) {
						return
					}
				}
			}
		}
	}
}

// condense clusters weighted points on the driver, by Euclidean distance, from centres that k-means++ chooses.
func condense(ctx context.Context, points [][]float64, weights []float64, k int) ([][]float64, error) {
	const maxIter = 30
	rows := make([]linalg.Vector, len(points))
	for i, point := range points {
		rows[i] = linalg.Dense(point)
	}
	blocks := slices.Collect(dataset.Pack(rows, nil, weights))
	random := draw.NewJava(0)
	centres := NewCentres(spreadOut(&random, points, weights, k), false)
	for i, hasMoved := 0, true; hasMoved && i < maxIter; i++ {
		if err := context.Cause(ctx); err != nil {
			return nil, err
		}
		sums := members{centres}.Tally(slices.Values(blocks))
		hasMoved = centres.move(sums, 0)
		for centre, weight := range sums[len(points[0])*k:][:k] {
			if weight == 0 {
				centres.Points[centre] = points[random.Below(int64(len(points)))]
			}
		}
		centres = NewCentres(centres.Points, false)
	}
	return centres.Points, nil
}

func spreadOut(random *draw.Java, points [][]float64, weights []float64, k int) (centres [][]float64) {
	chances, upTo := slices.Clone(weights), make([]float64, len(points))
	for len(centres) < k {
		floats.CumSum(upTo, chances)
		chosen, _ := slices.BinarySearch(upTo, random.Double()*upTo[len(upTo)-1])
		centres = append(centres, points[chosen])
		for i, point := range points {
			distance := floats.Distance(point, points[chosen], 2)
			if chance := weights[i] * distance * distance; len(centres) == 1 || chance < chances[i] {
				chances[i] = chance
			}
		}
	}
	return centres
}
