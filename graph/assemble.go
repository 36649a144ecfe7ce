package graph

import (
	"fmt"
	"iter"
	"slices"

	"github.com/virga/virga"
)

// building makes a partition from its mirrors, the requests of others, its vertices and its edges.
type building[V, E any] struct {
	Missing V
	// Merge, unless it is nil, makes one of parallel edges.
	Merge func(a, b E) E
}

func (k building[V, E]) apply(in []any) iter.Seq[*built[V, E]] {
	s, requests, vertices, edges := new(*in[0].(*shape)), in[1].([]*request), in[2].([]*load[V]), in[3].([]*load[E])
	named := newIndex(nil)
	for _, l := range vertices {
		named.add(l.IDs)
	}
	for _, l := range edges {
		named.add(l.IDs)
	}
	places := s.number(named, requests)

	values, isGiven := slices.Repeat([]V{k.Missing}, len(s.IDs)), make([]bool, len(s.IDs))
	for _, l := range vertices {
		for i, id := range l.IDs {
			v := places.placeOf(id)
			if isGiven[v] {
				failTwice(id)
			}
			values[v], isGiven[v] = l.Values[i], true
		}
	}
	edgeValues := link(s, places, edges)
	if k.Merge != nil {
		edgeValues = mergeParallel(s, edgeValues, k.Merge)
	}
	return one(&built[V, E]{s, &column[V]{Values: values}, &column[E]{Values: edgeValues}})
}

func failTwice(id int64) {
	virga.Fail(fmt.Errorf("the vertex %d is given two values: keep one, with ReduceByKey", id))
}

// number fills in the vertices and the routes, and returns the vertices' places.
func (s *shape) number(ids *index, requests []*request) *index {
	for _, r := range requests {
		ids.add(r.IDs)
	}
	s.IDs = slices.Clone(ids.ids)
	slices.Sort(s.IDs)
	places := newIndex(s.IDs)
	s.Routes = make([][]int32, len(s.Bounds)-1)
	for _, r := range requests {
		s.Routes[r.From] = make([]int32, len(r.IDs))
		for i, id := range r.IDs {
			s.Routes[r.From][i] = places.placeOf(id)
		}
	}
	return places
}

// link fills in the edges by a counting sort, which keeps the order of those from one source, and returns their values.
func link[E any](s *shape, places *index, edges []*load[E]) []E {
	count := 0
	for _, l := range edges {
		count += len(l.IDs)
	}
	sources := make([]int32, 0, fitting(count))
	for _, l := range edges {
		for _, id := range l.IDs {
			sources = append(sources, places.placeOf(id))
		}
	}
	s.Starts = make([]int32, len(s.IDs)+1)
	for _, v := range sources {
		s.Starts[v+1]++
	}
	for v := range s.IDs {
		s.Starts[v+1] += s.Starts[v]
	}
	mirrors, next, values := newIndex(s.MirrorIDs), slices.Clone(s.Starts), make([]E, count)
	s.Targets = make([]int32, count)
	for _, l := range edges {
		for i, v := range sources[:len(l.IDs)] {
			s.Targets[next[v]], values[next[v]] = mirrors.placeOf(l.Dsts[i]), l.Values[i]
			next[v]++
		}
		sources = sources[len(l.IDs):]
	}
	return values
}

func mergeParallel[E any](s *shape, values []E, merge func(a, b E) E) []E {
	latest := slices.Repeat([]int32{-1}, len(s.MirrorIDs)) // the last edge that is kept for each mirror
	var kept int32
	for v := range s.IDs {
		from := s.Starts[v]
		s.Starts[v] = kept
		for e := from; e < s.Starts[v+1]; e++ {
			if m := s.Targets[e]; latest[m] >= s.Starts[v] {
				values[latest[m]] = merge(values[latest[m]], values[e])
			} else {
				s.Targets[kept], values[kept], latest[m] = m, values[e], kept
				kept++
			}
		}
	}
	s.Starts[len(s.IDs)], s.Targets = kept, slices.Clone(s.Targets[:kept])
	return slices.Clone(values[:kept])
}
