// Package kept is tables that an earlier job has left on the workers, as the output of its last vertex.
//
// Each task's rows are cut into chunks, one to a partition. A frame is a count of rows, and then each column's length and encoding.
package kept

import (
	"context"
	"encoding/binary"
	"strconv"

	"github.com/virga/virga/internal/block"
	"github.com/virga/virga/internal/data/types"
	"github.com/virga/virga/internal/data/vector"
	"github.com/virga/virga/internal/job"
	"github.com/virga/virga/internal/memory"
	"github.com/virga/virga/internal/source"
)

// Format is that of a kept table's Spec.
const Format = "kept"

const chunkRows = 8 * vector.BatchSize

// Fetch returns the frames of some chunks that one task of a vertex wrote.
type Fetch = func(vertex block.Set, producer int, chunks block.Range) block.Frames

// Table is kept rows. Only a task can read it.
type Table struct {
	// Origin is nil outside the driver.
	Origin *job.Kept
	spec   source.Spec
	fetch  Fetch
}

// New returns the driver's table of some rows.
func New(origin *job.Kept, schema []types.Field) *Table {
	spec := source.Spec{Format: Format, Path: strconv.FormatUint(uint64(origin.Set()), 10), Schema: schema, Set: origin.Set(), Produced: origin.Rows}
	return &Table{Origin: origin, spec: spec}
}

// Named returns t under the path of another table, for which it stands.
func (t *Table) Named(path string) *Table {
	named := *t
	named.spec.Path = path
	return &named
}

// Open returns the table of a Spec.
func Open(spec source.Spec, fetch Fetch) *Table { return &Table{spec: spec, fetch: fetch} }

// Spec implements source.Table.
func (t *Table) Spec() source.Spec { return t.spec }

// Statistics implements source.Table.
func (t *Table) Statistics() (statistics source.Statistics) {
	for _, rows := range t.spec.Produced {
		statistics.Rows += rows
	}
	return statistics
}

// Splits implements source.Table. Each task's last one has no end, as it may write more if it runs again.
func (t *Table) Splits([]source.Bound) (splits []source.Split) {
	for producer, rows := range t.spec.Produced {
		last := min(max(rows-1, 0)/chunkRows, job.MaxChunks-1)
		for chunk := range last {
			splits = append(splits, source.Split{File: producer, Start: chunk, End: chunk + 1})
		}
		splits = append(splits, source.Split{File: producer, Start: last, End: job.MaxChunks})
	}
	return splits
}

// NewReader implements source.Table.
func (t *Table) NewReader(request source.Request, _ *memory.Account) source.Reader {
	return &reader{table: t, fields: request.Columns, Decoder: source.NewDecoder(t.spec.Schema, request.Columns)}
}

type reader struct {
	source.Decoder
	table   *Table
	fields  []int
	frames  block.Frames
	columns [][]byte
}

func (r *reader) Seek(_ context.Context, split source.Split) error {
	r.Close()
	r.frames = r.table.fetch(r.table.spec.Set, split.File, block.Range{From: int(split.Start), To: int(split.End)})
	return nil
}

func (r *reader) Next() (int, error) {
	frame, err := r.frames.Next()
	if frame == nil || err != nil {
		return 0, err
	}
	r.columns = r.columns[:0]
	for rest := frame[4:]; len(rest) > 0; {
		end := 8 + binary.NativeEndian.Uint64(rest)
		r.columns, rest = append(r.columns, rest[8:end]), rest[end:]
	}
	return int(binary.NativeEndian.Uint32(frame)), nil
}

func (r *reader) Column(i int, sel []uint32) (*vector.Vector, error) {
	return r.Decode(i, r.columns[r.fields[i]], sel), nil
}

func (r *reader) Close() {
	if r.frames != nil {
		r.frames.Close()
		r.frames = nil
	}
}
