package dataset

import (
	"context"
	"iter"
	"math"

	"github.com/virga/virga/internal/function/draw"
	"github.com/virga/virga/internal/ml/linalg"
	"github.com/virga/virga/internal/rdd"
	"github.com/virga/virga/internal/ship"
)

// Sample keeps each row with some chance. It draws as Spark's RDD.sample does.
type Sample struct {
	Fraction float64
	Seed     int64
}

// Keeper returns the function that says of each row of a partition, in turn, whether it is kept.
func (s Sample) Keeper(part int) func() bool {
	seeds := draw.NewJava(s.Seed)
	for range part {
		seeds.Long()
	}
	random := draw.NewXORShift(seeds.Long())
	const mostForSkipping, leastDraw = 0.4, 5e-11
	if s.Fraction > mostForSkipping {
		return func() bool { return random.Double() <= s.Fraction }
	}
	nextSkip := func() int { return int(math.Log(max(random.Double(), leastDraw)) / math.Log1p(-s.Fraction)) }
	skip := nextSkip()
	return func() bool {
		if skip--; skip >= 0 {
			return false
		}
		skip = nextSkip()
		return true
	}
}

func (s Sample) taker() func(int, iter.Seq[Block]) iter.Seq[linalg.Vector] {
	return func(part int, blocks iter.Seq[Block]) iter.Seq[linalg.Vector] {
		return func(yield func(linalg.Vector) bool) {
			keeps := s.Keeper(part)
			for b := range blocks {
				for row := range b.Rows {
					if keeps() && !yield(b.Row(row, new([]float64))) {
						return
					}
				}
			}
		}
	}
}

// Take returns the features of n rows at random, or of all if there are fewer. It draws as Spark's RDD.takeSample does.
func (s *Set) Take(ctx context.Context, n int, seed int64) (rows []linalg.Vector, err error) {
	// This fraction gives too few rows once in 10,000 times.
	share, margin := float64(n)/float64(s.Rows), -math.Log(1e-4)/float64(s.Rows)
	sample := Sample{Fraction: min(max(share+margin+math.Sqrt(margin*margin+2*margin*share), 1e-10), 1)}
	random, wanted := draw.NewJava(seed), int(min(int64(n), s.Rows))
	for len(rows) < wanted {
		if int64(n) < s.Rows {
			sample.Seed = int64(random.Int())
		}
		if rows, err = rdd.Collect(ctx, rdd.MapPartitionsWithIndex(s.Blocks, ship.Bind(sample, Sample.taker))); err != nil {
			return nil, err
		}
	}
	for i := len(rows) - 1; i > 0; i-- {
		j := random.Below(int64(i) + 1)
		rows[i], rows[j] = rows[j], rows[i]
	}
	return rows[:wanted], nil
}
