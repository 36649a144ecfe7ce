package runs

import (
	"context"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"slices"

	"github.com/klauspost/compress/s2"

	"github.com/virga/virga/internal/data/types"
	"github.com/virga/virga/internal/data/vector"
	"github.com/virga/virga/internal/memory"
	"github.com/virga/virga/internal/ship"
	"github.com/virga/virga/internal/source"
	"github.com/virga/virga/internal/store"
)

// Format is that of the Spec of a table of chunks. Its Code is the parts, as package ship writes them.
const Format = "state"

// ChunksPerPart makes a morsel worth handing out.
const ChunksPerPart = 32

// Part is some chunks of one file.
type Part struct {
	File   store.File
	Chunks []Picked
}

// Picked is a chunk that is to be read.
type Picked struct {
	Chunk
	FirstID int64
	Deleted vector.Bitmap // or nil
}

type parts struct{ Parts []Part }

func init() { ship.Register(parts{}) }

type table struct {
	spec  source.Spec
	parts []Part
}

// New returns the table of the rows that are left in some chunks. It has the files' columns, and then each row's id.
func New(name string, schema []types.Field, picked []Part) (source.Table, error) {
	var rows int64
	for _, part := range picked {
		for _, chunk := range part.Chunks {
			rows += int64(chunk.Rows - chunk.Deleted.Count())
		}
	}
	code, err := ship.Marshal(parts{picked})
	return &table{source.Spec{Format: Format, Path: name, Schema: schema, Code: code, Produced: []int64{rows}}, picked}, err
}

// Open returns the table of a Spec.
func Open(spec source.Spec) (source.Table, error) {
	decoded, err := ship.Unmarshal(spec.Code)
	picked, _ := decoded.(parts)
	return &table{spec, picked.Parts}, err
}

func (t *table) Spec() source.Spec             { return t.spec }
func (t *table) Statistics() source.Statistics { return source.Statistics{Rows: t.spec.Produced[0]} }

func (t *table) Splits([]source.Bound) (splits []source.Split) {
	for i := range t.parts {
		splits = append(splits, source.Split{File: i})
	}
	return splits
}

func (t *table) NewReader(request source.Request, _ *memory.Account) source.Reader {
	r := &reader{table: t, columns: make([]column, len(request.Columns))}
	for i, field := range request.Columns {
		r.columns[i] = column{field: field, whole: vector.New(t.spec.Schema[field].Type), picked: vector.New(t.spec.Schema[field].Type)}
	}
	return r
}

type reader struct {
	table   *table
	columns []column
	path    string
	file    store.Reader
	chunk   Picked
	rest    []Picked
	// live has the places of the chunk's rows that are not deleted, and wanted those that are asked for.
	live, wanted []uint32
	stored       []byte
}

type column struct {
	field         int
	plain         []byte
	whole, picked *vector.Vector
}

func (r *reader) Seek(ctx context.Context, split source.Split) (err error) {
	part := r.table.parts[split.File]
	if r.rest = part.Chunks; r.file == nil || r.path != part.File.Path {
		r.Close()
		r.path = part.File.Path
		r.file, _, err = store.OpenScratch(ctx, part.File.Path, part.File.Size)
	}
	return err
}

func (r *reader) Next() (int, error) {
	for r.live = r.live[:0]; len(r.live) == 0 && len(r.rest) > 0; {
		r.chunk, r.rest = r.rest[0], r.rest[1:]
		if r.chunk.Deleted == nil {
			r.live = append(r.live, vector.AllRows(r.chunk.Rows)...)
			break
		}
		for row := range r.chunk.Rows {
			if !r.chunk.Deleted.Get(row) {
				r.live = append(r.live, uint32(row))
			}
		}
	}
	return len(r.live), nil
}

func (r *reader) Column(i int, sel []uint32) (*vector.Vector, error) {
	c := &r.columns[i]
	r.wanted = r.wanted[:0]
	for _, row := range sel {
		r.wanted = append(r.wanted, r.live[row])
	}
	if c.field == len(r.chunk.Sizes) {
		c.picked.Reset(len(sel))
		for i, row := range r.wanted {
			vector.Values[int64](c.picked)[i] = r.chunk.FirstID + int64(row)
		}
		return c.picked, nil
	}
	if err := r.load(c); err != nil {
		return nil, store.ReadError(r.path, err)
	}
	if len(sel) == r.chunk.Rows {
		return c.whole, nil
	}
	c.picked.Gather(c.whole, r.wanted)
	return c.picked, nil
}

var errDamaged = errors.New("this part of a stream's state is damaged")

func (r *reader) load(c *column) (err error) {
	offset := r.chunk.Offset
	for _, size := range r.chunk.Sizes[:c.field] {
		offset += size
	}
	r.stored = slices.Grow(r.stored[:0], int(r.chunk.Sizes[c.field]))[:r.chunk.Sizes[c.field]]
	if _, err := r.file.ReadAt(r.stored, offset); err != nil {
		return err
	}
	body := r.stored[crc32.Size:]
	if binary.LittleEndian.Uint32(r.stored) != crc32.Checksum(body, castagnoli) {
		return errDamaged
	}
	if c.plain, err = s2.Decode(c.plain[:cap(c.plain)], body); err != nil {
		return errDamaged
	}
	readColumn(c.plain, c.whole)
	return nil
}

func (r *reader) Close() {
	if r.file != nil {
		_ = r.file.Close() // Nothing was written, so nothing can be lost.
		r.file = nil
	}
}
