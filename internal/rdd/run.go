package rdd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"runtime"
	"slices"

	"github.com/virga/virga/internal/block"
	"github.com/virga/virga/internal/driver"
	"github.com/virga/virga/internal/job"
)

// run computes some partitions of d, and gives receive the encoded values of each, counted from the first.
func run[T any](ctx context.Context, d *Data[T], parts block.Range, delivery job.Delivery, receive func(index int, frames block.Frames)) error {
	streamed := 0
	return replaying(ctx, func() error {
		p, skipped, rest := &plan{graph: job.Graph{Name: d.call.name}}, streamed, block.Range{From: parts.From + streamed, To: parts.To}
		addVertex(p, job.Vertex{ID: block.NewSet(), Name: d.call.name, Result: delivery}, d, rest, scatter[T]{inTurn[T]{1}, 1})
		return p.run(ctx, d.node, rest, func(index int, frames block.Frames) {
			if receive(skipped+index, frames); delivery == job.Streamed {
				streamed = skipped + index + 1
			}
		})
	})
}

func (p *plan) run(ctx context.Context, d *node, parts block.Range, receive func(index int, frames block.Frames)) error {
	defer runtime.KeepAlive(p)
	if p.err != nil {
		return p.err
	}
	err := d.app.driver.Run(ctx, &p.graph, job.Client{
		Result: func(_ block.Set, subtask int, frames block.Frames) error {
			return protect(func() { receive(subtask, keptOpen{frames}) })
		},
		Message: func(_ block.Set, _ int, message any) error { return p.explainLoss(message) },
		Note: func(vertex block.Set, subtask int, message any) {
			if _, isCount := message.(job.KeptRows); !isCount {
				p.err = errors.Join(p.err, d.app.addTally(message))
			} else if p.kept != nil && vertex == p.kept.Set() {
				p.kept.Count(subtask, message)
			}
		},
	})
	failed, ok := errors.AsType[*driver.TaskError](err)
	if !ok {
		return cmp.Or(err, p.err)
	}
	part, times := failed.Subtask, ""
	if failed.Vertex == d.call.name {
		part += parts.From
	}
	if failed.Failures > 1 {
		times = fmt.Sprintf(" %d times, last with", failed.Failures)
	}
	return fmt.Errorf("partition %d of %s failed%s: %w", part, failed.Vertex, times, failed.Err)
}

// keptOpen is a stream that its lender closes.
type keptOpen struct{ block.Frames }

func (keptOpen) Close() {}

// gather returns the values of those of some partitions that d has, in order.
func gather[T any](ctx context.Context, d *Data[T], parts block.Range) ([]T, error) {
	if err := d.prepare(ctx); err != nil {
		return nil, err
	}
	if parts = parts.Within(block.Range{To: d.parts}); parts.Len() == 0 {
		return nil, nil
	}
	results := make([][]T, parts.Len())
	err := run(ctx, d, parts, job.Gathered, func(index int, frames block.Frames) {
		results[index] = nil
		decodeAll(nil, frames, func(v T) bool { results[index] = append(results[index], v); return true })
	})
	if err != nil {
		return nil, err
	}
	return slices.Concat(results...), nil
}

// forResult returns d under the name of an action that needs its values.
func forResult[T any](in *Data[T]) *Data[T] {
	c := newCall()
	carries[T](c)
	return &Data[T]{follow(c, in.node, true, func(input int) any { return alias[T]{ref[T](input)} })}
}

// Collect returns all values.
func Collect[T any](ctx context.Context, in *Data[T]) ([]T, error) {
	return gather(ctx, forResult(in), block.All)
}

// streamedValues is how many values pass from the job's goroutine to the reader's at once.
const streamedValues = 256

// Stream returns all values one by one, and then any error. Each loop over it runs a job.
func Stream[T any](ctx context.Context, in *Data[T]) iter.Seq2[T, error] {
	d := forResult(in)
	return func(yield func(T, error) bool) {
		ctx, cancel := context.WithCancel(ctx)
		batches := make(chan []T)
		var err error
		go func() {
			defer close(batches)
			err = sendBatches(ctx, d, batches)
		}()
		defer func() {
			cancel()
			for range batches { // The job ends before the loop does.
			}
		}()
		for batch := range batches {
			for _, v := range batch {
				if !yield(v, nil) {
					return
				}
			}
		}
		if err != nil {
			yield(*new(T), err)
		}
	}
}

func sendBatches[T any](ctx context.Context, d *Data[T], batches chan<- []T) error {
	if err := d.prepare(ctx); err != nil {
		return err
	}
	return run(ctx, d, block.Range{To: d.parts}, job.Streamed, func(_ int, frames block.Frames) {
		var batch []T
		send := func() {
			check(context.Cause(ctx))
			batches <- batch
			batch = nil
		}
		decodeAll(nil, frames, func(v T) bool {
			if batch = append(batch, v); len(batch) == streamedValues {
				send()
			}
			return true
		})
		send()
	})
}
