package rdd

import (
	"context"
	"iter"
	"slices"

	"github.com/virga/virga/internal/block"
	"github.com/virga/virga/internal/job"
)

// router says where a shuffle sends values.
type router[T any] interface {
	// open returns the function that gives each value of an input partition its output partition.
	open(t *task, part int) func(*T) int
}

// shuffle is the cut between two vertices.
type shuffle[T any] struct {
	in      *Data[T]
	name    string
	parts   int
	router  router[T]
	pattern job.Pattern
	// output is nil if no later job can want it.
	output *lease
}

// compile returns the operator that reads the shuffle, and adds the vertex that writes it.
func (sh *shuffle[T]) compile(s *stage) any {
	v := job.Vertex{ID: block.NewSet(), Name: "the input of " + sh.name}
	if sh.output != nil {
		v.ID, v.Keep = sh.output.set, true
	}
	if !slices.ContainsFunc(s.plan.graph.Vertices, func(planned job.Vertex) bool { return planned.ID == v.ID }) {
		addVertex(s.plan, v, sh.in, block.Range{To: sh.in.parts}, scatter[T]{sh.router, sh.parts})
	}
	return shuffled[T]{s.readEdge(job.Edge{From: v.ID, Partitions: sh.parts, Pattern: sh.pattern})}
}

// scatter writes values to a task's output.
type scatter[T any] struct {
	Router router[T]
	Parts  int
}

func (s scatter[T]) drain(t *task, part int, in iter.Seq[T]) {
	out, route := newOutput[T](t, s.Parts), s.Router.open(t, part)
	in(func(v T) bool {
		out.cell = v
		out.writeCell(route(&out.cell))
		return true
	})
	out.finish()
}

type shuffled[T any] struct{ Edge int }

func (o shuffled[T]) compute(t *task, part int, yield func(T) bool) {
	decodeAll(t, t.Read(o.Edge, block.All, block.One(part)), yield)
}

// Repartition deals values evenly to n partitions.
func Repartition[T any](in *Data[T], n int) *Data[T] {
	c := newCall()
	return deal(c, in, c.partitions(n), true)
}

func deal[T any](c *call, in *Data[T], parts int, keep bool) *Data[T] {
	carries[T](c)
	d := &Data[T]{derive(c, in.node)}
	sh := &shuffle[T]{in: in, name: c.name, parts: parts, router: inTurn[T]{parts}}
	d.layOut = func(context.Context) (layout, error) {
		if keep {
			sh.output = d.newLease()
		}
		return layout{parts: parts}, nil
	}
	d.compile = sh.compile
	return d
}

// inTurn routes values round robin.
type inTurn[T any] struct{ Parts int }

func (r inTurn[T]) open(_ *task, part int) func(*T) int {
	// Inputs start at different places, or short ones would all fill the first partitions.
	next := randomFor(0, part).IntN(r.Parts)
	return func(*T) int {
		if next++; next == r.Parts {
			next = 0
		}
		return next
	}
}
