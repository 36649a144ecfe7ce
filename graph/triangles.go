package graph

import (
	"context"
	"iter"
	"slices"

	"github.com/virga/virga"
)

// TriangleCount returns how many triangles each vertex is a corner of. Directions, parallel edges and loops make no difference.
func (t topology) TriangleCount(ctx context.Context) (virga.PairRDD[int64, int64], error) {
	bare := Graph[none, none]{t, t.bareVertices(), t.bareEdges()}
	upward := bare.Edges().Filter(func(e Edge[none]) bool { return e.Src != e.Dst }).
		Map(func(e Edge[none]) Edge[none] { return Edge[none]{Src: min(e.Src, e.Dst), Dst: max(e.Src, e.Dst)} })
	g, err := build(ctx, bare.Vertices(), upward, building[none, none]{Merge: func(a, _ none) none { return a }}, t.parts)
	if err != nil {
		return virga.PairRDD[int64, int64]{}, err
	}
	introductions := compute(sending[int64, none, []int64]{swapLabels, concat, always}, g.view(g.ownIDs(), g.edges)...)
	neighbours := compute(sortingMail{}, g.shapes, exchange(introductions, g.parts))
	closings := compute(sending[[]int64, none, int64]{closeTriangles, add, always}, g.view(neighbours, g.edges)...)
	// A corner hears of each triangle from two edges.
	counts := g.deliver(closings, g.ownIDs(), updating[int64, int64]{add, func(_, _, heard int64, _ bool) (int64, bool) { return heard / 2, false }})
	_, err = counts.Persist(virga.MemoryAndDisk).Count(ctx)
	return g.pairs(counts), err
}

// sortingMail makes a column of the IDs that each vertex has been sent.
type sortingMail struct{}

func (sortingMail) apply(in []any) iter.Seq[*column[[]int64]] {
	lists := receive(in[0].(*shape), in[1], concat).messages
	for _, ids := range lists {
		slices.Sort(ids)
	}
	return one(&column[[]int64]{Values: lists})
}

func closeTriangles(e *Triplet[[]int64, none], out *Outbox[int64]) {
	if shared := countShared(e.SrcValue, e.DstValue); shared > 0 {
		out.ToSrc(shared)
		out.ToDst(shared)
	}
}

// searchRatio is how many times longer a list must be for a search in it to beat a walk along it.
const searchRatio = 16

// countShared takes two ascending lists.
func countShared(short, long []int64) (shared int64) {
	if len(short) > len(long) {
		short, long = long, short
	}
	isSkewed := len(long) > searchRatio*len(short)
	for _, id := range short {
		if isSkewed {
			before, _ := slices.BinarySearch(long, id)
			long = long[before:]
		}
		for len(long) > 0 && long[0] < id {
			long = long[1:]
		}
		if len(long) > 0 && long[0] == id {
			shared++
		}
	}
	return shared
}
