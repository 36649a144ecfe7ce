package aggregate

import (
	"github.com/virga/virga/internal/data/types"
	"github.com/virga/virga/internal/data/vector"
	"github.com/virga/virga/internal/memory"
)

type ordered interface {
	int8 | int16 | int32 | int64 | float32 | float64
}

type candidate[T ordered] struct {
	value T
	seen  bool
}

// extreme keeps the least or the greatest number. A boolean counts as an int8.
type extreme[T ordered] struct {
	states[candidate[T]]
	result   types.Type
	greatest bool
}

func (e *extreme[T]) Update(groups []uint32, args []*vector.Vector) error {
	best, values, nulls := e.of, vector.Values[T](args[0])[:len(groups)], args[0].Nulls
	for i, g := range groups {
		if nulls != nil && nulls.Get(i) {
			continue
		}
		low, high := values[i], best[g].value
		if e.greatest {
			low, high = high, low
		}
		// NaN, the one value that differs from itself, is above all others.
		if !best[g].seen || low < high || high != high && low == low { //nolint:staticcheck // See above.
			best[g] = candidate[T]{values[i], true}
		}
	}
	return nil
}

func (e *extreme[T]) StateTypes() []types.Type { return []types.Type{e.result} }

func (e *extreme[T]) State(first int, out []*vector.Vector) error { return e.Result(first, out[0]) }

func (e *extreme[T]) Merge(groups []uint32, state []*vector.Vector) error {
	return e.Update(groups, state)
}

func (e *extreme[T]) Result(first int, out *vector.Vector) error {
	results := vector.Values[T](out)
	for i, c := range e.of[first:][:len(results)] {
		results[i] = c.value
		if !c.seen {
			out.SetNull(i)
		}
	}
	return nil
}

// textExtreme is a picker of the least or the greatest string, which compares the rows of a batch directly.
type textExtreme struct {
	*picker
	direction int // 1 for the greatest, and -1 for the least
}

func newTextExtreme(a *memory.Account, t types.Type, greatest bool) textExtreme {
	if greatest {
		return textExtreme{newPicker(a, t, preferGreater, true), 1}
	}
	return textExtreme{newPicker(a, t, preferLess, true), -1}
}

func (e textExtreme) Update(groups []uint32, args []*vector.Vector) error {
	if !args[0].IsFlat() {
		return e.picker.Update(groups, args)
	}
	values, nulls, kept := vector.Values[vector.View](args[0]), args[0].Nulls, vector.Values[vector.View](e.kept)
	stored, winners := uint32(len(kept)), e.winners[:0]
	for i, g := range groups {
		switch row := e.of[g]; {
		case nulls != nil && nulls.Get(i):
		case row >= stored:
			if winner := &winners[row-stored]; values[i].Compare(&values[*winner]) == e.direction {
				*winner = uint32(i)
			}
		case row == 0 || values[i].Compare(&kept[row]) == e.direction:
			e.of[g], winners = stored+uint32(len(winners)), append(winners, uint32(i))
		}
	}
	e.winners = winners
	e.keepWinners(args[0])
	return nil
}
