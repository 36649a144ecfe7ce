// Package als factors a matrix of ratings by alternating least squares, and recommends from the factors.
//
// Users and items are each dealt to blocks. In each half of an iteration, a block is sent the factors that its ratings need.
package als

import (
	"context"
	"iter"
	"math"
	"math/bits"

	"gonum.org/v1/gonum/floats"

	"github.com/virga/virga/internal/function/draw"
	"github.com/virga/virga/internal/ml/dataset"
	"github.com/virga/virga/internal/rdd"
	"github.com/virga/virga/internal/ship"
)

// Options are the params of a fit.
type Options struct {
	Rank, MaxIter          int
	UserBlocks, ItemBlocks int
	RegParam               float64
	// IsImplicit takes ratings as the confidence, times Alpha, in a preference, as Hu, Koren and Volinsky (2008) do.
	IsImplicit, IsNonnegative bool
	Alpha                     float64
	Seed                      int64
}

// Factors has Rank values for each of some ids.
type Factors struct {
	IDs    []int32
	Values []float32
}

// side is the users or the items.
type side struct {
	blocking
	links *rdd.Data[links]
}

// Fit gives use the factors of the users and of the items, each with one value in a partition. They are quick to compute until it returns.
func Fit(ctx context.Context, ratings *rdd.Data[[]Rating], o Options, use func(users, items *rdd.Data[Factors]) error) error {
	users, items := side{blocking: blocking{o.UserBlocks, o.ItemBlocks, false}}, side{blocking: blocking{o.ItemBlocks, o.UserBlocks, true}}
	users.links, items.links = users.link(ratings), items.link(ratings)
	defer users.links.Unpersist()
	defer items.links.Unpersist()
	seeds := draw.NewXORShift(o.Seed)
	firstUsers, firstItems := users.draw(start{o.Rank, seeds.Long()}), items.draw(start{o.Rank, seeds.Long()})
	if o.MaxIter == 0 {
		return use(firstUsers, firstItems)
	}
	lastItems, err := rdd.Iterate(ctx, items.solve(users, firstUsers, o), func(_ context.Context, round int, last *rdd.Data[Factors]) (*rdd.Data[Factors], error) {
		if round == o.MaxIter-1 {
			return last, nil
		}
		return items.solve(users, users.solve(items, last, o), o), nil
	})
	if err != nil {
		return err
	}
	return use(users.solve(items, lastItems, o), lastItems)
}

func (s side) draw(from start) *rdd.Data[Factors] {
	return rdd.MapPartitionsWithIndex(s.links, ship.Bind(from, start.drawer))
}

// start draws factors of length 1, as Spark does.
type start struct {
	Rank int
	Seed int64
}

func (s start) drawer() func(int, iter.Seq[links]) iter.Seq[Factors] {
	return func(block int, in iter.Seq[links]) iter.Seq[Factors] {
		const mixer = 0x9e3775cd9e3775cd
		random := draw.NewXORShift(int64(bits.ReverseBytes64(uint64(s.Seed^int64(block))*mixer) * mixer))
		var f Factors
		for l := range in {
			f.IDs = l.IDs
		}
		factor := make([]float64, s.Rank)
		for range f.IDs {
			for i := range factor {
				factor[i] = float64(float32(random.Normal()))
			}
			scale := 1 / float32(math.Sqrt(floats.Dot(factor, factor)))
			for _, value := range factor {
				f.Values = append(f.Values, scale*float32(value))
			}
		}
		return dataset.One(f)
	}
}

// parcel is the factors that a block wants. For implicit ratings, Gram is the sum of the outer products of all the senders' factors.
type parcel struct {
	Factors []float32
	Gram    []float64
}

// solve returns the factors that fit those of the other side best.
func (s side) solve(other side, theirs *rdd.Data[Factors], o Options) *rdd.Data[Factors] {
	sent := rdd.Exchange(rdd.FlatMap(rdd.Zip(other.links, theirs), ship.Bind(o, Options.sender)), s.Own)
	return rdd.Map(rdd.Zip(s.links, rdd.MapPartitions(sent, receive)), ship.Bind(o, Options.solver))
}

func (o Options) sender() func(rdd.Pair[links, Factors]) []rdd.Pair[int, parcel] {
	return func(block rdd.Pair[links, Factors]) (parcels []rdd.Pair[int, parcel]) {
		var gram []float64
		if o.IsImplicit {
			gram = gramOf(block.Value.Values, o.Rank)
		}
		for to, wanted := range block.Key.Wanted {
			factors := make([]float32, 0, len(wanted)*o.Rank)
			for _, n := range wanted {
				factors = append(factors, block.Value.Values[int(n)*o.Rank:][:o.Rank]...)
			}
			parcels = append(parcels, rdd.Pair[int, parcel]{Key: to, Value: parcel{factors, gram}})
		}
		return parcels
	}
}

func receive(parcels iter.Seq[rdd.Pair[int, parcel]]) iter.Seq[parcel] {
	var all parcel
	for p := range parcels {
		if all.Factors = append(all.Factors, p.Value.Factors...); all.Gram == nil {
			all.Gram = p.Value.Gram
		} else {
			floats.Add(all.Gram, p.Value.Gram)
		}
	}
	return dataset.One(all)
}
