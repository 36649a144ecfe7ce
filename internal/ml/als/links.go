package als

import (
	"cmp"
	"iter"
	"maps"
	"slices"

	"github.com/virga/virga/internal/ml/dataset"
	"github.com/virga/virga/internal/rdd"
	"github.com/virga/virga/internal/ship"
)

// Rating is what a user thinks of an item. Seen from one side, one of them is Own and the other Other; a user starts as Own.
type Rating struct {
	Own, Other int32
	Value      float32
}

// blocking deals the ids of one side, and those of the other, to blocks.
type blocking struct {
	Own, Other int
	IsItems    bool
}

func blockOf(id int32, blocks int) int { return (int(id)%blocks + blocks) % blocks }

// links is a block of one side: its ids, their ratings, and who needs their factors.
type links struct {
	IDs []int32 // in order
	// The ratings of the nth id are from Starts[n] up to Starts[n+1].
	Starts []int
	// Others has each rating's place among the factors that the block is sent, which are in the order of blocks and then of ids.
	Others []int32
	Values []float32
	// Wanted has for each block of the other side the places of the ids that it has ratings of.
	Wanted [][]int32
}

// link returns a data set with one links in each partition, which the caller unpersists.
func (g blocking) link(ratings *rdd.Data[[]Rating]) *rdd.Data[links] {
	dealt := rdd.PartitionByFunc(rdd.FlatMap(ratings, ship.Bind(g, blocking.dealer)), g.Own, func(block int) int { return block })
	linked := rdd.MapPartitions(dealt, ship.Bind(g, blocking.linker))
	rdd.Persist(linked, dataset.Kept)
	return linked
}

func (g blocking) dealer() func([]Rating) []rdd.Pair[int, []Rating] {
	return func(ratings []Rating) []rdd.Pair[int, []Rating] {
		hands := make([]rdd.Pair[int, []Rating], g.Own)
		for _, r := range ratings {
			if g.IsItems {
				r.Own, r.Other = r.Other, r.Own
			}
			block := blockOf(r.Own, g.Own)
			hands[block] = rdd.Pair[int, []Rating]{Key: block, Value: append(hands[block].Value, r)}
		}
		return slices.DeleteFunc(hands, func(hand rdd.Pair[int, []Rating]) bool { return hand.Value == nil })
	}
}

func (g blocking) linker() func(iter.Seq[rdd.Pair[int, []Rating]]) iter.Seq[links] {
	return func(hands iter.Seq[rdd.Pair[int, []Rating]]) iter.Seq[links] {
		var ratings []Rating
		for hand := range hands {
			ratings = append(ratings, hand.Value...)
		}
		return dataset.One(g.linksOf(ratings))
	}
}

func (g blocking) linksOf(ratings []Rating) links {
	// The first map counts each id's ratings, and then has the place of its next one.
	next, places := map[int32]int{}, map[int32]int32{}
	for _, r := range ratings {
		next[r.Own]++
		places[r.Other] = 0
	}
	byBlock := func(a, b int32) int { return cmp.Or(blockOf(a, g.Other)-blockOf(b, g.Other), cmp.Compare(a, b)) }
	others := slices.SortedFunc(maps.Keys(places), byBlock)
	for place, id := range others {
		places[id] = int32(place)
	}
	l := links{slices.Sorted(maps.Keys(next)), []int{0}, make([]int32, len(ratings)), make([]float32, len(ratings)), make([][]int32, g.Other)}
	for n, id := range l.IDs {
		l.Starts, next[id] = append(l.Starts, l.Starts[n]+next[id]), l.Starts[n]
	}
	for _, r := range ratings {
		at := next[r.Own]
		l.Others[at], l.Values[at], next[r.Own] = places[r.Other], r.Value, at+1
	}
	for n := range l.IDs {
		for _, place := range l.Others[l.Starts[n]:l.Starts[n+1]] {
			if wanted := &l.Wanted[blockOf(others[place], g.Other)]; len(*wanted) == 0 || (*wanted)[len(*wanted)-1] != int32(n) {
				*wanted = append(*wanted, int32(n))
			}
		}
	}
	return l
}
