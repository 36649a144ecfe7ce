package rdd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/virga/virga/internal/block"
)

// Pair is a key with a value.
type Pair[K, V any] struct {
	Key   K
	Value V
}

// Data is a data set, as the driver knows it. It is safe for concurrent use.
type Data[T any] struct{ *node }

func (n *node) setCompile(compile func(*stage) any) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.compile = compile
}

// node is the part of a Data that does not depend on its type.
type node struct {
	app  *App
	call *call
	err  error // the first refusal in the lineage
	// stretch is the part of a loop that made it, or nil.
	stretch *stretch

	// The layout may depend on files or on the data, so it is worked out at the first action.
	layout
	parents []*node
	layOut  func(context.Context) (layout, error)
	laidOut atomic.Bool
	turn    chan struct{} // is a lock that a cancelled action can stop waiting for

	mu sync.Mutex
	// compile adds to a stage what the data set reads, and returns its operator[T].
	compile func(*stage) any
	cache   *cache
}

type layout struct {
	parts int
	// partitioner is the one that placed the keys, or nil.
	partitioner any
	// source is about how many bytes a source has, and stored how many of those are in files.
	source, stored int64
}

// inherited returns the layout of a data set that keeps this one's partitions and keys.
func (l layout) inherited() layout { return layout{parts: l.parts, partitioner: l.partitioner} }

func newSource(app *App, c *call) *node {
	return &node{app: app, call: c, err: c.err, turn: make(chan struct{}, 1)}
}

// derive starts a data set, of which the caller sets layOut and compile.
func derive(c *call, parents ...*node) *node {
	var err error
	for _, parent := range parents {
		if err = cmp.Or(err, parent.err); parent.app != parents[0].app {
			c.refuse(errors.New("the RDDs belong to different sessions"))
		}
	}
	n := newSource(parents[0].app, c)
	n.parents, n.err, n.stretch = parents, cmp.Or(err, c.err), innermost(parents)
	return n
}

// follow returns a data set with the partitions of its one input, whose operator link makes.
func follow(c *call, in *node, keepsKeys bool, link func(input int) any) *node {
	n := derive(c, in)
	n.layOut = func(context.Context) (layout, error) {
		if keepsKeys {
			return in.inherited(), nil
		}
		return layout{parts: in.parts}, nil
	}
	n.compile = func(s *stage) any { return link(s.read(in, block.One)) }
	return n
}

// OrRefused returns d, or for nil a data set whose actions fail.
func OrRefused[T any](d *Data[T]) *Data[T] {
	if d != nil {
		return d
	}
	return Refused[T](errors.New("the RDD is a zero value, which no session made"))
}

// Refused returns a data set whose actions fail.
func Refused[T any](err error) *Data[T] {
	c := newCall()
	c.refuse(err)
	return &Data[T]{newSource(nil, c)}
}

// Partitions returns how many partitions the data set has.
func (n *node) Partitions(ctx context.Context) (int, error) {
	if err := n.prepare(ctx); err != nil {
		return 0, err
	}
	return n.parts, nil
}

// prepare lays out the lineage, which may take jobs.
func (n *node) prepare(ctx context.Context) error {
	if n.err != nil || n.laidOut.Load() {
		return n.err
	}
	select {
	case n.turn <- struct{}{}:
		defer func() { <-n.turn }()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	if n.laidOut.Load() {
		return nil
	}
	for _, parent := range n.parents {
		if err := parent.prepare(ctx); err != nil {
			return err
		}
	}
	l, err := n.layOut(ctx)
	switch {
	case err != nil:
		return err
	case l.parts > MaxPartitions:
		return fmt.Errorf("%s: it would have %d partitions, and the limit is %d; use Coalesce first", n.call.name, l.parts, MaxPartitions)
	}
	n.layout, n.parents, n.layOut = l, nil, nil
	n.laidOut.Store(true)
	return nil
}
