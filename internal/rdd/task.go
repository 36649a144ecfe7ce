package rdd

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"runtime/debug"
	"sync"
	"sync/atomic"

	"github.com/virga/virga/internal/codec"
	"github.com/virga/virga/internal/job"
	"github.com/virga/virga/internal/rdd/extsort"
	"github.com/virga/virga/internal/ship"
)

// operator computes the partitions of a data set. The tasks of a vertex share it, and never change it.
type operator[T any] interface {
	// compute gives yield the values of a partition, until it returns false.
	compute(t *task, part int, yield func(T) bool)
}

// sink is where a vertex's values end.
type sink[T any] interface {
	drain(t *task, part int, in iter.Seq[T])
}

// ref is an operator's place in its vertex's code. Numbers keep the code flat, however deep the lineage is.
type ref[T any] int

func (r ref[T]) values(t *task, part int) iter.Seq[T] {
	return func(yield func(T) bool) { t.operators[r].(operator[T]).compute(t, part, yield) }
}

// code is what a vertex runs.
type code[T any] struct {
	Operators []any // the first gives its values to the sink
	FirstPart int   // the partition of subtask 0
	Sink      sink[T]
}

// task is one attempt at a partition.
type task struct {
	job.Task
	ctx       context.Context
	cancelled atomic.Bool
	operators []any
	// tallies has the task's share of each accumulator, by its name.
	tallies sync.Map
}

// Run implements job.Code.
func (c *code[T]) Run(ctx context.Context, lent job.Task) error {
	t, part := &task{Task: lent, ctx: ctx, operators: c.Operators}, c.FirstPart+lent.Subtask
	return t.run(func() { c.Sink.drain(t, part, ref[T](0).values(t, part)) })
}

func (t *task) run(work func()) (err error) {
	defer context.AfterFunc(t.ctx, func() { t.cancelled.Store(true) })()
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case failure:
			err = cause.err
		default:
			panic(cause) // The worker reports it, with the stack, which has not been unwound yet.
		}
	}()
	work()
	t.noteTallies()
	return nil
}

// checkCancelled is cheap enough for a source to call for each value.
func (t *task) checkCancelled() {
	if t != nil && t.cancelled.Load() {
		Fail(t.ctx.Err())
	}
}

// failure is the panic in which an error travels to the top of a task.
type failure struct{ err error }

// Error is what users see who call Fail outside a task.
func (f failure) Error() string { return f.err.Error() }

// Failure lets other packages that call users' functions tell this from a panic.
func (f failure) Failure() error { return f.err }

// Fail ends the task in which it is called.
func Fail(err error) {
	if err == nil {
		err = errors.New("Fail was called with a nil error")
	}
	panic(failure{err})
}

func check(err error) {
	if err != nil {
		Fail(err)
	}
}

func must[T any](v T, err error) T {
	check(err)
	return v
}

// protect runs f where no worker would catch its panic, or see its stack.
func protect(f func()) (err error) {
	defer func() {
		switch cause := recover(); cause := cause.(type) {
		case nil:
		case failure:
			err = cause.err
		default:
			if err, _ = cause.(error); !errors.Is(err, codec.ErrTooDeep) && !errors.Is(err, codec.ErrDamaged) {
				err = fmt.Errorf("panic: %v\n\n%s", cause, debug.Stack())
			}
		}
	}()
	f()
	return nil
}

func open[F any](t *task, f ship.Func[F]) F { return must(f.Open(t)) }

func codecOf[T any]() *codec.Codec[T] { return must(codec.For[T]()) }

func newSorter[T any](t *task, compare func(a, b *T) int) *extsort.Sorter[T] {
	return extsort.New(t.ctx, codecOf[T](), compare, t.Budget, t.SpillDir)
}

// eachSorted reports whether yield took every value.
func eachSorted[T any](t *task, sorter *extsort.Sorter[T], yield func(T) bool) bool {
	cursor := must(sorter.Sorted())
	for cursor.Next() {
		if t.checkCancelled(); !yield(*cursor.Value) {
			return false
		}
	}
	check(cursor.Err)
	return true
}

// A stage holds operators as any, so those that no typed variable takes are checked here.
var (
	_ = []operator[int]{&stepped[int, int]{}, &cached[int]{}, alias[int]{}, checkpointed[int]{}, tapped[int]{}, shuffled[int]{}, union[int]{}, coalesced[int]{}, gone[int]{}}
	_ = []operator[Pair[int, int]]{zipped[int, int]{}, product[int, int]{}, merged[int, int, int, int]{}}
)
