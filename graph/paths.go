package graph

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/virga/virga"
)

// hops has the number of edges from a vertex to each landmark. It is nil until one is reached.
type hops = []int32

const unreached = math.MaxInt32

// ShortestPaths returns, for each vertex, the fewest edges that lead from it to each landmark that it reaches.
func (t topology) ShortestPaths(ctx context.Context, landmarks ...int64) (paths virga.PairRDD[int64, map[int64]int], err error) {
	if len(landmarks) == 0 {
		return paths, errors.New("ShortestPaths needs at least one landmark")
	}
	landmarks = slices.Compact(slices.Sorted(slices.Values(landmarks)))
	if err := t.checkVertices(ctx, "the landmark", landmarks); err != nil {
		return paths, err
	}
	found, err := t.run(ctx, t.mapVertices(t.bareVertices(), virga.Bind(landmarks, startHops)), t.bareEdges(), rule[hops, none, hops]{
		send:  offerHops,
		merge: lowerHops,
		along: In,
		update: func(_ int64, known, offered hops, hasMessage bool) (hops, bool) {
			if hasMessage {
				return lowerHops(offered, known), true
			}
			return known, false
		},
	}, 0)
	return t.pairs(t.mapVertices(found, virga.Bind(landmarks, nameHops))), err
}

func noHops(landmarks int) hops { return slices.Repeat(hops{unreached}, landmarks) }

func startHops(landmarks []int64) func(int64, none) hops {
	return func(id int64, _ none) (h hops) {
		if i, isLandmark := slices.BinarySearch(landmarks, id); isLandmark {
			h = noHops(len(landmarks))
			h[i] = 0
		}
		return h
	}
}

func offerHops(e *Triplet[hops, none], out *Outbox[hops]) {
	for i, beyond := range e.DstValue {
		if beyond != unreached && (e.SrcValue == nil || beyond+1 < e.SrcValue[i]) {
			offered := out.own.open(out.src)
			if *offered == nil {
				*offered = noHops(len(e.DstValue))
			}
			(*offered)[i] = min((*offered)[i], beyond+1)
		}
	}
}

// lowerHops changes its first argument.
func lowerHops(h, other hops) hops {
	for i, n := range other {
		h[i] = min(h[i], n)
	}
	return h
}

func nameHops(landmarks []int64) func(int64, hops) map[int64]int {
	return func(_ int64, h hops) map[int64]int {
		named := map[int64]int{}
		for i, n := range h {
			if n != unreached {
				named[landmarks[i]] = int(n)
			}
		}
		return named
	}
}

// checkVertices returns an error unless the graph has all of some vertices.
func (t topology) checkVertices(ctx context.Context, role string, ids []int64) error {
	missing, err := t.shapes.FlatMap(virga.Bind(ids, func(ids []int64) func(any) []int64 {
		return func(block any) []int64 {
			s := block.(*shape)
			return slices.DeleteFunc(ids, func(id int64) bool {
				_, found := slices.BinarySearch(s.IDs, id)
				return found || ownerOf(id, len(s.Routes)) != s.Part
			})
		}
	})).Collect(ctx)
	if len(missing) > 0 {
		return fmt.Errorf("%s %d is not a vertex of the graph", role, slices.Min(missing))
	}
	return err
}
