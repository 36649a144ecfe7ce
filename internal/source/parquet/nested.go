package parquet

import (
	"errors"
	"fmt"
	"slices"

	"github.com/virga/virga/internal/data/types"
	"github.com/virga/virga/internal/data/vector"
	"github.com/virga/virga/internal/memory"
	"github.com/virga/virga/internal/source/parquet/meta"
)

// maxBatchEntries bounds the list elements that one batch of rows may hold in a leaf.
const maxBatchEntries = 1 << 27

var errDamagedLevels = errors.New("the nesting levels are damaged")

// nestedColumn reads the selected rows of each leaf, and then builds lists and structs from their levels.
type nestedColumn struct {
	root     *binding
	leaves   []*nestedLeaf
	byNode   map[*binding]*nestedLeaf // for each node, a leaf at or below it
	row      int64
	out      *vector.Vector
	picks    []uint32
	variants unshredder
}

func newNestedColumn(b *binding, in *input) *nestedColumn {
	c := &nestedColumn{root: b, byNode: map[*binding]*nestedLeaf{}, out: vector.NewIn(in.account, b.typ)}
	c.addLeaves(b, in)
	return c
}

func (c *nestedColumn) addLeaves(b *binding, in *input) {
	if b == nil {
		return
	}
	first := len(c.leaves)
	if b.isFlat() {
		c.leaves = append(c.leaves, &nestedLeaf{
			chunk: newChunk(b, in), piece: vector.NewIn(in.account, b.typ), values: vector.NewIn(in.account, b.typ),
		})
	}
	for _, member := range b.members {
		c.addLeaves(member, in)
	}
	c.addLeaves(b.witness, in)
	c.addLeaves(b.stored, in)
	c.byNode[b] = c.leaves[first]
}

func (c *nestedColumn) start(group *meta.RowGroup) {
	c.row = 0
	for _, leaf := range c.leaves {
		leaf.start(group)
		leaf.undecoded, leaf.ahead = 0, nil
	}
}

func (c *nestedColumn) release() {
	c.out.Release()
	for _, leaf := range c.leaves {
		leaf.release()
		leaf.piece.Release()
		leaf.values.Release()
		memory.Free(leaf.in.account, leaf.kept)
	}
}

func (c *nestedColumn) read(first int64, sel []uint32) (*vector.Vector, error) {
	for _, leaf := range c.leaves {
		if err := leaf.read(c.row-first, sel); err != nil {
			return nil, err
		}
	}
	c.row = first + int64(sel[len(sel)-1]) + 1
	return c.out, c.assemble(c.out, c.root, len(sel))
}

// assemble makes out the values of a node, of which there must be n.
func (c *nestedColumn) assemble(out *vector.Vector, b *binding, n int) error {
	if b == nil {
		out.Reset(n)
		out.WritableNulls().SetRange(0, n)
		return nil
	}
	if b.stored != nil {
		stored := vector.New(b.stored.typ)
		if err := c.assemble(stored, b.stored, n); err != nil {
			return err
		}
		return c.variants.unshred(out, stored)
	}
	leaf := c.byNode[b]
	if b.isFlat() && leaf.values.Len() > 0 {
		if c.picks = leaf.spread(c.picks); len(c.picks) != n {
			return errDamagedLevels
		}
		out.Gather(leaf.values, c.picks)
	} else {
		out.Reset(n)
	}
	if err := markNulls(out, b.levels, leaf.kept); err != nil {
		return err
	}
	if b.typ.Layout() == types.LayoutList {
		n = measureLists(vector.Values[vector.Range](out), b.levels, leaf.kept)
	}
	for i, member := range b.members {
		if err := c.assemble(out.Children[i], member, n); err != nil {
			return err
		}
	}
	if b.typ.Kind == types.KindMap && out.Children[0].Children[0].Nulls != nil {
		return errors.New("a map has a NULL key")
	}
	return nil
}

// entry holds the levels of one value of a leaf, or of a NULL or an empty list above it.
type entry struct{ repetition, definition uint8 }

// starts is 1 if an entry begins a value of the node, and otherwise 0. The loops over entries
// add it up, because a branch on the length of a list is often mispredicted.
func (l levels) starts(e entry) int {
	return vector.Bit(uint32(e.repetition) <= l.repeat) & vector.Bit(uint32(e.definition) >= l.exist)
}

func markNulls(out *vector.Vector, at levels, entries []entry) error {
	row := 0
	for _, e := range entries {
		starts := at.starts(e)
		if starts&vector.Bit(uint32(e.definition) < at.defined) != 0 && row < out.Len() {
			out.SetNull(row)
		}
		row += starts
	}
	if row != out.Len() {
		return errDamagedLevels
	}
	return nil
}

