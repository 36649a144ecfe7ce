package graph

import (
	"iter"

	"github.com/virga/virga"
)

// view is a partition with the values of its mirrors: all that its triplets are made of.
type view[V, E any] struct {
	*shape
	own, mirrored column[V]
	edgeValues    []E
}

// view returns the inputs of a kernel that calls viewOf.
func (t topology) view[V, E any](vertices virga.RDD[*column[V]], edges virga.RDD[*column[E]]) []input {
	own := erase(vertices)
	return []input{t.shapes, own, erase(edges), exchange(compute(reflecting[V]{}, t.shapes, own), t.parts)}
}

// reflecting sends each partition the values of its mirrors.
type reflecting[V any] struct{}

func (reflecting[V]) apply(in []any) iter.Seq[virga.Pair[int, *column[V]]] {
	s, own := in[0].(*shape), in[1].(*column[V])
	return func(yield func(virga.Pair[int, *column[V]]) bool) {
		for part, route := range s.Routes {
			if len(route) > 0 && !yield(to(part, &column[V]{pick(own.Values, route), pick(own.Active, route)})) {
				return
			}
		}
	}
}

func pick[T any](values []T, places []int32) []T {
	if values == nil {
		return nil
	}
	picked := make([]T, len(places))
	for i, place := range places {
		picked[i] = values[place]
	}
	return picked
}

func viewOf[V, E any](in []any) *view[V, E] {
	w := &view[V, E]{shape: in[0].(*shape), own: *in[1].(*column[V]), edgeValues: in[2].(*column[E]).Values}
	w.mirrored.Values = make([]V, 0, len(w.MirrorIDs))
	// They come by owner, which is the order of the mirrors.
	for _, c := range in[3].([]*column[V]) {
		w.mirrored.Values, w.mirrored.Active = append(w.mirrored.Values, c.Values...), append(w.mirrored.Active, c.Active...)
	}
	return w
}

// triplets returns each triplet with the place of its edge.
func (w *view[V, E]) triplets(yield func(int32, Triplet[V, E]) bool) {
	for v, id := range w.IDs {
		for e := w.Starts[v]; e < w.Starts[v+1]; e++ {
			m := w.Targets[e]
			if !yield(e, Triplet[V, E]{id, w.MirrorIDs[m], w.own.Values[v], w.mirrored.Values[m], w.edgeValues[e]}) {
				return
			}
		}
	}
}
