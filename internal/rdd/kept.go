package rdd

import (
	"context"
	"iter"
	"runtime"

	"github.com/virga/virga/internal/block"
	"github.com/virga/virga/internal/job"
)

// Tap reads the partitions of a job.Kept. It is data that package ship can carry.
type Tap[T any] interface {
	// Read gives yield the values of a partition, until it returns false. The rows are that input of from.
	Read(ctx context.Context, from job.IO, input, part int, yield func(T) bool) error
}

// FromKept returns a data set of rows that a job has kept.
func FromKept[T any](app *App, kept *job.Kept, parts int, tap Tap[T]) *Data[T] {
	d := &Data[T]{newSource(app, newCall())}
	d.layOut = func(context.Context) (layout, error) { return layout{parts: parts}, nil }
	d.compile = func(s *stage) any {
		s.plan.graph.Vertices = kept.AppendTo(s.plan.graph.Vertices)
		return tapped[T]{s.readEdge(kept.Edge()), tap}
	}
	return d
}

type tapped[T any] struct {
	Edge int
	Tap  Tap[T]
}

func (o tapped[T]) compute(t *task, part int, yield func(T) bool) {
	check(o.Tap.Read(t.ctx, t.IO, o.Edge, part, yield))
}

// FromLocal returns a data set whose partitions a function makes, with the means of their tasks. It is for a local session, which ships no code.
func FromLocal[T any](app *App, parts int, compute func(ctx context.Context, lent job.Task, part int, yield func(T) bool) error) *Data[T] {
	return fixedSource[T](app, newCall(), parts, 0, local[T]{compute}, nil)
}

type local[T any] struct {
	Compute func(context.Context, job.Task, int, func(T) bool) error `ship:"-"`
}

func (o local[T]) compute(t *task, part int, yield func(T) bool) {
	check(o.Compute(t.ctx, t.Task, part, yield))
}

// Drain writes the partitions of a job.Kept. It is data that package ship can carry.
type Drain[T any] interface {
	Write(to job.IO, values iter.Seq[T]) error
}

type drained[T any] struct{ Drain Drain[T] }

func (s drained[T]) drain(t *task, _ int, in iter.Seq[T]) { check(s.Drain.Write(t.IO, in)) }

// Keep computes a data set, and leaves what drain makes of it on the workers.
func Keep[T any](ctx context.Context, in *Data[T], drain Drain[T]) (*job.Kept, error) {
	d := &Data[T]{follow(newCall(), in.node, true, func(input int) any { return alias[T]{ref[T](input)} })}
	if err := d.prepare(ctx); err != nil {
		return nil, err
	}
	kept := &job.Kept{}
	defer runtime.KeepAlive(kept)
	return kept, replaying(ctx, func() error {
		p, parts, l := &plan{graph: job.Graph{Name: d.call.name}, kept: kept}, block.Range{To: d.parts}, d.app.newLease()
		addVertex(p, job.Vertex{ID: l.set, Name: d.call.name, Keep: true}, d, parts, drained[T]{drain})
		kept.Vertices, kept.Held = p.graph.Vertices, append(p.held, l)
		return p.run(ctx, d.node, parts, nil)
	})
}
