// Package sorting orders rows: each thread sorts runs, which spill if they must, and one merge joins them.
package sorting

import (
	"encoding/binary"
	"math"

	"github.com/virga/virga/internal/data/decimal"
	"github.com/virga/virga/internal/data/types"
	"github.com/virga/virga/internal/data/vector"
)

// Key orders rows by one of their columns.
type Key struct {
	Column     int
	Descending bool
	NullsFirst bool
}

// Compare orders row i of a against row j of b, two vectors of the key's type.
func (k Key) Compare(a *vector.Vector, i int, b *vector.Vector, j int) int {
	order := vector.Compare(a, i, b, j)
	flip := k.Descending
	if a.IsNull(i) || b.IsNull(j) {
		flip = !k.NullsFirst
	}
	if flip {
		return -order
	}
	return order
}

func compareRows(keys []Key, a *vector.Batch, i int, b *vector.Batch, j int) int {
	for _, k := range keys {
		if order := k.Compare(a.Columns[k.Column], i, b.Columns[k.Column], j); order != 0 {
			return order
		}
	}
	return 0
}

// entry is a row and one digit of its key. A value is a series of 64-bit digits
// that order as unsigned numbers; most values have only one.
type entry struct {
	digit uint64
	row   uint32
}

const (
	signBit = 1 << 63
	// A string's digit has seven of its bytes, and then how many are left, up to eight.
	bytesPerDigit = 7
)

// setDigits gives each entry the digit at some depth of its row's value in a flat column. Nested values have none.
func (k Key) setDigits(column *vector.Vector, depth int, entries []entry) {
	switch column.Type.Layout() {
	case types.LayoutBool, types.LayoutInt8:
		integerDigits(vector.Values[int8](column), entries)
	case types.LayoutInt16:
		integerDigits(vector.Values[int16](column), entries)
	case types.LayoutInt32:
		integerDigits(vector.Values[int32](column), entries)
	case types.LayoutInt64:
		integerDigits(vector.Values[int64](column), entries)
	case types.LayoutFloat32:
		floatDigits(vector.Values[float32](column), entries)
	case types.LayoutFloat64:
		floatDigits(vector.Values[float64](column), entries)
	case types.LayoutInt128:
		values := vector.Values[decimal.Int128](column)
		for i, e := range entries {
			entries[i].digit = wideDigit(values[e.row], depth)
		}
	case types.LayoutBytes:
		views := vector.Values[vector.View](column)
		for i, e := range entries {
			entries[i].digit = stringDigit(views[e.row].Bytes()[depth*bytesPerDigit:])
		}
	default:
		for i := range entries {
			entries[i].digit = 0
		}
	}
	if k.Descending {
		for i := range entries {
			entries[i].digit = ^entries[i].digit
		}
	}
}

// hasMore reports whether values that agree up to this digit may still differ.
func (k Key) hasMore(layout types.Layout, digit uint64, depth int) bool {
	if k.Descending {
		digit = ^digit
	}
	switch layout {
	case types.LayoutBytes:
		return digit&0xff > bytesPerDigit
	case types.LayoutInt128:
		return depth == 1 || depth == 0 && (digit == 0 || digit == math.MaxUint64)
	}
	return false
}

// prefixes returns for each row of a flat column a number that never contradicts the key's order.
func (k Key) prefixes(column *vector.Vector, entries []entry) []entry {
	entries = entries[:0]
	for row := range uint32(column.Len()) {
		entries = append(entries, entry{row: row})
	}
	k.setDigits(column, 0, entries)
	for row := range column.Nulls.Rows() {
		entries[row].digit = math.MaxUint64 * uint64(vector.Bit(!k.NullsFirst))
	}
	return entries
}

// Ranker gives values numbers that never contradict their order. Its zero value is ready.
type Ranker struct{ entries []entry }

// Append adds the number of each row of a column.
func (r *Ranker) Append(ranks []uint64, k Key, column *vector.Vector) []uint64 {
	if !column.IsFlat() {
		column = vector.New(column.Type).Flatten(column)
	}
	r.entries = k.prefixes(column, r.entries)
	for _, e := range r.entries {
		ranks = append(ranks, e.digit)
	}
	return ranks
}

func integerDigits[T int8 | int16 | int32 | int64](values []T, entries []entry) {
	for i, e := range entries {
		entries[i].digit = uint64(values[e.row]) ^ signBit
	}
}

func floatDigits[T float32 | float64](values []T, entries []entry) {
	for i, e := range entries {
		value := float64(values[e.row]) + 0 // One zero.
		bits := math.Float64bits(value)
		entries[i].digit = bits ^ (uint64(int64(bits)>>63) | signBit)
		if math.IsNaN(value) {
			entries[i].digit = math.MaxUint64
		}
	}
}

// wideDigit starts with the value clamped to 64 bits, which settles nearly all wide decimals.
func wideDigit(value decimal.Int128, depth int) uint64 {
	switch {
	case depth == 1:
		return uint64(value.Hi) ^ signBit
	case depth == 2:
		return value.Lo
	case value.Hi == int64(value.Lo)>>63:
		return value.Lo ^ signBit
	}
	return ^uint64(value.Hi >> 63)
}

func stringDigit(rest []byte) uint64 {
	if len(rest) > bytesPerDigit {
		return binary.BigEndian.Uint64(rest)&^0xff | (bytesPerDigit + 1)
	}
	digit := uint64(len(rest))
	for i, b := range rest {
		digit |= uint64(b) << (56 - 8*i)
	}
	return digit
}
