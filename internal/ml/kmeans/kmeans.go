// Package kmeans clusters rows by Lloyd's algorithm, from centres that k-means|| chooses.
package kmeans

import (
	"context"
	"iter"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/virga/virga/internal/ml/dataset"
)

// Options are the params of a fit.
type Options struct {
	K, MaxIter int
	// InitSteps is the rounds of k-means||, or 0 to start from rows at random.
	InitSteps int
	Tol       float64
	Seed      int64
	IsCosine  bool
}

// maxCoordinates bounds the centres times the features.
const maxCoordinates = 1 << 26

// Clustering is a fitted model. It has fewer than K centres if there are fewer distinct rows.
type Clustering struct {
	Centres
	Iterations int
	// Cost is that of all rows, before the centres last moved.
	Cost float64
}

// Fit clusters a set.
func Fit(ctx context.Context, set *dataset.Set, o Options) (Clustering, error) {
	if min(int64(o.K), set.Rows)*int64(set.Features) > maxCoordinates {
		return Clustering{}, dataset.Invalid("%d centres of %d features would have more than %d coordinates.", o.K, set.Features, maxCoordinates)
	}
	points, err := firstCentres(ctx, set, o)
	if err != nil {
		return Clustering{}, err
	}
	c := Clustering{Centres: NewCentres(points, o.IsCosine)}
	for hasMoved := true; hasMoved && c.Iterations < o.MaxIter; c.Iterations++ {
		sums, err := set.Sum(ctx, members{c.Centres})
		if err != nil {
			return Clustering{}, err
		}
		if c.Cost = sums[len(sums)-1]; math.IsInf(c.Cost, 0) {
			return Clustering{}, dataset.Invalid("The squared distances between the rows are too large for a double. Scale the features down.")
		}
		hasMoved = c.move(sums, o.Tol)
	}
	return c, nil
}

// move puts each centre that has members at their mean, and reports whether any went further than tol.
func (c *Centres) move(sums []float64, tol float64) (hasMoved bool) {
	points, k := slices.Clone(c.Points), len(c.Points)
	for centre, old := range c.Points {
		mean := make([]float64, len(old))
		for j := range mean {
			mean[j] = sums[j*k+centre]
		}
		divisor := sums[len(old)*k+centre]
		if c.IsCosine {
			divisor = floats.Norm(mean, 2)
		}
		if divisor == 0 {
			continue
		}
		floats.Scale(1/divisor, mean)
		distance := floats.Distance(old, mean, 2)
		if c.IsCosine {
			distance = 1 - floats.Dot(old, mean)/math.Sqrt(c.SquaredLengths[centre])
		}
		points[centre], hasMoved = mean, hasMoved || distance > tol
	}
	*c = NewCentres(points, c.IsCosine)
	return hasMoved
}

// members tallies the weighted sums of each centre's rows, feature by feature; then each centre's weight; and last the cost.
type members struct{ Centres Centres }

func (m members) Tally(blocks iter.Seq[dataset.Block]) []float64 {
	k, features := len(m.Centres.Points), len(m.Centres.Points[0])
	sums := make([]float64, (features+1)*k+1)
	var a assignment
	var shares []float64
	for b := range blocks {
		a.assign(&b, m.Centres)
		for row := range dataset.Resize(&shares, b.Rows) {
			shares[row] = b.Weight(row)
			sums[features*k+a.nearest[row]] += shares[row]
			sums[len(sums)-1] += shares[row] * a.costs[row]
		}
		if m.Centres.IsCosine {
			floats.Div(shares, a.lengths)
		}
		if b.IsSparse() {
			b.Each(func(row, j int, value float64) { sums[j*k+a.nearest[row]] += shares[row] * value })
			continue
		}
		for j := range features {
			addByCentre(sums[j*k:][:k], b.Column(j), shares, a.nearest)
		}
	}
	return sums
}

func addByCentre(sums, column, shares []float64, nearest []int) {
	shares, nearest = shares[:len(column)], nearest[:len(column)]
	for row, value := range column {
		sums[nearest[row]] += shares[row] * value
	}
}
