package als

import (
	"cmp"
	"iter"
	"math"
	"slices"

	"github.com/virga/virga/internal/ml/dataset"
	"github.com/virga/virga/internal/rdd"
	"github.com/virga/virga/internal/ship"
)

// Pick is an id with its predicted rating.
type Pick struct {
	ID     int32
	Rating float32
}

// Picks has the best picks, the best first, for each of some ids.
type Picks struct {
	IDs  []int32
	Best [][]Pick
}

// Predict returns the rating that two factors predict.
func Predict(a, b []float32) (rating float32) {
	for i, value := range a {
		rating += value * b[i]
	}
	return rating
}

// Recommend picks the n best targets for each source. Each task reads all targets, and holds the picks of one block of sources.
func Recommend(sources, targets *rdd.Data[Factors], n int) *rdd.Data[Picks] {
	return rdd.MapPartitions(rdd.Cartesian(sources, rdd.Coalesce(targets, 1)), ship.Bind(n, picker))
}

func picker(n int) func(iter.Seq[rdd.Pair[Factors, Factors]]) iter.Seq[Picks] {
	return func(pairs iter.Seq[rdd.Pair[Factors, Factors]]) iter.Seq[Picks] {
		return func(yield func(Picks) bool) {
			var p Picks
			for pair := range pairs {
				// A block of sources meets all targets before the next one does.
				if p.IDs == nil || p.IDs[0] != pair.Key.IDs[0] {
					if p.IDs != nil && !yield(p) {
						return
					}
					p = Picks{pair.Key.IDs, make([][]Pick, len(pair.Key.IDs))}
				}
				p.offer(pair.Key, pair.Value, n)
			}
			if p.IDs != nil {
				yield(p)
			}
		}
	}
}

func (p Picks) offer(sources, targets Factors, n int) {
	rank := len(targets.Values) / len(targets.IDs)
	// A dense block has its values column by column, so that all targets are rated at once.
	block := dataset.Block{Rows: len(targets.IDs), Features: rank, Values: make([]float64, len(targets.Values))}
	for i, value := range targets.Values {
		block.Values[i%rank*block.Rows+i/rank] = float64(value)
	}
	source, ratings := make([]float64, rank), make([]float64, block.Rows)
	for s, best := range p.Best {
		for i := range source {
			source[i] = float64(sources.Values[s*rank+i])
		}
		clear(ratings)
		block.AddDots(ratings, source)
		least := float32(math.Inf(-1))
		if len(best) == n {
			least = best[n-1].Rating
		}
		held := len(best)
		for t, rating := range ratings {
			if float32(rating) < least {
				continue
			}
			if best = append(best, Pick{targets.IDs[t], float32(rating)}); len(best)/2 >= n {
				best, held = keepBest(best, n), n
				least = best[n-1].Rating
			}
		}
		if len(best) > held {
			best = keepBest(best, n)
		}
		p.Best[s] = best
	}
}

// keepBest puts the greater id first among equals, as Spark does.
func keepBest(picks []Pick, n int) []Pick {
	slices.SortFunc(picks, func(a, b Pick) int { return cmp.Or(cmp.Compare(b.Rating, a.Rating), cmp.Compare(b.ID, a.ID)) })
	return picks[:min(len(picks), n)]
}
