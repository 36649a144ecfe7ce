package dataset

import (
	"cmp"
	"context"
	"iter"
	"math"
	"slices"

	"github.com/virga/virga/internal/block"
	"github.com/virga/virga/internal/ml/linalg"
	"github.com/virga/virga/internal/rdd"
	"github.com/virga/virga/internal/ship"
)

// Kept is how data sets that are read again and again are persisted.
var Kept = rdd.Level{Where: block.InMemoryOrDisk, Decoded: true, Copies: 1}

const maxFeatures = 1 << 24

// Set is rows that have been checked, and are kept on the workers until it is closed.
type Set struct {
	App    *rdd.App
	Blocks *rdd.Data[Block]
	Parts  int
	Survey
}

// Survey is what one look at all rows tells.
type Survey struct {
	Rows     int64
	Features int
	// Weight is the sum of the rows' weights, and SquaredWeight that of their squares.
	Weight, SquaredWeight float64
	IsWeighted, HasSparse bool
	MaxLabel              float64
	// OddLabel is one that is not a whole number from 0 up, or else 0.
	OddLabel float64
	// Example is a row that has weight.
	Example      linalg.Vector
	ExampleLabel float64
}

// Load computes and keeps some blocks.
func Load(ctx context.Context, app *rdd.App, blocks *rdd.Data[Block]) (*Set, error) {
	rdd.Persist(blocks, Kept)
	s := &Set{App: app, Blocks: blocks}
	if err := s.load(ctx); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// Close frees the blocks.
func (s *Set) Close() { s.Blocks.Unpersist() }

func (s *Set) load(ctx context.Context) error {
	parts, err := rdd.Collect(ctx, rdd.MapPartitions(s.Blocks, survey))
	if err != nil {
		return err
	}
	var starts []int64
	for _, part := range parts {
		starts = append(starts, s.Rows)
		if err := s.add(part); err != nil {
			return err
		}
	}
	switch s.Parts = len(parts); {
	case s.Rows == 0:
		return ErrEmpty
	case s.Features == 0:
		return Invalid("The vectors of features have the size 0.")
	case s.Features > maxFeatures:
		return Invalid("The vectors of features have the size %d, and the limit is %d.", s.Features, maxFeatures)
	case s.Weight == 0:
		return Invalid("The weights of all rows are 0.")
	}
	if wanted := int(min(int64(s.App.Parallelism()), s.Rows)); s.Parts < wanted {
		return s.spread(ctx, spreading{starts, s.Rows, wanted})
	}
	return nil
}

func survey(blocks iter.Seq[Block]) iter.Seq[Survey] {
	var all Survey
	for b := range blocks {
		s := Survey{Rows: int64(b.Rows), Features: b.Features, IsWeighted: b.Weights != nil, HasSparse: b.IsSparse()}
		for row := range b.Rows {
			weight := b.Weight(row)
			if weight > 0 && s.Weight+all.Weight == 0 {
				if s.Example = b.Row(row, new([]float64)); b.Labels != nil {
					s.ExampleLabel = b.Labels[row]
				}
			}
			s.Weight, s.SquaredWeight = s.Weight+weight, s.SquaredWeight+weight*weight
		}
		for _, label := range b.Labels {
			if s.MaxLabel = max(s.MaxLabel, label); s.OddLabel == 0 && (label < 0 || label != math.Floor(label)) {
				s.OddLabel = label
			}
		}
		if err := all.add(s); err != nil {
			Fail(err)
		}
	}
	return One(all)
}

func (s *Survey) add(other Survey) error {
	if s.Rows > 0 && other.Rows > 0 && s.Features != other.Features {
		return Invalid("All vectors of features must have one size, but some have the size %d and some %d.", s.Features, other.Features)
	}
	if s.Weight == 0 {
		s.Example, s.ExampleLabel = other.Example, other.ExampleLabel
	}
	s.Rows, s.Features = s.Rows+other.Rows, max(s.Features, other.Features)
	s.Weight, s.SquaredWeight = s.Weight+other.Weight, s.SquaredWeight+other.SquaredWeight
	s.IsWeighted, s.HasSparse = s.IsWeighted || other.IsWeighted, s.HasSparse || other.HasSparse
	s.MaxLabel, s.OddLabel = max(s.MaxLabel, other.MaxLabel), cmp.Or(s.OddLabel, other.OddLabel)
	return nil
}

// Classes returns one more than the greatest label. Each label must be a whole number from 0 up to the limit.
func (s *Survey) Classes(limit int) (int, error) {
	if s.OddLabel != 0 || s.MaxLabel >= float64(limit) {
		return 0, Invalid("Labels must be whole numbers from 0 to %d, but one is %v.", limit-1, cmp.Or(s.OddLabel, s.MaxLabel))
	}
	return int(s.MaxLabel) + 1, nil
}

// spreading cuts rows into even runs, so that all cores have work. Spark cuts local rows alike, so seeds then draw alike.
type spreading struct {
	Starts []int64 // the first row of each present partition
	Rows   int64
	Parts  int
}

func (s *Set) spread(ctx context.Context, to spreading) error {
	defer s.Blocks.Unpersist()
	s.Blocks, s.Parts = rdd.Values(rdd.Exchange(rdd.MapPartitionsWithIndex(s.Blocks, ship.Bind(to, spreading.cutter)), to.Parts)), to.Parts
	rdd.Persist(s.Blocks, Kept)
	_, err := rdd.Count(ctx, s.Blocks)
	return err
}

func (s spreading) cutter() func(int, iter.Seq[Block]) iter.Seq[rdd.Pair[int, Block]] {
	return func(part int, blocks iter.Seq[Block]) iter.Seq[rdd.Pair[int, Block]] {
		return func(yield func(rdd.Pair[int, Block]) bool) {
			start := s.Starts[part]
			for b := range blocks {
				place := func(run int) int { return int(min(max(int64(run)*s.Rows/int64(s.Parts)-start, 0), int64(b.Rows))) }
				for run := range s.Parts {
					if from, to := place(run), place(run+1); from < to && !yield(rdd.Pair[int, Block]{Key: run, Value: b.slice(from, to)}) {
						return
					}
				}
				start += int64(b.Rows)
			}
		}
	}
}

func (b *Block) slice(from, to int) Block {
	rows := make([]linalg.Vector, to-from)
	for i := range rows {
		rows[i] = b.Row(from+i, new([]float64))
	}
	return pack(rows, from, b.Labels, b.Weights, b.IsSparse())
}

// One returns a sequence of one value.
func One[T any](v T) iter.Seq[T] { return slices.Values([]T{v}) }
