package rdd

import "context"

// Exchange sends each pair to the partition of its key modulo parts, where they arrive in the order of their senders.
// No job leaves its output behind, so a loop of exchanges does not wait for the garbage collector to free memory.
func Exchange[V any](in *Data[Pair[int, V]], parts int) *Data[Pair[int, V]] {
	c := newCall()
	carries[V](c)
	parts = c.partitions(parts)
	d := &Data[Pair[int, V]]{derive(c, in.node)}
	d.layOut = func(context.Context) (layout, error) { return layout{parts: parts}, nil }
	d.compile = (&shuffle[Pair[int, V]]{in: in, name: c.name, parts: parts, router: byNumber[V]{parts}}).compile
	return d
}

type byNumber[V any] struct{ Parts int }

func (r byNumber[V]) open(*task, int) func(*Pair[int, V]) int {
	return func(p *Pair[int, V]) int { return p.Key % r.Parts }
}

// Rebase forgets how d was made. Its partitions that are not cached will be those of twin, which must not be made from d.
func Rebase[T any](ctx context.Context, d, twin *Data[T]) error {
	for _, n := range []*node{d.node, twin.node} {
		if err := n.prepare(ctx); err != nil {
			return err
		}
	}
	d.setCompile(func(s *stage) any { return alias[T]{read(s, twin)} })
	return nil
}
