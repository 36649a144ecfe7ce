package kmeans

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/virga/virga/internal/ml/dataset"
	"github.com/virga/virga/internal/ml/linalg"
)

// Centres are points that rows are measured against. A row's cost is its squared distance from one, or its cosine distance.
type Centres struct {
	Points         [][]float64
	SquaredLengths []float64
	IsCosine       bool
}

// NewCentres measures some points.
func NewCentres(points [][]float64, isCosine bool) Centres {
	c := Centres{Points: points, IsCosine: isCosine}
	for _, point := range points {
		c.SquaredLengths = append(c.SquaredLengths, floats.Dot(point, point))
	}
	return c
}

func errNoDirection() error {
	return dataset.Invalid("The cosine distance is not defined for a vector of features that are all 0.")
}

// Nearest returns the centre at which a row costs least.
func (c Centres) Nearest(row linalg.Vector) (nearest int, _ error) {
	if c.IsCosine && floats.Dot(row.Values, row.Values) == 0 {
		return 0, errNoDirection()
	}
	least := math.Inf(1)
	for k, point := range c.Points {
		// The row's own length is the same for all centres, so it is left out where that saves work.
		cost := 0.0
		switch {
		case c.IsCosine:
			cost = -linalg.Dot(row, point) / math.Sqrt(c.SquaredLengths[k])
		case row.IsSparse():
			cost = c.SquaredLengths[k] - 2*linalg.Dot(row, point)
		default:
			for j, value := range row.Values {
				cost += (value - point[j]) * (value - point[j])
			}
		}
		if cost < least {
			nearest, least = k, cost
		}
	}
	return nearest, nil
}

// measure fills in each row's cost at one centre. Only the cosine distance needs the rows' lengths.
func (c Centres) measure(b *dataset.Block, centre int, lengths, costs []float64) {
	if !c.IsCosine {
		b.SquaredDistances(costs, c.Points[centre], c.SquaredLengths[centre])
		return
	}
	clear(costs)
	b.AddDots(costs, c.Points[centre])
	length := math.Sqrt(c.SquaredLengths[centre])
	for row, dot := range costs {
		costs[row] = max(1-dot/lengths[row]/length, 0)
	}
}

// assignment has the nearest centre of each row of a block, and its cost. Its memory serves block after block.
type assignment struct {
	nearest                []int
	costs, lengths, trials []float64
}

func (a *assignment) assign(b *dataset.Block, c Centres) {
	if c.IsCosine {
		clear(dataset.Resize(&a.lengths, b.Rows))
		b.Each(func(row, _ int, value float64) { a.lengths[row] += value * value })
		for row, squared := range a.lengths {
			if a.lengths[row] = math.Sqrt(squared); squared == 0 {
				dataset.Fail(errNoDirection())
			}
		}
	}
	nearest, costs, trials := dataset.Resize(&a.nearest, b.Rows), dataset.Resize(&a.costs, b.Rows), dataset.Resize(&a.trials, b.Rows)
	clear(nearest)
	c.measure(b, 0, a.lengths, costs)
	for k := 1; k < len(c.Points); k++ {
		c.measure(b, k, a.lengths, trials)
		keepNearer(k, trials, nearest, costs)
	}
}

// keepNearer compares bits, which are in the order of the costs as none is negative, so that it needs no branch.
func keepNearer(centre int, trials []float64, nearest []int, costs []float64) {
	nearest, costs = nearest[:len(trials)], costs[:len(trials)]
	for row, trial := range trials {
		best, least := nearest[row], math.Float64bits(costs[row])
		if cost := math.Float64bits(trial); cost < least {
			best, least = centre, cost
		}
		nearest[row], costs[row] = best, math.Float64frombits(least)
	}
}