// measureLists fills in each list's range, and returns the number of elements.
func measureLists(lists []vector.Range, at levels, entries []entry) (elements int) {
	row, length, inside := -1, 0, at.inside()
	for _, e := range entries {
		starts, grows := at.starts(e), inside.starts(e)
		if row += starts; row >= 0 {
			length, elements = length*(1-starts)+grows, elements+grows
			lists[row] = vector.Range{Start: uint32(elements - length), Len: uint32(length)}
		}
	}
	return elements
}

// nestedLeaf reads a leaf whose rows have any number of entries, and may straddle pages.
type nestedLeaf struct {
	chunk
	undecoded int     // entries of the page that have not reached ahead
	ahead     []entry // decoded, but not yet taken
	block     [vector.BatchSize]entry

	kept          []entry // of the selected rows
	piece, values *vector.Vector
}

// read keeps the rows sel. The leaf stands at row, counted as sel is.
func (l *nestedLeaf) read(row int64, sel []uint32) error {
	l.kept = l.kept[:0]
	l.values.Reset(0)
	for len(sel) > 0 {
		run := 1
		for run < len(sel) && sel[run] == sel[0]+uint32(run) {
			run++
		}
		if err := l.take(int64(sel[0])-row, false); err != nil {
			return err
		}
		if err := l.take(int64(run), true); err != nil {
			return err
		}
		row, sel = int64(sel[0])+int64(run), sel[run:]
	}
	return nil
}

// take passes over some rows, and may keep them.
func (l *nestedLeaf) take(rows int64, keep bool) error {
	for {
		if len(l.ahead) == 0 {
			if rows == 0 && (!keep && l.page.offset == 0 || l.repeat == 0 || l.undecoded == 0 && l.unseen <= 0) {
				return nil
			}
			if err := l.decodeAhead(); err != nil {
				return err
			}
		}
		n, values := 0, 0
		for _, e := range l.ahead {
			if rows -= int64(vector.Bit(e.repetition == 0)); rows < 0 {
				rows = 0
				break
			}
			n, values = n+1, values+vector.Bit(uint32(e.definition) == l.defined)
		}
		var err error
		if keep {
			err = l.keep(l.ahead[:n], values)
		} else {
			err = l.skipValues(values)
		}
		if l.ahead = l.ahead[n:]; err != nil || len(l.ahead) > 0 {
			return err
		}
	}
}

func (l *nestedLeaf) keep(entries []entry, values int) error {
	at := len(l.kept)
	if at+len(entries) > maxBatchEntries {
		return fmt.Errorf("%d rows hold more than the limit of %d list elements", vector.BatchSize, maxBatchEntries)
	}
	l.kept = memory.ResizeDirty(l.in.account, l.kept, at+len(entries))
	copy(l.kept[at:], entries)
	if values == 0 {
		return nil
	}
	err := l.readValues(l.piece, values, nil)
	if err == nil {
		l.values.Append(l.piece)
	}
	return err
}

func (l *nestedLeaf) decodeAhead() error {
	for l.undecoded == 0 {
		if err := l.nextPage(); err != nil {
			return err
		}
		if err := l.load(); err != nil {
			return err
		}
		l.undecoded = l.page.Values
	}
	n := min(l.undecoded, len(l.block))
	l.ahead, l.undecoded = l.block[:n], l.undecoded-n
	repetitions, definitions := l.in.rows[:n], l.in.ranks[:n]
	clear(repetitions)
	clear(definitions)
	if l.repeat > 0 {
		if highest, err := l.repetitions.Read(repetitions); err != nil || highest > l.repeat {
			return errDamagedLevels
		}
	}
	if l.defined > 0 {
		if highest, err := l.definitions.Read(definitions); err != nil || highest > l.defined {
			return errDamagedLevels
		}
	}
	for i := range l.ahead {
		l.ahead[i] = entry{uint8(repetitions[i]), uint8(definitions[i])}
	}
	return nil
}

// spread lists, for each value of the leaf, its index in l.values. A NULL gets that of a neighbour.
func (l *nestedLeaf) spread(picks []uint32) []uint32 {
	picks = slices.Grow(picks[:0], len(l.kept))[:len(l.kept)]
	n, next, last, at := 0, 0, l.values.Len()-1, l.levels
	for _, e := range l.kept {
		starts := at.starts(e)
		picks[n] = uint32(min(next, last))
		n, next = n+starts, next+starts&vector.Bit(uint32(e.definition) == at.defined)
	}
	return picks[:n]
}
