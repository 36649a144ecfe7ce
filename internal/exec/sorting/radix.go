package sorting

import (
	"math/bits"
	"slices"

	"github.com/virga/virga/internal/data/vector"
	"github.com/virga/virga/internal/memory"
)

// sortBytesPerRow is the scratch that SortedOrder takes.
const sortBytesPerRow = 36

// SortedOrder returns the rows of a flat batch in stable order, allocated from account.
// It sorts on one digit at a time, and looks at the next only among ties.
func SortedOrder(account *memory.Account, rows *vector.Batch, keys []Key) []uint32 {
	entries, spare := memory.AllocDirty[entry](account, rows.Rows), memory.AllocDirty[entry](account, rows.Rows)
	defer memory.Free(account, entries)
	defer memory.Free(account, spare)
	for i := range entries {
		entries[i].row = uint32(i)
	}
	(&radixSort{rows: rows, spare: spare}).byKeys(entries, keys)
	order := memory.AllocDirty[uint32](account, rows.Rows)
	for i, e := range entries {
		order[i] = e.row
	}
	return order
}

type radixSort struct {
	rows  *vector.Batch
	spare []entry
}

func (s *radixSort) byKeys(entries []entry, keys []Key) {
	if len(keys) == 0 || len(entries) < 2 {
		return
	}
	column := s.rows.Columns[keys[0].Column]
	if column.Type.IsNested() {
		slices.SortStableFunc(entries, func(a, b entry) int { return compareRows(keys, s.rows, int(a.row), s.rows, int(b.row)) })
		return
	}
	if column.Nulls != nil {
		var nulls []entry
		entries, nulls = s.splitNulls(entries, column.Nulls, keys[0].NullsFirst)
		s.byKeys(nulls, keys[1:])
	}
	s.byDigits(entries, keys, 0)
}

func (s *radixSort) splitNulls(entries []entry, bitmap vector.Bitmap, nullsFirst bool) (values, nulls []entry) {
	front, back := entries[:0], s.spare[:0]
	for _, e := range entries {
		if bitmap.Get(int(e.row)) == nullsFirst {
			front = append(front, e)
		} else {
			back = append(back, e)
		}
	}
	rest := entries[len(front):]
	copy(rest, back)
	if nullsFirst {
		return rest, front
	}
	return front, rest
}

func (s *radixSort) byDigits(entries []entry, keys []Key, depth int) {
	key, column := keys[0], s.rows.Columns[keys[0].Column]
	key.setDigits(column, depth, entries)
	s.sortDigits(entries)
	for len(entries) > 1 {
		digit, ties := entries[0].digit, 1
		for ties < len(entries) && entries[ties].digit == digit {
			ties++
		}
		if ties > 1 && key.hasMore(column.Type.Layout(), digit, depth) {
			s.byDigits(entries[:ties], keys, depth+1)
		} else if ties > 1 {
			s.byKeys(entries[:ties], keys[1:])
		}
		entries = entries[ties:]
	}
}

// sortDigits deals the entries into buckets over the range that their digits span, and sorts each.
func (s *radixSort) sortDigits(entries []entry) {
	if len(entries) <= 32 {
		insertionSort(entries)
		return
	}
	least, greatest := entries[0].digit, entries[0].digit
	for _, e := range entries {
		least, greatest = min(least, e.digit), max(greatest, e.digit)
	}
	if least == greatest {
		return
	}
	shift := max(bits.Len64(greatest-least)-8, 0)
	var ends [256]uint32
	for _, e := range entries {
		ends[uint8((e.digit-least)>>shift)]++
	}
	start := uint32(0)
	for bucket, count := range ends {
		ends[bucket], start = start, start+count
	}
	for _, e := range entries {
		bucket := uint8((e.digit - least) >> shift)
		s.spare[ends[bucket]] = e
		ends[bucket]++
	}
	copy(entries, s.spare)
	start = 0
	for _, end := range ends {
		if shift > 0 && end-start > 1 {
			s.sortDigits(entries[start:end])
		}
		start = end
	}
}

func insertionSort(entries []entry) {
	for i := 1; i < len(entries); i++ {
		e, at := entries[i], i
		for ; at > 0 && entries[at-1].digit > e.digit; at-- {
			entries[at] = entries[at-1]
		}
		entries[at] = e
	}
}
