package eval

import (
	"encoding/binary"
	"math/bits"

	"github.com/virga/virga/internal/data/vector"
)

// mask is a set of a batch's rows.
type mask [vector.BatchSize / 64]uint64

// fill makes m the first n rows.
func (m *mask) fill(n int) {
	*m = mask{}
	vector.Bitmap(m[:]).SetRange(0, n)
}

func (m *mask) has(row uint32) bool { return vector.Bitmap(m[:]).Bit(row) != 0 }
func (m *mask) count() int          { return vector.Bitmap(m[:]).Count() }
func (m *mask) isEmpty() bool       { return *m == mask{} }
func (m *mask) add(other *mask)     { vector.Bitmap(m[:]).Or(other[:]) }

func (m *mask) remove(other *mask) {
	for i := range m {
		m[i] &^= other[i]
	}
}

func (m *mask) intersect(other *mask) {
	for i := range m {
		m[i] &= other[i]
	}
}

// markNull makes m's rows NULL in a flat vector.
func (m *mask) markNull(v *vector.Vector) {
	if !m.isEmpty() {
		v.AddNulls(m[:vector.BitmapWords(v.Len())])
	}
}

// expand sets m's rows of out to member, and the others to its opposite.
func (m *mask) expand(out []bool, member bool) {
	flip := uint64(vector.Bit(!member))
	for i := range out {
		out[i] = vector.Bitmap(m[:]).Bit(uint32(i)) != flip
	}
}

// keepNull keeps the rows for which v is NULL. The vector and sel are as guarded.get returns them.
func (m *mask) keepNull(v *vector.Vector, sel []uint32) {
	if v.IsConstant() && v.IsNull(0) {
		return
	}
	var nulls mask
	copy(nulls[:], v.Nulls)
	if sel != nil {
		nulls.relocate(sel)
	}
	m.intersect(&nulls)
}

// keepTrue is keepNull for the rows for which v is true.
func (m *mask) keepTrue(v *vector.Vector, sel []uint32) {
	switch {
	case v.IsConstant():
		if v.IsNull(0) || !vector.Values[bool](v)[0] {
			*m = mask{}
		}
		return
	case sel != nil:
		m.fill(len(sel))
		m.keepTrue(v, nil)
		m.relocate(sel)
		return
	case v.Dict != nil:
		m.keepByCode(v.Codes(), v.Dict.Values.Bytes())
	default:
		m.keepByByte(v.Bytes())
	}
	for i, nulls := range v.Nulls {
		m[i] &^= nulls
	}
}

// relocate replaces each row i by sel[i].
func (m *mask) relocate(sel []uint32) {
	if len(sel) == 0 || int(sel[len(sel)-1]) == len(sel)-1 { // It ascends, so it has every row.
		return
	}
	var moved mask
	for i := range vector.Bitmap(m[:]).Rows() {
		vector.Bitmap(moved[:]).Set(int(sel[i]))
	}
	*m = moved
}

func (m *mask) keepByByte(truths []byte) {
	for w := range vector.BitmapWords(len(truths)) {
		if m[w] == 0 {
			continue
		}
		var last [64]byte
		block := &last
		if rest := truths[64*w:]; len(rest) >= 64 {
			block = (*[64]byte)(rest)
		} else {
			copy(last[:], rest)
		}
		var word uint64
		for i := 56; i >= 0; i -= 8 {
			// The product gathers the low bits of eight bytes into its top byte.
			word = word<<8 | binary.LittleEndian.Uint64(block[i:])&0x0101010101010101*0x0102040810204080>>56
		}
		m[w] &= word
	}
}

func (m *mask) keepByCode(codes []uint32, truths []byte) {
	const fewRows = 24
	for w := range vector.BitmapWords(len(codes)) {
		block := codes[64*w:]
		var word uint64
		if len(block) < 64 || bits.OnesCount64(m[w]) < fewRows {
			for rest := m[w]; rest != 0; rest &= rest - 1 {
				word |= rest & -rest & -uint64(truths[block[bits.TrailingZeros64(rest)]]&1)
			}
		} else {
			for i := 60; i >= 0; i -= 4 {
				c := (*[4]uint32)(block[i:])
				word = word<<4 | uint64(truths[c[0]]&1|truths[c[1]]&1<<1|truths[c[2]]&1<<2|truths[c[3]]&1<<3)
			}
		}
		m[w] &= word
	}
}

// rowList lists the rows of a mask, in a buffer that it reuses.
type rowList struct{ buffer []uint32 }

// of never returns nil.
func (l *rowList) of(m *mask) []uint32 {
	n := m.count()
	var first mask
	if first.fill(n); first == *m {
		return vector.AllRows(n)
	}
	if l.buffer == nil {
		l.buffer = make([]uint32, vector.BatchSize)
	}
	listRows(m, n, (*[vector.BatchSize]uint32)(l.buffer))
	return l.buffer[:n]
}

func listRowsPortable(m *mask, out *[vector.BatchSize]uint32) {
	n := 0
	for row := range vector.Bitmap(m[:]).Rows() {
		out[n] = uint32(row)
		n++
	}
}
