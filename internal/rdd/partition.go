package rdd

import (
	"cmp"
	"context"
	"fmt"
	"sort"

	"github.com/virga/virga/internal/codec"
	"github.com/virga/virga/internal/job"
	"github.com/virga/virga/internal/ship"
)

// partitioner gives keys their partitions. Two that are == place every key alike.
type partitioner[K any] struct {
	Parts int
	Rule  rule[K]
}

type rule[K any] interface {
	open(t *task, parts int) func(*K) int
}

type byHash[K comparable] struct{}

func (byHash[K]) open(_ *task, parts int) func(*K) int {
	hash := must(codec.Hasher[K]())
	// Tables and sorters use the high half, which must still vary within a partition.
	return func(key *K) int { return int(uint64(uint32(hash(key))) * uint64(parts) >> 32) }
}

type byFunc[K any] struct{ F ship.Func[func(K) int] }

func (r byFunc[K]) open(t *task, parts int) func(*K) int {
	f := open(t, r.F)
	return func(key *K) int {
		part := f(*key)
		if part < 0 || part >= parts {
			Fail(fmt.Errorf("the key %v was given partition %d, which is not from 0 to %d", *key, part, parts-1))
		}
		return part
	}
}

// byRange sends a key to the first partition whose bound is not before it.
type byRange[K any] struct {
	Bounds     []K
	Descending bool
}

func (r *byRange[K]) open(*task, int) func(*K) int {
	order := orderOf[K](r.Descending)
	prefixes := make([]uint64, len(r.Bounds))
	for i := range r.Bounds {
		prefixes[i] = order.Prefix(&r.Bounds[i])
	}
	return func(key *K) int {
		prefix := order.Prefix(key)
		return sort.Search(len(prefixes), func(i int) bool {
			return prefixes[i] > prefix || prefixes[i] == prefix && order.Compare(&r.Bounds[i], key) >= 0
		})
	}
}

// byKey routes pairs.
type byKey[K, V any] struct{ To partitioner[K] }

func (r byKey[K, V]) open(t *task, _ int) func(*Pair[K, V]) int {
	place := r.To.Rule.open(t, r.To.Parts)
	return func(p *Pair[K, V]) int { return place(&p.Key) }
}

// place moves pairs to where a partitioner wants them, unless they are there. Choose is called once the lineage is laid out.
func place[K, V any](c *call, in *Data[Pair[K, V]], choose func(context.Context) (partitioner[K], error), others ...*node) *Data[Pair[K, V]] {
	carries[Pair[K, V]](c)
	d := &Data[Pair[K, V]]{derive(c, append([]*node{in.node}, others...)...)}
	var sh *shuffle[Pair[K, V]]
	d.layOut = func(ctx context.Context) (layout, error) {
		to, err := choose(ctx)
		if err == nil && in.partitioner != any(to) {
			sh = &shuffle[Pair[K, V]]{in: in, name: c.name, parts: to.Parts, router: byKey[K, V]{to}, output: d.newLease()}
			if _, ok := to.Rule.(*byRange[K]); ok {
				sh.pattern = job.Range
			}
		}
		return layout{parts: to.Parts, partitioner: to}, err
	}
	d.compile = func(s *stage) any {
		if sh == nil {
			return alias[Pair[K, V]]{read(s, in)}
		}
		return sh.compile(s)
	}
	return d
}

type alias[T any] struct{ Of ref[T] }

func (o alias[T]) compute(t *task, part int, yield func(T) bool) { o.Of.values(t, part)(yield) }

// together chooses where equal keys of some inputs meet: where the largest
// partitioned input has them, if that agrees with the number that was asked for.
func together[K comparable](c *call, partitions []int, inputs ...*node) func(context.Context) (partitioner[K], error) {
	asked := c.partitions(partitions...)
	_, err := codec.Hasher[K]()
	c.refuse(err)
	return func(context.Context) (partitioner[K], error) {
		var best partitioner[K]
		most := 0
		for _, in := range inputs {
			most = max(most, in.parts)
			if p, ok := in.partitioner.(partitioner[K]); ok && p.Parts > best.Parts && (asked == 0 || p.Parts == asked) {
				best = p
			}
		}
		parts := cmp.Or(asked, defaultParallelism.Or(inputs[0].app.values, most))
		// A much smaller input must not squeeze a large one into its few partitions.
		if best.Rule != nil && (len(inputs) == 1 || best.Parts*10 > parts) {
			return best, nil
		}
		return partitioner[K]{parts, byHash[K]{}}, nil
	}
}

// PartitionBy spreads pairs over n partitions by the hash of their keys.
func PartitionBy[K comparable, V any](in *Data[Pair[K, V]], n int) *Data[Pair[K, V]] {
	c := newCall()
	_, err := codec.Hasher[K]()
	c.refuse(err)
	return place(c, in, always(partitioner[K]{c.partitions(n), byHash[K]{}}))
}

// PartitionByFunc sends each pair to the partition that f gives its key.
func PartitionByFunc[K, V any](in *Data[Pair[K, V]], n int, f func(K) int) *Data[Pair[K, V]] {
	c := newCall()
	return place(c, in, always(partitioner[K]{c.partitions(n), byFunc[K]{shipped(c, f)}}))
}

func always[K any](p partitioner[K]) func(context.Context) (partitioner[K], error) {
	return func(context.Context) (partitioner[K], error) { return p, nil }
}
