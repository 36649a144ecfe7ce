package graph

import (
	"errors"
	"iter"
	"slices"

	"github.com/virga/virga"
)

// input is an RDD with one block in each partition. Its type is hidden, so that
// the operators that bring blocks together are compiled once, and not for each mix of types.
type input = virga.RDD[any]

// A kernel makes a partition from the blocks that its inputs have there.
// It is a type, since a function literal in generic code could not travel.
type kernel[T any] interface {
	apply(in []any) iter.Seq[T]
}

// compute runs a kernel, by preference where the first input is cached.
func compute[T any](k kernel[T], inputs ...input) virga.RDD[T] {
	return together(inputs).MapPartitions(virga.BindMethod(applying[T]{k}))
}

type applying[T any] struct{ Kernel kernel[T] }

func (a applying[T]) Func() func(iter.Seq[[]any]) iter.Seq[T] {
	return func(blocks iter.Seq[[]any]) iter.Seq[T] { return a.Kernel.apply(slices.Collect(blocks)[0]) }
}

func together(inputs []input) virga.RDD[[]any] {
	if len(inputs) == 1 {
		return inputs[0].Map(func(block any) []any { return []any{block} })
	}
	return virga.Zip(inputs[0], together(inputs[1:])).Map(func(p virga.Pair[any, []any]) []any { return append([]any{p.Key}, p.Value...) })
}

func erase[T any](blocks virga.RDD[*T]) input { return blocks.Map(virga.BindMethod(erasing[T]{})) }

type erasing[T any] struct{}

func (erasing[T]) Func() func(*T) any { return func(block *T) any { return block } }

func one[T any](block T) iter.Seq[T] { return func(yield func(T) bool) { yield(block) } }

// exchange sends blocks to the partitions that their keys name. Each gets a []*T, in the order of the senders.
func exchange[T any](blocks virga.RDD[virga.Pair[int, *T]], parts int) input {
	return virga.AsPairs(blocks).PartitionByFunc(parts, itself).MapPartitions(virga.BindMethod(gathering[T]{}))
}

func itself(part int) int { return part }

type gathering[T any] struct{}

func (gathering[T]) Func() func(iter.Seq[virga.Pair[int, *T]]) iter.Seq[any] {
	return func(arrived iter.Seq[virga.Pair[int, *T]]) iter.Seq[any] {
		var blocks []*T
		for p := range arrived {
			blocks = append(blocks, p.Value)
		}
		return one[any](blocks)
	}
}

// to addresses a block for exchange.
func to[T any](part int, block *T) virga.Pair[int, *T] {
	return virga.Pair[int, *T]{Key: part, Value: block}
}

var errNilFunction = errors.New("the function is nil")

// require fails a task whose function is missing.
func require(isGiven bool) {
	if !isGiven {
		virga.Fail(errNilFunction)
	}
}
