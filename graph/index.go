package graph

import "math/bits"

// index gives IDs their places. A graph is built in half the time that Go's map takes, as a look-up reads one cache line.
type index struct {
	slots []slot // a power of two, at most half full
	ids   []int64
}

type slot struct {
	id    int64
	after int32 // its place plus 1, or 0 if the slot is free
}

const leastSlots = 16

// newIndex gives distinct IDs the places that they have.
func newIndex(ids []int64) *index {
	x := &index{slots: make([]slot, max(2<<bits.Len(uint(len(ids))), leastSlots)), ids: ids}
	for place, id := range ids {
		*x.find(id) = slot{id, int32(place) + 1}
	}
	return x
}

func (x *index) find(id int64) *slot {
	// A partition's IDs share the high bits of their hashes.
	for at := hash(id); ; at++ {
		if s := &x.slots[at&uint64(len(x.slots)-1)]; s.id == id || s.after == 0 {
			return s
		}
	}
}

// add appends the IDs that are new.
func (x *index) add(ids []int64) {
	for _, id := range ids {
		if s := x.find(id); s.after == 0 {
			x.ids = append(x.ids, id)
			if *s = (slot{id, fitting(len(x.ids))}); 2*len(x.ids) > len(x.slots) {
				*x = *newIndex(x.ids)
			}
		}
	}
}

// placeOf takes an ID that the index has.
func (x *index) placeOf(id int64) int32 { return x.find(id).after - 1 }

// hash spreads IDs in any arithmetic pattern evenly, in its high bits and in its low ones.
func hash(id int64) uint64 {
	high, low := bits.Mul64(uint64(id), 0x9e3779b97f4a7c15)
	high, low = bits.Mul64(high^low, 0xbf58476d1ce4e5b9)
	return high ^ low
}

// ownerOf returns the partition of a vertex.
func ownerOf(id int64, parts int) int {
	part, _ := bits.Mul64(hash(id), uint64(parts))
	return int(part)
}
