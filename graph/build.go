package graph

import (
	"context"
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/virga/virga"
)

// maxPartitions is far above any cluster's cores. Each superstep sends a block from every partition to every other.
const maxPartitions = 1 << 14

// New builds a graph and caches it. An end of an edge that is not among the vertices becomes one, with the value missing.
// Two vertices with one ID are an error. A number of partitions may follow; the default is that of the edges.
func New[V, E any](ctx context.Context, vertices virga.PairRDD[int64, V], edges virga.RDD[Edge[E]], missing V, partitions ...int) (Graph[V, E], error) {
	parts, err := edges.Partitions(ctx)
	switch {
	case err != nil:
		return Graph[V, E]{}, err
	case len(partitions) == 0:
		parts = min(max(parts, 1), maxPartitions)
	case len(partitions) > 1 || partitions[0] < 1 || partitions[0] > maxPartitions:
		return Graph[V, E]{}, fmt.Errorf("a graph takes one number of partitions, from 1 to %d, not %v", maxPartitions, partitions)
	default:
		parts = partitions[0]
	}
	return build(ctx, vertices, edges, building[V, E]{Missing: missing}, parts)
}

// FromEdges is [New] for a graph whose vertices are the ends of its edges, all with one value.
func FromEdges[V, E any](ctx context.Context, edges virga.RDD[Edge[E]], value V, partitions ...int) (Graph[V, E], error) {
	// Only an RDD leads to its session. This one never reads the edges.
	noVertices := edges.Coalesce(1).MapPartitions(virga.BindMethod(nothing[Edge[E], virga.Pair[int64, V]]{}))
	return New(ctx, virga.AsPairs(noVertices), edges, value, partitions...)
}

type nothing[T, U any] struct{}

func (nothing[T, U]) Func() func(iter.Seq[T]) iter.Seq[U] {
	return func(iter.Seq[T]) iter.Seq[U] { return func(func(U) bool) {} }
}

// build moves each edge to the owner of its source, tells the owners of the destinations, and numbers the vertices.
func build[V, E any](ctx context.Context, vertices virga.PairRDD[int64, V], edges virga.RDD[Edge[E]], how building[V, E], parts int) (Graph[V, E], error) {
	loaded := loadEdges(edges, parts)
	mirrored := loaded.MapPartitionsWithIndex(virga.BindMethod(mirroring[E]{parts})).Persist(virga.MemoryAndDisk)
	defer mirrored.Unpersist()
	requests := exchange(mirrored.FlatMap(requestsOf), parts)
	whole := compute(how, erase(mirrored), requests, loadVertices(vertices, parts), loaded).Persist(virga.MemoryAndDisk)
	defer whole.Unpersist()

	blocks := erase(whole)
	g := Graph[V, E]{
		topology{erase(compute(picking[shape]{shapePiece}, blocks).Persist(virga.MemoryAndDisk)), parts},
		compute(picking[column[V]]{verticesPiece}, blocks), compute(picking[column[E]]{edgesPiece}, blocks),
	}.Cache()
	if _, err := together([]input{g.shapes, erase(g.vertices), erase(g.edges)}).Count(ctx); err != nil {
		return Graph[V, E]{}, err
	}
	return g, nil
}

// mirroring starts a shape, with the mirrors that its edges need.
type mirroring[E any] struct{ Parts int }

func (k mirroring[E]) Func() func(int, iter.Seq[any]) iter.Seq[*shape] {
	return func(part int, in iter.Seq[any]) iter.Seq[*shape] {
		distinct := newIndex(nil)
		for _, l := range slices.Collect(in)[0].([]*load[E]) {
			distinct.add(l.Dsts)
		}
		return one(&shape{Part: part, mirrors: mirrorsOf(distinct.ids, k.Parts)})
	}
}

func mirrorsOf(ids []int64, parts int) mirrors {
	owned := make([][]int64, parts)
	for _, id := range ids {
		owner := ownerOf(id, parts)
		owned[owner] = append(owned[owner], id)
	}
	m := mirrors{Bounds: make([]int32, parts+1)}
	for owner, ids := range owned {
		slices.Sort(ids)
		m.Bounds[owner+1] = fitting(int(m.Bounds[owner]) + len(ids))
	}
	m.MirrorIDs = slices.Concat(owned...)
	return m
}

// request tells an owner which of its vertices a partition mirrors.
type request struct {
	From int
	IDs  []int64
}

func requestsOf(s *shape) (requests []virga.Pair[int, *request]) {
	for owner := range len(s.Bounds) - 1 {
		if ids := s.MirrorIDs[s.Bounds[owner]:s.Bounds[owner+1]]; len(ids) > 0 {
			requests = append(requests, to(owner, &request{s.Part, ids}))
		}
	}
	return requests
}

// fitting fails unless a partition's count of vertices or edges fits the type that numbers them.
func fitting(count int) int32 {
	if count > math.MaxInt32 {
		virga.Fail(fmt.Errorf("a partition of the graph has more than %d vertices or edges: give it more partitions", math.MaxInt32))
	}
	return int32(count)
}

// built is all that a partition of a graph has.
type built[V, E any] struct {
	Shape    *shape
	Vertices *column[V]
	Edges    *column[E]
}

// picking takes a piece of a built, whatever that one's types are.
type picking[T any] struct{ Piece int }

const (
	shapePiece = iota
	verticesPiece
	edgesPiece
)

func (b *built[V, E]) piece(i int) any {
	return [...]any{shapePiece: b.Shape, verticesPiece: b.Vertices, edgesPiece: b.Edges}[i]
}

func (k picking[T]) apply(in []any) iter.Seq[*T] {
	return one(in[0].(interface{ piece(int) any }).piece(k.Piece).(*T))
}
