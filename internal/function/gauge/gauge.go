// Package gauge measures the rows that pass a place in a plan, without a pass of its own.
package gauge

import (
	"cmp"
	"context"
	"maps"
	"math"
	"sync"

	"github.com/virga/virga/internal/data/vector"
	"github.com/virga/virga/internal/function"
)

// Name is that of a function which is always true. It takes a gauge's number, and a bigint or a timestamp to measure.
const Name = "gauge"

// Functions is this family. As the function is volatile, it runs once for each row, where it stands.
var Functions = []*function.Function{{
	Name: Name, Hidden: true, Volatile: true, Total: true, Nulls: function.NeverNull, Signature: function.Unwritable, Kernel: newKernel,
}}

// Reading describes the values that are not NULL.
type Reading struct {
	Count, Min, Max int64
	Sum             float64
}

func (r Reading) plus(other Reading) Reading {
	if r.Count == 0 || other.Count == 0 {
		return cmp.Or(r, other)
	}
	return Reading{r.Count + other.Count, min(r.Min, other.Min), max(r.Max, other.Max), r.Sum + other.Sum}
}

// Readings are those of gauges by their numbers. A task notes its own.
type Readings map[int32]Reading

// Board adds up readings. It is safe for concurrent use.
type Board struct {
	mu       sync.Mutex
	readings Readings
}

type boardKey struct{}

// WithBoard returns a context whose gauges report to a new board.
func WithBoard(ctx context.Context) (context.Context, *Board) {
	b := &Board{}
	return context.WithValue(ctx, boardKey{}, b), b
}

// Add takes more readings.
func (b *Board) Add(readings Readings) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.readings == nil {
		b.readings = Readings{}
	}
	for number, reading := range readings {
		b.readings[number] = b.readings[number].plus(reading)
	}
}

// Readings returns what has been reported, or nil.
func (b *Board) Readings() Readings {
	b.mu.Lock()
	defer b.mu.Unlock()
	return maps.Clone(b.readings)
}

func newKernel(site function.Site) (function.Kernel, error) {
	number, _ := function.Literal[int32](site.Args[0])
	board, _ := cmp.Or(site.Env.Context, context.Background()).Value(boardKey{}).(*Board) // The planner has none.
	return func(args []*vector.Vector, out *vector.Vector) error {
		passes := vector.Values[bool](out)
		for i := range passes {
			passes[i] = true
		}
		if reading := read(args[1], out.Len()); reading.Count > 0 && board != nil {
			board.Add(Readings{number: reading})
		}
		return nil
	}, nil
}

func read(v *vector.Vector, rows int) Reading {
	values := vector.Values[int64](v)
	if v.IsConstant() {
		if v.IsNull(0) {
			return Reading{}
		}
		return Reading{int64(rows), values[0], values[0], float64(rows) * float64(values[0])}
	}
	least, greatest, count := int64(math.MaxInt64), int64(math.MinInt64), int64(0)
	var high, low int64 // A sum in halves cannot overflow, and is quicker than one of floats.
	for row, value := range values {
		if v.Nulls == nil || !v.Nulls.Get(row) {
			least, greatest, count = min(least, value), max(greatest, value), count+1
			high, low = high+value>>32, low+int64(uint32(value))
		}
	}
	return Reading{count, least, greatest, math.Ldexp(float64(high), 32) + float64(low)}
}
