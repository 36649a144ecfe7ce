package tree

import (
	"cmp"
	"maps"
	"slices"

	"github.com/virga/virga/internal/function/draw"
)

// A forest's quality varies by about 1% with the features that its top nodes may choose among.
// So those are Spark's for the same seed, which takes drawing them alike and in the same order of nodes.

// choices returns the columns of the features that a node's seed draws, by reservoir sampling.
func (g *grower) choices(seed int64) (columns []int32) {
	if g.MaxDepth == 0 {
		return nil
	}
	if g.FeaturesPerNode == g.set.Features {
		for c := range g.rules.Columns {
			columns = append(columns, int32(c))
		}
		return columns
	}
	random, drawn := draw.NewXORShift(seed), make([]int, g.FeaturesPerNode)
	for feature := range g.set.Features {
		place := feature
		if feature >= len(drawn) {
			place = int(random.Double() * float64(feature+1))
		}
		if place < len(drawn) {
			drawn[place] = feature
		}
	}
	for _, feature := range drawn {
		if c, ok := columnOf(g.rules.Columns, feature); ok {
			columns = append(columns, int32(c))
		}
	}
	return columns
}

// nextLevel returns the open children of a level's nodes in the order of Spark's stack, which it fills from a map by tree.
func (g *grower) nextLevel(level []*shoot) (next []*shoot) {
	byTree := map[int][]*shoot{}
	for _, s := range level {
		byTree[s.tree] = append(byTree[s.tree], s.left, s.right)
	}
	for _, tree := range asScalaMaps(slices.Sorted(maps.Keys(byTree))) {
		next = append(next, byTree[tree]...)
	}
	slices.Reverse(next)
	return slices.DeleteFunc(next, func(s *shoot) bool { return s == nil || !g.isOpen(s) })
}

// asScalaMaps puts ascending keys in the order of Scala's immutable map: a trie or, for a few, a copy of a hash table.
func asScalaMaps(keys []int) []int {
	const few, slots = 4, 16
	if len(keys) > few {
		return inTrie(keys, 0)
	}
	slices.SortStableFunc(keys, func(a, b int) int { return cmp.Compare(a%slots, b%slots) })
	return keys
}

// inTrie branches on five bits of the hash at a time, and has the keys that are alone in a branch first.
func inTrie(keys []int, shift int) []int {
	var branches [32][]int
	for _, key := range keys {
		hash := uint32(key) + ^(uint32(key) << 9)
		hash ^= hash >> 14
		hash += hash << 4
		hash ^= hash >> 10
		branches[hash>>shift%32] = append(branches[hash>>shift%32], key)
	}
	var alone, deeper []int
	for _, branch := range branches {
		if len(branch) > 1 {
			deeper = append(deeper, inTrie(branch, shift+5)...)
		} else {
			alone = append(alone, branch...)
		}
	}
	return append(alone, deeper...)
}
