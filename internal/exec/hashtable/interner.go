package hashtable

import (
	"github.com/virga/virga/internal/data/types"
	"github.com/virga/virga/internal/data/vector"
	"github.com/virga/virga/internal/memory"
)

// interner numbers the distinct values of one key column of strings or nested
// values, so that the table proper sees only fixed-width keys. Id 0 is NULL.
type interner struct {
	slots
	strings *vector.Vector // by id; for nested values, their canonical encodings
	nested  *vector.Vector // by id; nil for strings
	dict    *vector.Dictionary
}

func newInterner(account *memory.Account, t types.Type) *interner {
	in := &interner{slots: slots{account: account}, strings: vector.NewIn(account, t)}
	if t.IsNested() {
		in.strings, in.nested = vector.NewIn(account, types.Binary), in.strings
	}
	in.reset()
	return in
}

func (in *interner) reset() {
	in.reserve(1)
	clear(in.table)
	in.strings.Reset(1)
	values := in.strings
	if in.nested != nil {
		in.nested.Reset(1)
		values = in.nested
	}
	values.SetNull(0)
	in.dict = &vector.Dictionary{Values: values}
}

func (in *interner) release() {
	in.slots.release()
	in.strings.Release()
	if in.nested != nil {
		in.nested.Release()
	}
}

// knownBias moves every id, Missing too, away from zero.
const knownBias = 2

// internCursor is one thread's way into an interner.
type internCursor struct {
	*interner
	insert bool

	// The ids of the entries of the dictionary that was seen last, plus knownBias; 0 where not yet known.
	source, target *vector.Dictionary
	byCode         []uint32

	ids, unknown, codes []uint32
	hashes              []uint64
	flat, encoded       *vector.Vector
	buffer              []byte
	guessed             []vector.View
	fetched             byte // keeps those loads from being dropped
}

func (in *interner) cursor(insert bool) *internCursor {
	return &internCursor{interner: in, insert: insert, flat: vector.New(in.dict.Values.Type), encoded: vector.New(types.Binary)}
}

// intern returns each row's id, valid until the next call.
func (c *internCursor) intern(key *vector.Vector) []uint32 {
	if key.Dict == nil {
		return c.internFlat(c.flat.Flatten(key))
	}
	if key.Dict != c.source || c.dict != c.target {
		c.source, c.target = key.Dict, c.dict
		c.byCode = memory.Resize(c.account, c.byCode[:0], key.Dict.Values.Len())
	}
	if !c.translate(key) {
		c.learnCodes(key)
		c.translate(key)
	}
	for row := range key.Nulls.Rows() {
		c.ids[row] = 0
	}
	return c.ids
}

// translate looks the codes up, and reports whether it knew them all.
func (c *internCursor) translate(key *vector.Vector) bool {
	c.ids = sized(c.ids, key.Len())
	codes, byCode, least := key.Codes(), c.byCode, uint32(1)
	ids := c.ids[:len(codes)]
	for i, code := range codes {
		ids[i] = byCode[code] - knownBias
		least = min(least, byCode[code])
	}
	return least != 0
}

func (c *internCursor) learnCodes(key *vector.Vector) {
	c.codes = c.codes[:0]
	for _, code := range key.Codes() {
		if c.byCode[code] == 0 {
			c.byCode[code] = 1 // Only to list each code once.
			c.codes = append(c.codes, code)
		}
	}
	c.flat.Gather(key.Dict.Values, c.codes)
	for i, id := range c.internFlat(c.flat) {
		c.byCode[c.codes[i]] = id + knownBias
	}
}

func (c *internCursor) internFlat(key *vector.Vector) []uint32 {
	views := c.viewsOf(key)
	c.ids, c.hashes = sized(c.ids, len(views)), sized(c.hashes, len(views))
	ids, hashes := c.ids[:len(views)], c.hashes[:len(views)]
	for i := range views {
		hashes[i] = hashString(&views[i])
	}
	c.guess(hashes, ids)
	known := vector.Values[vector.View](c.strings)
	if len(known) >= uncachedStrings {
		c.fetch(known, ids)
	}
	c.unknown = c.unknown[:0]
	for i, id := range ids {
		if key.Nulls != nil && key.Nulls.Get(i) {
			ids[i] = 0
		} else if id == Missing || !known[id].Equal(&views[i]) {
			c.unknown = append(c.unknown, uint32(i))
		}
	}
	if len(c.unknown) > 0 {
		c.probe(key, views)
	}
	return ids
}

// uncachedStrings is about how many outgrow a core's cache.
const uncachedStrings = 1 << 14

// fetch loads the strings that are about to be compared, first their views and then their bytes, so that the misses overlap.
func (c *internCursor) fetch(known []vector.View, ids []uint32) {
	c.guessed = sized(c.guessed, len(ids))
	guessed, last := c.guessed[:len(ids)], uint32(len(known)-1)
	for i, id := range ids {
		guessed[i] = known[min(id, last)]
	}
	for i := range guessed {
		if !guessed[i].IsInline() {
			text := guessed[i].Bytes()
			c.fetched += text[0] + text[len(text)-1]
		}
	}
}

// probe settles the rows that were not at their home slots.
func (c *internCursor) probe(key *vector.Vector, views []vector.View) {
	count := c.strings.Len()
	if c.insert {
		c.reserve(count + len(c.unknown))
		c.strings.Resize(count + len(c.unknown))
		defer func() { c.strings.Resize(count) }()
	}
	known := vector.Values[vector.View](c.strings)
	for i, row := range c.unknown {
		hash := c.hashes[row]
		at := c.home(hash)
		for c.table[at] != 0 && (!c.table[at].holds(hash) || !known[c.table[at].id()].Equal(&views[row])) {
			at = c.next(at)
		}
		if c.table[at] == 0 && c.insert {
			c.table[at] = newSlot(hash, uint32(count))
			if known[count] = views[row]; !views[row].IsInline() {
				known[count] = c.strings.Heap.Add(views[row].Bytes())
			}
			if c.nested != nil {
				c.nested.AppendRows(key, c.unknown[i:i+1])
			}
			count++
		}
		c.ids[row] = c.table[at].id()
	}
}

func (c *internCursor) viewsOf(key *vector.Vector) []vector.View {
	if c.nested == nil {
		return vector.Values[vector.View](key)
	}
	c.encoded.Reset(key.Len())
	views := vector.Values[vector.View](c.encoded)
	for row := range views {
		c.buffer = appendCanonical(c.buffer[:0], key, row)
		views[row] = c.encoded.Heap.Add(c.buffer)
	}
	return views
}
