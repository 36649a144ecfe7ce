package random

import (
	"math/rand/v2"

	"gonum.org/v1/gonum/mathext/prng"

	"github.com/virga/virga/internal/function"
)

func newTwister(seed int64) *prng.MT19937 {
	g := prng.NewMT19937()
	g.SeedFromKeys([]uint32{uint32(seed >> 32), uint32(seed)})
	return g
}

// sequence is a partition's generator, and the number of the row that it draws next.
type sequence[G any] struct {
	generator G
	row       int64
}

// draws returns the source of a call's values. A seed is argument seedAt, and
// is followed by the row's place. Then row n of a partition gets the nth draw
// of that partition's generator, whichever rows this thread happens to see.
func draws[G, R any](site function.Site, seedAt int, start func(seed int64) G, draw func(G) R) func(r *function.Row) R {
	if len(site.Args) <= seedAt {
		g := start(rand.Int64())
		return func(*function.Row) R { return draw(g) }
	}
	seed, _ := function.Literal[int64](site.Args[seedAt])
	sequences, current := map[int]*sequence[G]{}, -1
	var s *sequence[G]
	return func(r *function.Row) R {
		partition, row := r.Int(seedAt+1), r.Long(seedAt+2)
		if partition != current {
			s, current = sequences[partition], partition
		}
		if s == nil || s.row > row {
			s = &sequence[G]{generator: start(seed + int64(partition))}
			sequences[partition] = s
		}
		for ; s.row < row; s.row++ {
			draw(s.generator)
		}
		s.row++
		return draw(s.generator)
	}
}
