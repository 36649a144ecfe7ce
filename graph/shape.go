package graph

import (
	"iter"

	"github.com/virga/virga"
)

// topology is a graph without its values. Graphs that differ only in those share one.
type topology struct {
	shapes input
	parts  int
}

// shape is one partition of a topology: the vertices whose IDs hash to it, and the edges that leave them.
// All else refers to vertices by their places in these slices, so a superstep looks up no ID.
type shape struct {
	Part int
	IDs  []int64 // ascending
	// The edges that leave vertex v are those from Starts[v] up to Starts[v+1]. Each one's target is a mirror.
	Starts, Targets []int32
	mirrors
	// Routes has, for each partition, the vertices here that are its mirrors.
	Routes [][]int32
}

// mirrors are the distinct destinations of a partition's edges.
type mirrors struct {
	// Those that partition p owns are MirrorIDs[Bounds[p]:Bounds[p+1]], ascending.
	MirrorIDs []int64
	Bounds    []int32
}

// column has a value for each vertex, or for each edge, of a shape.
type column[T any] struct {
	Values []T
	// Active marks the vertices that the last superstep woke. It is nil before the first.
	Active []bool
}

// edges returns each edge's place and ends.
func (s *shape) edges[E any](values []E) iter.Seq2[int32, Edge[E]] {
	return func(yield func(int32, Edge[E]) bool) {
		for v, id := range s.IDs {
			for e := s.Starts[v]; e < s.Starts[v+1]; e++ {
				if !yield(e, Edge[E]{id, s.MirrorIDs[s.Targets[e]], values[e]}) {
					return
				}
			}
		}
	}
}

// none is the value of what has no value.
type none = struct{}

// bareVertices returns a column for algorithms that read no values.
func (t topology) bareVertices() virga.RDD[*column[none]] {
	return t.shapes.Map(func(s any) *column[none] { return &column[none]{Values: make([]none, len(s.(*shape).IDs))} })
}

func (t topology) bareEdges() virga.RDD[*column[none]] {
	return t.shapes.Map(func(s any) *column[none] { return &column[none]{Values: make([]none, len(s.(*shape).Targets))} })
}
