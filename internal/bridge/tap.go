package bridge

import (
	"context"
	"reflect"

	"github.com/virga/virga/internal/block"
	"github.com/virga/virga/internal/data/gotype"
	"github.com/virga/virga/internal/data/vector"
	"github.com/virga/virga/internal/job"
	"github.com/virga/virga/internal/rdd"
	"github.com/virga/virga/internal/source"
	"github.com/virga/virga/internal/source/kept"
)

// maxSplitsPerPartition makes partitions of about a million rows at most.
const maxSplitsPerPartition = 64

// batchTap gives each partition a run of a kept table's splits.
type batchTap struct {
	Table source.Spec
	Parts int
}

func newBatchTap(app *rdd.App, table *kept.Table) batchTap {
	splits, cores := len(table.Splits(nil)), app.Parallelism()
	rounds := (splits-1)/(maxSplitsPerPartition*cores) + 1
	return batchTap{table.Spec(), max(min(rounds*cores, splits), 1)}
}

func (t batchTap) Read(ctx context.Context, from job.IO, input, part int, yield func(*vector.Batch) bool) error {
	table := kept.Open(t.Table, func(_ block.Set, producer int, chunks block.Range) block.Frames {
		return from.Read(input, block.One(producer), chunks)
	})
	var request source.Request
	for i := range t.Table.Schema {
		request.Columns = append(request.Columns, i)
	}
	reader, splits := table.NewReader(request, nil), table.Splits(nil)
	defer reader.Close()
	batch := &vector.Batch{Columns: make([]*vector.Vector, len(request.Columns))}
	for _, split := range splits[part*len(splits)/t.Parts : (part+1)*len(splits)/t.Parts] {
		if err := reader.Seek(ctx, split); err != nil {
			return err
		}
		for {
			if err := next(ctx, reader, batch); err != nil {
				return err
			}
			if batch.Rows == 0 {
				break
			}
			if !yield(batch) {
				return nil
			}
		}
	}
	return nil
}

func next(ctx context.Context, reader source.Reader, batch *vector.Batch) (err error) {
	batch.Rows, err = reader.Next()
	for i := 0; i < len(batch.Columns) && batch.Rows > 0 && err == nil; i++ {
		batch.Columns[i], err = reader.Column(i, vector.AllRows(batch.Rows))
	}
	if err != nil {
		return err
	}
	return ctx.Err()
}

type valueTap[T any] struct{ Batches batchTap }

func (t valueTap[T]) Read(ctx context.Context, from job.IO, input, part int, yield func(T) bool) error {
	read, err := gotype.NewRowReader(reflect.TypeFor[T](), t.Batches.Table.Schema)
	if err != nil {
		return err
	}
	cell := new(T)
	into := reflect.ValueOf(cell).Elem()
	readErr := t.Batches.Read(ctx, from, input, part, func(batch *vector.Batch) bool {
		for row := range batch.Rows {
			into.SetZero()
			if err = read(batch.Columns, row, into); err != nil || !yield(*cell) {
				return false
			}
		}
		return true
	})
	if err != nil {
		return job.Permanent{Err: err}
	}
	return readErr
}
