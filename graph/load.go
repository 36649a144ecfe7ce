package graph

import (
	"iter"

	"github.com/virga/virga"
)

// A task holds about heldRows rows for all partitions together, in loads of a size between the other two.
const (
	heldRows    = 1 << 20
	minLoadRows = 1 << 6
	maxLoadRows = 1 << 13
)

// load is vertices, or edges, on their way to the partition that owns their IDs.
type load[T any] struct {
	IDs    []int64 // of an edge, its source's
	Dsts   []int64 // nil for vertices
	Values []T
}

func loadVertices[V any](vertices virga.PairRDD[int64, V], parts int) input {
	return exchange(vertices.MapPartitions(virga.BindMethod(loading[virga.Pair[int64, V], V]{vertexRows[V]{}, parts})), parts)
}

func loadEdges[E any](edges virga.RDD[Edge[E]], parts int) input {
	return exchange(edges.MapPartitions(virga.BindMethod(loading[Edge[E], E]{edgeRows[E]{}, parts})), parts)
}

// rows says how an R goes into a load.
type rows[R, T any] interface {
	id(R) int64
	add(*load[T], R)
}

type vertexRows[V any] struct{}

func (vertexRows[V]) id(v virga.Pair[int64, V]) int64 { return v.Key }

func (vertexRows[V]) add(l *load[V], v virga.Pair[int64, V]) {
	l.IDs, l.Values = append(l.IDs, v.Key), append(l.Values, v.Value)
}

type edgeRows[E any] struct{}

func (edgeRows[E]) id(e Edge[E]) int64 { return e.Src }

func (edgeRows[E]) add(l *load[E], e Edge[E]) {
	l.IDs, l.Dsts, l.Values = append(l.IDs, e.Src), append(l.Dsts, e.Dst), append(l.Values, e.Value)
}

type loading[R, T any] struct {
	Rows  rows[R, T]
	Parts int
}

func (k loading[R, T]) Func() func(iter.Seq[R]) iter.Seq[virga.Pair[int, *load[T]]] {
	return func(in iter.Seq[R]) iter.Seq[virga.Pair[int, *load[T]]] {
		return func(yield func(virga.Pair[int, *load[T]]) bool) {
			open, full := make([]load[T], k.Parts), min(max(heldRows/k.Parts, minLoadRows), maxLoadRows)
			for row := range in {
				part := ownerOf(k.Rows.id(row), k.Parts)
				if k.Rows.add(&open[part], row); len(open[part].IDs) == full {
					if !yield(to(part, new(open[part]))) {
						return
					}
					open[part] = load[T]{}
				}
			}
			for part := range open {
				if open[part].IDs != nil && !yield(to(part, &open[part])) {
					return
				}
			}
		}
	}
}
