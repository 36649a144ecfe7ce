package graph

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"math"

	"github.com/virga/virga"
)

// PageRankOptions must have either Iterations or Tolerance.
type PageRankOptions struct {
	// Iterations is how often every vertex passes its rank on.
	Iterations int
	// Tolerance makes a vertex pass on only gains that are larger, until there are none.
	Tolerance float64
	// Reset is the chance of a jump that follows no edge. With 0 it is 0.15.
	Reset float64
	// Source, unless it is nil, is the vertex at which every jump ends: personalized PageRank.
	Source *int64
}

const usualReset = 0.15

// PageRank returns the rank of each vertex. The ranks add up to the number of vertices, or with a source to 1.
// Each edge carries an equal share of its source's rank, whatever its value.
func (t topology) PageRank(ctx context.Context, o PageRankOptions) (ranks virga.PairRDD[int64, float64], err error) {
	o.Reset = cmp.Or(o.Reset, usualReset)
	switch {
	case !(o.Reset > 0 && o.Reset <= 1):
		return ranks, fmt.Errorf("PageRank's Reset must be a chance, above 0 and up to 1, not %v", o.Reset)
	case !(o.Iterations > 0 && o.Tolerance == 0 || o.Iterations == 0 && o.Tolerance > 0 && !math.IsInf(o.Tolerance, 0)):
		return ranks, fmt.Errorf("PageRank needs just one of Iterations and Tolerance, above 0, but they are %d and %v", o.Iterations, o.Tolerance)
	case o.Source != nil:
		if err := t.checkVertices(ctx, "PageRank's source", []int64{*o.Source}); err != nil {
			return ranks, err
		}
	}
	update := updating[page, float64]{func(a, b float64) float64 { return a + b }, virga.Bind(o, updatePage)}
	pages, err := whileActive(ctx, t.mapVertices(t.bareVertices(), virga.Bind(o, startPage)), o.Iterations,
		func(_ int, last virga.RDD[*column[page]]) virga.RDD[*column[page]] {
			return t.deliver(compute(sharing{}, t.shapes, erase(last)), last, update)
		})
	if err != nil {
		return ranks, err
	}
	// What reaches a vertex with no way out is lost, so the rest is scaled up.
	total, err := pages.Aggregate(ctx, mass{}, mass.addPages, mass.add)
	if err != nil {
		return ranks, err
	}
	if o.Source != nil {
		total.Pages = 1
	}
	return t.pairs(t.mapVertices(pages, virga.Bind(total.Pages/total.Rank, func(scale float64) func(int64, page) float64 {
		return func(_ int64, p page) float64 { return p.Rank * scale }
	}))), nil
}

// page is a vertex's rank, and how much it gives to its edges in the next round.
type page struct{ Rank, Gift float64 }

// landing returns 1 where jumps end, and 0 elsewhere.
func (o *PageRankOptions) landing(id int64) float64 {
	if o.Source == nil || *o.Source == id {
		return 1
	}
	return 0
}

func (o *PageRankOptions) gaining(rank, gain float64) page {
	if gain > o.Tolerance {
		return page{rank + gain, gain}
	}
	return page{Rank: rank + gain}
}

func startPage(o PageRankOptions) func(int64, none) page {
	return func(id int64, _ none) page {
		if o.Tolerance > 0 && o.Source == nil {
			return o.gaining(0, o.Reset)
		}
		return o.gaining(0, o.landing(id))
	}
}

func updatePage(o PageRankOptions) func(int64, page, float64, bool) (page, bool) {
	return func(id int64, p page, received float64, _ bool) (page, bool) {
		if o.Iterations > 0 {
			return o.gaining(0, o.Reset*o.landing(id)+(1-o.Reset)*received), true
		}
		p = o.gaining(p.Rank, (1-o.Reset)*received)
		return p, p.Gift > 0
	}
}

// sharing is a superstep's sending that needs no values of mirrors, and no call for each edge.
type sharing struct{}

func (sharing) apply(in []any) iter.Seq[virga.Pair[int, *parcel[float64]]] {
	s := in[0].(*shape)
	sums := make([]float64, len(s.MirrorIDs))
	for v, p := range in[1].(*column[page]).Values {
		if targets := s.Targets[s.Starts[v]:s.Starts[v+1]]; p.Gift > 0 {
			share := p.Gift / float64(len(targets))
			for _, m := range targets {
				sums[m] += share
			}
		}
	}
	return func(yield func(virga.Pair[int, *parcel[float64]]) bool) {
		for owner := range s.Routes {
			if owned := sums[s.Bounds[owner]:s.Bounds[owner+1]]; len(owned) > 0 && !yield(to(owner, &parcel[float64]{From: s.Part, Messages: owned})) {
				return
			}
		}
	}
}

type mass struct{ Pages, Rank float64 }

func (m mass) add(other mass) mass { return mass{m.Pages + other.Pages, m.Rank + other.Rank} }

func (m mass) addPages(c *column[page]) mass {
	for _, p := range c.Values {
		m = m.add(mass{1, p.Rank})
	}
	return m
}
