package graph

import (
	"iter"
	"slices"

	"github.com/virga/virga"
)

func (t topology) pairs[V any](vertices virga.RDD[*column[V]]) virga.PairRDD[int64, V] {
	return virga.AsPairs(compute(keepingVertices[V]{}, t.shapes, erase(vertices)))
}

// keepingVertices lists the vertices, or those that Keep accepts.
type keepingVertices[V any] struct{ Keep func(int64, V) bool }

func (k keepingVertices[V]) apply(in []any) iter.Seq[virga.Pair[int64, V]] {
	s, values := in[0].(*shape), in[1].(*column[V]).Values
	return func(yield func(virga.Pair[int64, V]) bool) {
		for v, id := range s.IDs {
			if (k.Keep == nil || k.Keep(id, values[v])) && !yield(virga.Pair[int64, V]{Key: id, Value: values[v]}) {
				return
			}
		}
	}
}

type listingEdges[E any] struct{ Reversed bool }

func (k listingEdges[E]) apply(in []any) iter.Seq[Edge[E]] {
	return func(yield func(Edge[E]) bool) {
		for _, e := range in[0].(*shape).edges(in[1].(*column[E]).Values) {
			if k.Reversed {
				e.Src, e.Dst = e.Dst, e.Src
			}
			if !yield(e) {
				return
			}
		}
	}
}

type listingTriplets[V, E any] struct{}

func (listingTriplets[V, E]) apply(in []any) iter.Seq[Triplet[V, E]] {
	return func(yield func(Triplet[V, E]) bool) {
		viewOf[V, E](in).triplets(func(_ int32, t Triplet[V, E]) bool { return yield(t) })
	}
}

type keepingEdges[V, E any] struct {
	KeepVertex func(int64, V) bool
	KeepEdge   func(Triplet[V, E]) bool
}

func (k keepingEdges[V, E]) apply(in []any) iter.Seq[Edge[E]] {
	return func(yield func(Edge[E]) bool) {
		for _, t := range viewOf[V, E](in).triplets {
			hasEnds := k.KeepVertex == nil || k.KeepVertex(t.Src, t.SrcValue) && k.KeepVertex(t.Dst, t.DstValue)
			if hasEnds && (k.KeepEdge == nil || k.KeepEdge(t)) && !yield(Edge[E]{t.Src, t.Dst, t.Value}) {
				return
			}
		}
	}
}

func (t topology) mapVertices[V, W any](vertices virga.RDD[*column[V]], f func(int64, V) W) virga.RDD[*column[W]] {
	return compute(mappingVertices[V, W]{f}, t.shapes, erase(vertices))
}

type mappingVertices[V, W any] struct{ Function func(int64, V) W }

func (k mappingVertices[V, W]) apply(in []any) iter.Seq[*column[W]] {
	require(k.Function != nil)
	s, old := in[0].(*shape), in[1].(*column[V]).Values
	values := make([]W, len(old))
	for v, id := range s.IDs {
		values[v] = k.Function(id, old[v])
	}
	return one(&column[W]{Values: values})
}

type mappingEdges[E, F any] struct{ Function func(Edge[E]) F }

func (k mappingEdges[E, F]) apply(in []any) iter.Seq[*column[F]] {
	require(k.Function != nil)
	old := in[1].(*column[E]).Values
	values := make([]F, len(old))
	for place, e := range in[0].(*shape).edges(old) {
		values[place] = k.Function(e)
	}
	return one(&column[F]{Values: values})
}

type mappingTriplets[V, E, F any] struct{ Function func(Triplet[V, E]) F }

func (k mappingTriplets[V, E, F]) apply(in []any) iter.Seq[*column[F]] {
	require(k.Function != nil)
	w := viewOf[V, E](in)
	values := make([]F, len(w.Targets))
	for place, t := range w.triplets {
		values[place] = k.Function(t)
	}
	return one(&column[F]{Values: values})
}

type joining[V, U, W any] struct {
	Function func(int64, V, virga.Optional[U]) W
}

func (k joining[V, U, W]) apply(in []any) iter.Seq[*column[W]] {
	require(k.Function != nil)
	s, old := in[0].(*shape), in[1].(*column[V]).Values
	others, values := make([]virga.Optional[U], len(old)), make([]W, len(old))
	for _, l := range in[2].([]*load[U]) {
		for i, id := range l.IDs {
			if v, found := slices.BinarySearch(s.IDs, id); found && others[v].Valid {
				failTwice(id)
			} else if found {
				others[v] = virga.Optional[U]{Value: l.Values[i], Valid: true}
			}
		}
	}
	for v, id := range s.IDs {
		values[v] = k.Function(id, old[v], others[v])
	}
	return one(&column[W]{Values: values})
}
